"""Running a model."""

from graphwright._runtime.feeds import FeedChecker
from graphwright._runtime.random_feeds import choose_sizes, random_feeds
from graphwright._runtime.session import Session

__all__ = ["FeedChecker", "Session", "choose_sizes", "random_feeds"]
