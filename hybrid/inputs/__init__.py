"""Users' files in, clean typed data out."""
