"""The job's shared store, which ctl holds. See src/batch/shared-context.ts."""

import json
from collections.abc import MutableMapping


def is_plain(value, depth=0):
    """Whether JSON gives it back as it was. A tuple, or a dict with a number for a key, would come back changed."""
    kind = type(value)
    if kind is dict:
        return depth < 100 and all(type(key) is str and is_plain(item, depth + 1) for key, item in value.items())
    if kind is list:
        return depth < 100 and all(is_plain(item, depth + 1) for item in value)
    return value is None or kind in (str, int, bool) or (kind is float and value - value == 0)


def encode(value):
    if is_plain(value):
        return "j" + json.dumps(value)
    import base64
    import pickle

    return "p" + base64.b64encode(pickle.dumps(value)).decode()


def decode(text):
    if text[0] == "j":
        return json.loads(text[1:])
    import base64
    import pickle

    return pickle.loads(base64.b64decode(text[1:]))


def name_of(key):
    return key if isinstance(key, str) else "\0" + encode(key)


class SharedDict(MutableMapping):
    def __init__(self, line):
        self._line = line

    def __getitem__(self, key):
        stored = self._line.ask("get", name_of(key), False)
        if stored is None:
            raise KeyError(key)
        return decode(stored)

    def __setitem__(self, key, value):
        self._line.ask("set", name_of(key), encode(value))

    def __delitem__(self, key):
        if self._line.ask("delete", name_of(key)) is None:
            raise KeyError(key)

    def __iter__(self):
        return (decode(name[1:]) if name[:1] == "\0" else name for name in self._line.ask("keys"))

    def __len__(self):
        return len(self._line.ask("keys"))

    def copy(self):
        return dict(self)


class Context(SharedDict):
    def __init__(self, line, interactive=False):
        super().__init__(line)
        self.interactive = interactive
        self.shared_dict = SharedDict(line)

    def __bool__(self):
        return True

    def get(self, key, default=None):
        stored = self._line.ask("get", name_of(key), bool(self.interactive and not default))
        return default if stored is None else decode(stored)

    def set(self, key, value):
        self[key] = value

    def has_key(self, key):
        return key in self

    def items(self):
        return [(key, self[key]) for key in self]

    def copy(self):
        return dict(self.shared_dict)

    @property
    def keys(self):
        return list(self)
