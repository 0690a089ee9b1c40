"""Rewrites the nodes that a model's destination cannot take: another opset, or fewer operators."""

from graphwright._passes.lowering.conversion import convert_model, lower_model
from graphwright._passes.lowering.engine import Goal
from graphwright._passes.lowering.registry import lowering
from graphwright._passes.lowering.report import Blocker, LoweringError, LoweringReport
