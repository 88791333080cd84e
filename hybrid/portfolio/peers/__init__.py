"""Groups of like buildings, and the benchmark lines of each."""
