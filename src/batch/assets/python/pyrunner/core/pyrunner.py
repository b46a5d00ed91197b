"""A driver script's side of a run. The other is src/cli/batch/relay.ts."""

import os
import signal
import subprocess
import sys
import traceback
import weakref

from .. import __version__
from ..cli import LAUNCHER
from ..notification import EmailNotification
from ..serde import JsonSerDe, ListSerDe
from .config import Config
from .context import Context
from .line import Line, value_of
from .register import Register

ABORTED = 255


def end_relay(line, process):
    line.close()
    process.wait()


def config_property(key):
    return property(lambda app: app.config[key], lambda app, value: app.config.__setitem__(key, value))


def hook_decorator(name):
    def register(app, function):
        app._hooks[name] = function
        return function

    return register


class PyRunner:
    version = __version__
    config_file = config_property("config_file")
    proc_file = config_property("proc_file")
    restart = config_property("restart")
    log_dir = config_property("log_dir")
    on_create = hook_decorator("create")
    on_restart = hook_decorator("restart")
    on_start = hook_decorator("start")
    on_success = hook_decorator("success")
    on_fail = hook_decorator("failure")
    on_destroy = on_exit = hook_decorator("destroy")

    def __init__(self, config_file=None, proc_file=None, restart=False, parse_args=True):
        self._environ = dict(os.environ)
        self._where = os.path.basename(sys.argv[0]) or "pyrunner"
        self._options, self._hooks, self._nodes = {}, {}, []
        self._sourced = self._raised = None
        self._start_relay()
        self.config = Config(self._options, lambda: self._line.ask("settings", self._state()))
        self.context = Context(self._line)
        self.register = Register()
        self.notification = EmailNotification()
        self.config_file, self.proc_file, self.restart = config_file, proc_file, restart
        if parse_args:
            self.parse_args()
        self._prepare()

    def _start_relay(self):
        (our_read, their_write), (their_read, our_write) = os.pipe(), os.pipe()
        theirs = (their_read, their_write)
        self._relay = subprocess.Popen([LAUNCHER, "--pyrunner-relay", *map(str, theirs)], pass_fds=theirs)
        for fd in theirs:
            os.close(fd)
        self._line = Line(our_read, our_write)
        weakref.finalize(self, end_relay, self._line, self._relay)

    def _state(self):
        python = {"program": sys.executable, "path": [os.path.abspath(folder) for folder in sys.path]}
        return dict(where=self._where, options=self._options, cwd=os.getcwd(), env=dict(os.environ), nodes=self._nodes, python=python)

    def _prepare(self):
        """Sources the profile and takes the job's lock, unless that is done."""
        wanted = (self._options.get("profile"), self._options.get("env"))
        if wanted == self._sourced:
            return
        os.environ.update(self._line.ask("source", self._state()))
        self._sourced = wanted
        if os.environ.get("APP_WORKER_DIR") not in (None, *sys.path):
            sys.path.append(os.environ["APP_WORKER_DIR"])
        if wanted[0] and self._line.ask("guard", self._state()):
            sys.exit(0)

    def parse_args(self):
        options = self._line.ask("parse", self._where, sys.argv[1:])
        if options is None:
            sys.exit(0)
        self._options.update(options)
        self.context.interactive = "interactive" in options
        self._prepare()

    def source_config_file(self, path):
        self.config_file = path
        self._prepare()

    def load_proc_file(self, path, restart=False):
        self.proc_file = path
        return True

    load_from_file = load_proc_file

    def reset_env(self):
        os.environ.clear()
        os.environ.update(self._environ)

    def exec_only(self, ids):
        self.config["exec_only_list"] = ids

    def exec_disable(self, ids):
        self.config["exec_disable_list"] = ids

    def exec_from(self, id):
        self.config["exec_from_id"] = id

    def exec_to(self, id):
        self.config["exec_to_id"] = id

    def add_node(self, **keys):
        """False if a key is missing, or a parent is not there yet. What is still wrong at `execute` stops the run."""
        caller = sys._getframe(1)
        known = {"PyRunnerRootNode", *(node["keys"].get("name") for node in self._nodes)}
        self._nodes.append({"where": "%s:%d" % (caller.f_code.co_filename, caller.f_lineno), "keys": keys})
        by_name = keys.get("named_deps", True) and "tasks" not in self._options
        has_parents = not by_name or known.issuperset(keys.get("dependencies") or [])
        return has_parents and all(keys.get(key) for key in ("name", "module", "worker"))

    def plugin_notification(self, notification):
        self.notification = notification

    def plugin_serde(self, serde):
        if type(serde) not in (JsonSerDe, ListSerDe):
            raise NotImplementedError("%s: ctl takes no custom SerDe. Add its tasks with add_node." % type(serde).__name__)
        self._options["serde"] = serde.format

    def _run_hooks(self, *names):
        for name in names:
            self._hooks.get(name, lambda: None)()

    def _open(self, resumed, tasks):
        self.register.update(tasks)
        self._run_hooks("restart" if resumed else "create", "start")
        return self._state()

    def _close(self, outcome, tasks):
        self.register.update(tasks)
        if outcome != "aborted":
            self._run_hooks(outcome, "destroy")

    def _notify(self):
        if type(self.notification) is EmailNotification:
            return False
        try:
            self.notification.emit_notification(self.config, self.register)
        except Exception:
            traceback.print_exc()  # Like a mail that is not sent, it fails no run.
        return True

    def _answer(self, call):
        try:
            return getattr(self, "_" + call["call"])(*call["args"])
        except BaseException as error:
            self._raised = error
        finally:
            sys.stdout.flush()

    def execute(self):
        """The number of tasks that failed, or -1 if the run was aborted."""
        self._prepare()
        sys.stdout.flush()
        self._line.send(["execute", self._state()])
        while True:
            try:
                reply = self._line.receive()
            except KeyboardInterrupt:
                self._relay.send_signal(signal.SIGINT)
                continue
            if "call" not in reply:
                break
            self._line.send(["return", self._answer(reply)])
        raised, self._raised = self._raised, None
        if raised:
            raise raised
        status = value_of(reply)
        return -1 if status == ABORTED else status

    run = execute
