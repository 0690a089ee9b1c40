"""What a conversion asks of each element type."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum, auto
from typing import ClassVar, TypeAlias

from graphwright._errors import GraphError
from graphwright._ir import Node
from graphwright._passes.lowering import convert_model
from graphwright._passes.precision.job import Job


class Form(IntEnum):
    """What a node can become, the more exact last. A stored one computes in float32."""

    INT4 = auto()
    STORED_INT4 = auto()
    INT8 = auto()
    STORED_INT8 = auto()
    HALF = auto()
    STORED_HALF = auto()
    STORED_INT16 = auto()

    def __str__(self) -> str:
        numbers = self.name.removeprefix("STORED_").lower().replace("half", "16-bit")
        return f"{numbers} weights and float32 arithmetic" if "STORED" in self.name else numbers


STORED_16 = Form.STORED_HALF, Form.STORED_INT16
Choice: TypeAlias = Mapping[Node, Form]  # any other node stays as it is


class Scheme(ABC):
    """One way to lower precision. The search chooses the forms, and the scheme converts."""

    tolerance: ClassVar[float]  # the default
    opset: ClassVar[int] = 1  # the least
    ladder: ClassVar[Sequence[Form]]  # the one that is wanted, and then those to fall back on
    optimizes: ClassVar[bool] = True  # whether trials run with the runtime's own rewrites
    overfit: ClassVar[float] = 1  # how far the margin may widen if every sample was fitted to
    inlines: ClassVar[bool] = True  # whether local functions are inlined first

    def __init__(self, job: Job) -> None:
        self.job = job
        self.kept: dict[Node, str] = {}  # at higher precision, with the reason for the report
        self.remarks: list[str] = []
        self.idle: set[Node] = set()  # they compute in float32, as that is faster

    def prepare(self) -> None:
        """Lasting changes that come before all else: an older opset is raised."""
        model, least = self.job.model, self.opset
        if any(graph.opsets.get("", least) < least for graph in model.graphs()):
            try:
                convert_model(model, max(least, model.opsets.get("", least)))
            except GraphError as error:
                message = f"This precision needs opset {least}. {error.message}"
                raise GraphError(message, hint=error.hint) from None

    @abstractmethod
    def candidates(self) -> list[Node]:
        """The nodes that it could convert, of any graph, in running order."""

    @abstractmethod
    def study(self, nodes: Sequence[Node]) -> dict[Node, float]:
        """Gathers what it needs from runs of the source, and estimates each node's error.

        Only the ratios of the estimates matter. A node that has none is not converted.
        """

    def form(self, node: Node, rung: Form) -> Form:
        """What the node becomes when it is asked for this."""
        return rung

    def wagers(self) -> Sequence[Collection[Node]]:
        """Nodes whose arithmetic is only for speed: all of them, then those that gain least."""
        return ()

    @abstractmethod
    def build(self, choice: Choice) -> None:
        """Converts, in place. Each trial is undone, so nodes stay valid keys."""

    def simulate(self, choice: Choice) -> None:
        """What a trial runs in place of the result of `build`."""
        self.build(choice)

    def require_running(self) -> None:  # noqa: B027
        """Of the last `build`, which stays."""

    def conclude(self, choice: Choice, nodes: Sequence[Node]) -> int:
        """Gives how many of these, which the search has not kept, are converted."""
        return len(nodes)
