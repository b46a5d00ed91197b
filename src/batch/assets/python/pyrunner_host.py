"""The process of one attempt at a Python worker. task-host.entry.ts is JavaScript's."""

import os
import sys

from pyrunner.core.context import Context
from pyrunner.core.line import Line
from pyrunner.worker.abstract import Worker, equip

CANNOT_LOAD = 905


def describe(error):
    import traceback

    traceback.print_exception(type(error), error, error.__traceback__.tb_next)
    return traceback.format_exception_only(type(error), error)[-1].strip().split("\n")[0]


def load(assignment, context):
    name, logfile, argv = assignment["module"], assignment["logfile"], assignment["argv"]
    if name == "__main__":
        raise ImportError("a worker cannot live in the driver script: move it to a module of its own")
    __import__(name)
    cls = getattr(sys.modules[name], assignment["worker"])
    if not issubclass(cls, Worker):
        worker = cls.__new__(cls)
        worker.set_return_code = lambda code: setattr(worker, "retcode", code)
    elif cls.__init__.__code__.co_varnames[2:3] == ("retcode",):
        worker = cls(context, 0, logfile, argv)
    else:
        worker = cls(context, logfile, argv, False)
    if not hasattr(worker, "logger") or not isinstance(worker, Worker):
        equip(worker, context, logfile, argv)
    if not callable(worker.run):
        raise TypeError("its run is not a method")
    return worker


def perform(worker):
    """Gives what went wrong, if an exception says."""
    reasons = []

    def step(name, code):
        method = getattr(worker, name, None)
        try:
            result = method and method()
            if name == "on_fail" or result is None:
                return
            if int(result) < 0 or isinstance(result, (str, bytes)):
                raise ValueError("%r is not a return code" % (result,))
            worker.retcode = int(result) or worker.retcode
        except SystemExit as stop:
            if stop.code:
                worker.retcode = stop.code if isinstance(stop.code, int) else 1
                reasons.append("exited with status %s" % stop.code)
        except BaseException as error:
            worker.retcode = code
            reasons.append("failed with code %d: %s" % (code, describe(error)))

    step("on_start", 902)
    if not worker.retcode:
        step("run", 903)
    if worker.retcode:
        step("on_fail", 905)
    else:
        step("on_success", 904)
    step("on_destroy", 906)
    step("on_exit", 906)
    return reasons[0] if reasons else "failed with code %s" % worker.retcode


def main():
    for fd in (3, 4):
        os.set_inheritable(fd, False)
    line = Line(3, 4)
    assignment = line.exchange(["assignment"])
    sys.path.extend(folder for folder in assignment["path"] if folder not in sys.path)
    try:
        worker = load(assignment, Context(line, assignment["interactive"]))
    except BaseException as error:
        why = "failed with code %d, as it cannot be loaded: %s" % (CANNOT_LOAD, describe(error))
        line.send(["failed", CANNOT_LOAD, why, True])
        return 1
    why = perform(worker)
    if worker.retcode:
        line.send(["failed", worker.retcode if isinstance(worker.retcode, int) else 1, why, False])
    return 1 if worker.retcode else 0


if __name__ == "__main__":
    sys.exit(main())
