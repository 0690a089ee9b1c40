"""Running a model."""

from graphwright._runtime.feeds import check_feeds
from graphwright._runtime.random_feeds import choose_sizes, random_feeds
from graphwright._runtime.session import run_model

__all__ = ["check_feeds", "choose_sizes", "random_feeds", "run_model"]
