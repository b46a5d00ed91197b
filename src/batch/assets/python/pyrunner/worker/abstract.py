import sys

from ..logger.file import FileLogger


def equip(worker, context, logfile, argv):
    worker.context = context
    worker.logfile = logfile
    worker.argv = argv
    worker.retcode = 0
    worker.logger = FileLogger(logfile, sys.stdout)


class Worker:
    """Give it `run`, and any of `on_start`, `on_success`, `on_fail` and `on_destroy`."""

    def __init__(self, context, logfile, argv, as_service=False, *_):
        if isinstance(as_service, list):  # (context, retcode, logfile, argv), as in 4.x
            logfile, argv = argv, as_service
        equip(self, context, logfile, argv)

    def set_return_code(self, code):
        self.retcode = code

    def on_start(self):
        pass

    def run(self):
        raise NotImplementedError("a worker needs a run method")

    def on_success(self):
        pass

    def on_fail(self):
        pass

    def on_destroy(self):
        pass

    def on_exit(self):
        pass
