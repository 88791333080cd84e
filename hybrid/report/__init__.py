"""Results as one HTML page. Nothing here works out a result."""
