"""A model of the energy use of a building stock, and what a warmer climate does to it."""
