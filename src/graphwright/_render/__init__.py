"""Models as people read them."""

from graphwright._render.listing import listing

__all__ = ["listing"]
