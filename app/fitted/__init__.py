"""What a fit leaves behind, and how it answers: NumPy and Numba only."""
