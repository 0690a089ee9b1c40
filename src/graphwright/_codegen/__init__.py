"""Source that is written from operator schemas."""
