"""python-batch-runner's API. It only relays: ctl does the scheduling, the retries, the state and the mail."""

from .worker import ShellWorker, Worker

__version__ = "5.3.0"
__all__ = ["PyRunner", "ShellWorker", "Worker"]


def __getattr__(name):
    # A worker's process has no need of it, and starts sooner without.
    if name == "PyRunner":
        from .core.pyrunner import PyRunner

        return PyRunner
    raise AttributeError("module 'pyrunner' has no attribute %r" % name)
