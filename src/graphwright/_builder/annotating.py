"""What `annotate` adds to an export."""

from __future__ import annotations

from graphwright._ir import Model
from graphwright._serde import Annotations


def annotations_for(model: Model) -> Annotations:
    return {}
