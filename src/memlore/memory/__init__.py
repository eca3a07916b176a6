"""`Memory`: the facade that every front end and every program uses. Each module here holds one group of its verbs."""

from memlore.memory.capturing import Capturing
from memlore.memory.finding import Finding
from memlore.memory.forgetting import Forgetting
from memlore.memory.learning import Learning
from memlore.memory.maintaining import Maintaining
from memlore.memory.saving import Saving
from memlore.memory.tending import Tending


class Memory(Saving, Finding, Capturing, Learning, Forgetting, Maintaining, Tending):
    """One project's memory. Get one from `init` or `open`, and close it or use it in a `with` block.

    Threads may share it, and other processes may use the same store. Warnings go to `on_warning`, each once, or else
    to the logger `memlore`. `on_progress` gets a label, the amount done and the total during downloads and indexing.
    """
