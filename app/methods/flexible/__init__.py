"""The learners behind `auto`, `gbm` and the tree learners of `bootstrap`."""
