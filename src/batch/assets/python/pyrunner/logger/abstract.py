class Logger:
    """A subclass gives `_emit_`."""

    def _emit_(self, level, text):
        raise NotImplementedError

    def info(self, text):
        self._emit_("INFO", text)

    def success(self, text):
        self._emit_("SUCCESS", text)

    def warn(self, text):
        self._emit_("WARN", text)

    def error(self, text):
        self._emit_("ERROR", text)
