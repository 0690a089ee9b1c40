"""Bodies and local functions, from Python functions, builders and protos."""
