"""What a model costs, without running it: lifetimes, memory, FLOPs and statistics of weights."""

from graphwright._analysis.budget import largest_size
from graphwright._analysis.costs import Cost, Costs, model_costs
from graphwright._analysis.lifetimes import Lifetimes
from graphwright._analysis.peak import symbolic_peaks
from graphwright._analysis.plan import ALIGNMENT, MemoryPlan, MemoryStep, plan_memory
from graphwright._analysis.reorder import Reordering, reorder_for_memory
from graphwright._analysis.sizes import Binding, Sizes
from graphwright._analysis.summary import Summary, summarise
from graphwright._analysis.tags import value_tags
from graphwright._analysis.weights import WeightStatistics, all_weights, weight_statistics

__all__ = [
    "ALIGNMENT",
    "Binding",
    "Cost",
    "Costs",
    "Lifetimes",
    "MemoryPlan",
    "MemoryStep",
    "Reordering",
    "Sizes",
    "Summary",
    "WeightStatistics",
    "all_weights",
    "largest_size",
    "model_costs",
    "plan_memory",
    "reorder_for_memory",
    "summarise",
    "symbolic_peaks",
    "value_tags",
    "weight_statistics",
]
