"""How well the intervals hold their level, and how narrow they are."""
