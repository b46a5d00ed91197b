from types import SimpleNamespace

STATUSES = dict(completed="C", pending="P", running="R", failed="F", defaulted="D", norun="N", aborted="A")


class Node(SimpleNamespace):
    __hash__ = object.__hash__
    __eq__ = object.__eq__
    logfile = None

    def __lt__(self, other):
        return self.id < other.id

    @property
    def argv(self):
        return self.arguments


class Register:
    """The tasks as ctl last told of them: `all_nodes`, `failed_nodes` and so on."""

    def __init__(self):
        self.update([])

    def update(self, tasks):
        self.all_nodes = {Node(**task) for task in tasks}
        for name, status in STATUSES.items():
            setattr(self, name + "_nodes", {node for node in self.all_nodes if node.status == status})

    def find_node(self, **wanted):
        return next((node for node in self.all_nodes if wanted.items() <= {"id": node.id, "name": node.name}.items()), None)
