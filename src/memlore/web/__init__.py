"""`memlore ui`: a local page over the `Memory` facade, rendered on the server."""
