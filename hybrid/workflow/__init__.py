"""A study's stages in order and, apart from that, when a stored one still holds."""
