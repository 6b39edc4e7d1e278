"""The predictors of `auto`, `gbm` and the tree learners of `bootstrap`, and their parts."""
