"""Changes to curated memory: remember, compact, watch capacity."""
