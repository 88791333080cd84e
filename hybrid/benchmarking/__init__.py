"""A building among others: usage levels, peer groups and the stock model."""
