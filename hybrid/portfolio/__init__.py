"""The Python calls for a portfolio of buildings: their settings, results folders and examples."""
