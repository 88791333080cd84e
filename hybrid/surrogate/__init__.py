"""The predictor: support vector regression on simulated hours, corrected by the real ones."""
