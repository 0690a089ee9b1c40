"""What a model costs, without running it: liveness, memory, FLOPs and statistics of weights."""

# Only what every annotated export needs: the other modules load when they are first used.
from graphwright._analysis.liveness import Liveness
from graphwright._analysis.peak import symbolic_peaks
from graphwright._analysis.sizes import ALIGNMENT, Binding, Sizes
from graphwright._analysis.tags import value_tags

__all__ = ["ALIGNMENT", "Binding", "Liveness", "Sizes", "symbolic_peaks", "value_tags"]
