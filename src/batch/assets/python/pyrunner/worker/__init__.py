from .abstract import Worker
from .shellworker import ShellWorker

__all__ = ["ShellWorker", "Worker"]
