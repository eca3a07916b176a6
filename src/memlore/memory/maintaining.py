"""The verbs of maintaining."""

from memlore.memory.opened import Opened


class Maintaining(Opened):
    pass
