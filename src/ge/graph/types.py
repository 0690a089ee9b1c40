"""Element types and formats."""

from graphwright import DataType, Format

__all__ = ["DataType", "Format"]
