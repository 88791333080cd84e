"""The `results/` folder: what is stored in it, and how it is replaced safely."""
