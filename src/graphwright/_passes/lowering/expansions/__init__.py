"""Operators written out in others, a file per family. Every file here is loaded."""
