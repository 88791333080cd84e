"""Meter exports and bills. A few layout readers give channels; one shared path makes hours or bills of them."""
