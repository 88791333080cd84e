"""Any table that a user brings: its cells, its header, its numbers and its timestamps."""
