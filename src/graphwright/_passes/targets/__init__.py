"""What a runtime takes, as data, and a model made to fit it."""

from graphwright._passes.targets.fitting import lower, shortfalls
from graphwright._passes.targets.reading import TargetLike, read_target

__all__ = ["TargetLike", "lower", "read_target", "shortfalls"]
