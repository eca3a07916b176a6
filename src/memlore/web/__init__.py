"""`memlore ui`: a local page over `Memory`, rendered on the server."""
