"""Pictures of results: arrays in, a Matplotlib figure out."""
