"""Statistics on plain arrays: ranks, folds and scores."""
