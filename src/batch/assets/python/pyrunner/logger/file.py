import os
import sys
import time

from .abstract import Logger


class FileLogger(Logger):
    def __init__(self, filename=None, handle=None):
        self.filename = filename
        self.logfile_handle = handle

    def open(self, open_message=True):
        if not self.file_is_open():
            self.logfile_handle = open(self.filename or os.devnull, "a")
        return self

    def close(self, close_message=True):
        if self.file_is_open() and self.logfile_handle is not sys.stdout:
            self.logfile_handle.close()

    def file_is_open(self):
        return self.logfile_handle is not None and not self.logfile_handle.closed

    def get_file_handle(self):
        return self.logfile_handle

    def dump_log(self):
        if self.filename:
            with open(self.filename, errors="backslashreplace") as log:
                sys.stdout.write(log.read())

    def _emit_(self, level, text):
        now = time.time()
        stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(now))
        self.open().logfile_handle.write("%s - %s.%06d - %s\n" % (level, stamp, now % 1 * 1e6, text))
        self.logfile_handle.flush()
