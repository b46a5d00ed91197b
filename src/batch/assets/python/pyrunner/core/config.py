from collections.abc import MutableMapping

# The keys that are options alone, and what ctl calls each. The others are in src/batch/settings.ts.
TEXTS = dict(
    config_file="profile",
    proc_file="tasks",
    exec_proc_name="onlyNamed",
    exec_only_list="only",
    exec_disable_list="norun",
    exec_from_id="from",
    exec_to_id="to",
)
SWITCHES = dict(
    restart="restart",
    interactive="interactive",
    allow_duplicate_jobs="allowDuplicates",
    preserve_context="preserveContext",
)


class Config(MutableMapping):
    """`app.config`. What is set here is an option, and so beats the environment."""

    def __init__(self, options, read_settings):
        self._options = options
        self._read_settings = read_settings

    def _all(self):
        return {
            **self._read_settings(),
            **{key: self._options.get(name) for key, name in TEXTS.items()},
            **{key: name in self._options for key, name in SWITCHES.items()},
        }

    def __getitem__(self, key):
        return self._all()[key.replace("notify_on", "email_on")]

    def __setitem__(self, key, value):
        key = key.replace("notify_on", "email_on")
        if key not in TEXTS and key not in SWITCHES and key not in self._read_settings():
            raise KeyError(key)
        name = TEXTS.get(key) or SWITCHES.get(key) or key
        if value is None or value == [] or (key in SWITCHES and not value):
            self._options.pop(name, None)
        else:
            self._options[name] = ",".join(map(str, value)) if isinstance(value, (list, tuple, set)) else str(value)

    def __delitem__(self, key):
        self[key] = None

    def __iter__(self):
        return iter(self._all())

    def __len__(self):
        return len(self._all())
