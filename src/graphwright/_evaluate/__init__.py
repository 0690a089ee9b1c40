"""One node on arrays."""
