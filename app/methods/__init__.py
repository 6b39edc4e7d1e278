"""Ways of fitting. Each module has `fit(sample, options) -> Fit` and hands back plain arrays."""
