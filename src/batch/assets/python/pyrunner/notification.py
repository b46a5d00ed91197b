class Notification:
    def emit_notification(self, config, register):
        raise NotImplementedError


class EmailNotification(Notification):
    """The default, for which ctl sends the mail."""
