"""Many buildings at once: load profiles, usage levels, peer groups and the stock model."""
