"""A model as Python source: statements for its nodes, then loops, nesting, names and lines."""
