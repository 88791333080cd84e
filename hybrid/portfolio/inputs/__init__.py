"""The readers that only the portfolio tools use."""
