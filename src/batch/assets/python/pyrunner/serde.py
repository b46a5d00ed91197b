class SerDe:
    """ctl reads the two formats below itself, and takes no others."""


class ListSerDe(SerDe):
    format = "list"


class JsonSerDe(SerDe):
    format = "json"
