"""Running a model."""

from graphwright._runtime.feed_sizes import choose_sizes
from graphwright._runtime.feeds import FeedChecker
from graphwright._runtime.made_up import random_feeds
from graphwright._runtime.needed import needed_inputs, needed_part
from graphwright._runtime.session import Session

__all__ = ["FeedChecker", "Session", "choose_sizes", "needed_inputs", "needed_part", "random_feeds"]
