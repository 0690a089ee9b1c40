"""Operator functions, and how their operands become values."""
