"""NumPy's functions on terms, a file per family. A file's first line is its title in the docs."""
