"""From the nodes that compute in 16 bits, all else that has them, with few Casts in between."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir import Value
from graphwright._passes.precision.halves.flows import Flows, Kind, Port, Site, is_weight, value_at


class Plan:
    """`sites` have 16 bits, and `stored` constants are kept in them.

    The `lenient` sites compute in float32, but from rounded weights. The `rigid` stay as they are.
    """

    def __init__(
        self,
        flows: Flows,
        computing: Iterable[Site],
        lenient: Collection[Site],
        rigid: Collection[Site],
        unfit: Collection[Value],
    ) -> None:
        self._flows, self._lenient, self._unfit = flows, lenient, unfit
        self._free = [site for site in flows.sites if site.follows and site not in rigid]
        self._pinned = flows.model.pinned_values()
        self._from_weights = self._moved_weights()
        self.sites = set(computing)
        self._settle()
        self.stored = [v for v in flows.ports if v.tensor is not None and self._is_storable(v)]
        self.as_int16: list[Value] = []  # weights for which 16-bit floats are too coarse

    def wants_half(self, port: Port) -> bool:
        return self._flows.reader.get(port) in self.sites

    def widen_weights_at_once(self) -> None:
        """Then no operator but Cast needs a 16-bit kernel."""
        self.sites, self.stored = set(), list(filter(is_weight, self.stored))

    def _settle(self) -> None:
        """A site that only moves elements follows where they are rounded before or after it."""
        self._grow(self._is_fed_halves, lambda site: map(self._flows.readers, site.values))
        self._grow(self._is_read_as_halves, lambda site: [self._makers(site)])
        self._grow(self._is_fed_halves, lambda site: map(self._flows.readers, site.values))

    def _grow(
        self, holds: Callable[[Site], bool], dependants: Callable[[Site], Iterable[list[Site]]]
    ) -> None:
        """Takes all and then drops those that fail, so that a loop's state can support itself."""
        pending = [site for site in self._free if site not in self.sites]
        hopeful = set(pending)
        self.sites |= hopeful
        while pending:
            if (site := pending.pop()) in hopeful and not holds(site):
                hopeful.remove(site)
                self.sites.remove(site)
                pending += [other for others in dependants(site) for other in others]

    def _makers(self, site: Site) -> list[Site]:
        return [self._flows.maker[value] for value in site.operands if value in self._flows.maker]

    def _is_fed_halves(self, site: Site) -> bool:
        operands = [value_at(port) for port in site.ports if port != site.start]
        varying = [value for value in operands if not _is_whole(value)]
        return bool(varying) and all(self._flows.maker.get(v) in self.sites for v in varying)

    def _is_read_as_halves(self, site: Site) -> bool:
        ports = [port for value in site.values for port in self._telling_ports(value)]
        if not ports or not self._pinned.isdisjoint(site.values):
            return False
        if all(value in self._from_weights for value in site.values):
            return all(map(self._takes_rounded, ports))
        return all(map(self.wants_half, ports))

    def _telling_ports(self, value: Value) -> list[Port]:
        """All but those that read only its shape."""
        reader = self._flows.reader
        return [
            port
            for port in self._flows.ports[value]
            if port not in reader or reader[port].op_type not in ("Shape", "Size")
        ]

    def _takes_rounded(self, port: Port) -> bool:
        return self.wants_half(port) or self._flows.reader.get(port) in self._lenient

    def _is_storable(self, constant: Value) -> bool:
        ports = self._telling_ports(constant)
        if not ports or constant in self._unfit or constant in self._pinned:
            return False
        return all(map(self._takes_rounded if is_weight(constant) else self.wants_half, ports))

    def _moved_weights(self) -> set[Value]:
        """Weights that are transposed, say, or handed to a function."""
        found = [v for v in self._flows.ports if is_weight(v) and v not in self._unfit]
        known = set(found)
        for value in found:
            for site in self._flows.readers(value):
                if site.follows and known.issuperset(site.operands):
                    found += [made for made in site.values if made not in known]
                    known.update(site.values)
        return known

    def islands(self) -> set[Site]:
        """A few light nodes between float32 ones save less than the Casts around them cost."""
        flows, idle, seen = self._flows, set[Site](), set[Site]()
        for first in flows.sites:
            if first not in self.sites or first in seen:
                continue
            seen.add(first)
            region, entering, leaving = [first], set[Value](), set[Value]()
            for site in region:
                edges = [(v, flows.maker.get(v), entering) for v in site.operands]
                edges += [
                    (value, flows.reader.get(port), leaving)
                    for value in site.values
                    for port in flows.ports[value]
                    if port[0] is not flows.model.graph
                ]
                for value, other, border in edges:
                    if other is None or other not in self.sites:
                        if value.producer is not None and value.tensor is None:
                            border.add(value)
                    elif other not in seen:
                        seen.add(other)
                        region.append(other)
            computing = [site for site in region if not site.follows]
            is_light = not any(map(self._is_heavy, computing))
            if is_light and entering and leaving and len(computing) <= len(entering | leaving):
                idle.update(computing)
        return idle

    def _is_heavy(self, site: Site) -> bool:
        has_weights = not self._from_weights.isdisjoint(site.operands)
        is_product = site.node is not None and has_trait(site.node, Trait.CONTRACTION)
        return has_weights or is_product or site.kind is Kind.INTERFACE


def _is_whole(value: Value) -> bool:
    """A constant such as 0 or 1, which loses nothing."""
    elements = value.content if value.tensor is not None else None
    return elements is not None and all(element in (0, 1, -1) for element in elements)
