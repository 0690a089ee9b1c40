"""Models as people read them. `page` and `terminal` load slow libraries: import them late."""

from graphwright._render.listing import listing

__all__ = ["listing"]
