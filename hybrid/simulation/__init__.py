"""Running EnergyPlus: one run, or a batch on Dask."""
