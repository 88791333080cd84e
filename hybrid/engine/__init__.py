"""EnergyPlus itself: the copy that is installed with this package, or the user's own."""
