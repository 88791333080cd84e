"""The public calls: a study, a batch, a new study, one file, a portfolio."""
