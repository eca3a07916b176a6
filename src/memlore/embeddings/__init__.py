"""Search by meaning: the models, the vector table, and the worker that keeps them warm."""
