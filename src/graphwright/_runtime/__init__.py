"""Running a model."""

from graphwright._runtime.feeds import check_feeds
from graphwright._runtime.session import run_model

__all__ = ["check_feeds", "run_model"]
