"""Running a model."""

from graphwright._runtime.feeds import check_feeds
from graphwright._runtime.random_feeds import choose_sizes, random_feeds
from graphwright._runtime.session import Session

__all__ = ["Session", "check_feeds", "choose_sizes", "random_feeds"]
