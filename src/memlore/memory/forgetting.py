"""The verbs of forgetting."""

from memlore.memory.opened import Opened


class Forgetting(Opened):
    pass
