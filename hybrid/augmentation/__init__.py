"""Simulate operation that the building has never seen, and merge it with the readings."""
