"""What a holder does as a NumPy array would: arithmetic, indices and shapes."""
