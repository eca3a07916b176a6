"""The verbs for browsing a store."""

from memlore.memory.opened import Opened


class Browsing(Opened):
    pass
