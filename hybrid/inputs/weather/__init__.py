"""Weather files and station readings, as hourly weather for EnergyPlus."""
