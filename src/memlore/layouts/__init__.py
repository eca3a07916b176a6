"""Where each tool keeps its memory, and the formats that are its own."""
