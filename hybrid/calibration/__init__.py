"""Calibrate a model's schedules to meter readings, and judge the result."""
