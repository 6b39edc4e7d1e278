"""Means, confidence intervals and prediction intervals for tables."""
