"""All that knows an EnergyPlus model."""
