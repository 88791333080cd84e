"""Definitions that every layer shares: fuels, units, metrics, errors, notes and safe writing."""
