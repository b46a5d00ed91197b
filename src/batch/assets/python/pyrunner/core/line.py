"""Lines of JSON to and from ctl."""

import fcntl
import json
from _thread import RLock

EXCEPTIONS = {"value": ValueError, "lookup": LookupError, "system": OSError}


class Line:
    def __init__(self, read_fd, write_fd):
        self._reader = open(read_fd, "rb")
        self._writer = open(write_fd, "wb")
        self._turn = RLock()

    def send(self, message):
        self._writer.write(json.dumps(message, default=str).encode() + b"\n")
        self._writer.flush()

    def receive(self):
        line = self._reader.readline()
        if not line:
            raise ConnectionError("the ctl process that runs this job has gone")
        return json.loads(line)

    def exchange(self, message):
        # One question at a time, from all threads and from any process that was forked from this one.
        with self._turn:
            fcntl.lockf(self._writer, fcntl.LOCK_EX)
            try:
                self.send(message)
                return self.receive()
            finally:
                fcntl.lockf(self._writer, fcntl.LOCK_UN)

    def ask(self, *message):
        return value_of(self.exchange(message))

    def close(self):
        self._writer.close()
        self._reader.close()


def value_of(reply):
    if "error" not in reply:
        return reply["value"]
    if reply.get("cause") == "option":
        raise SystemExit(reply["error"])
    raise EXCEPTIONS.get(reply.get("cause"), RuntimeError)(reply["error"])
