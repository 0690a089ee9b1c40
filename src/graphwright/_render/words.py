"""Figures and names, as they are shown."""

from __future__ import annotations

from graphwright._errors import printable


def bytes_text(count: float) -> str:
    return _scaled(count, 1024, (" B", " KiB", " MiB", " GiB", " TiB", " PiB"))


def count_text(count: float) -> str:
    return _scaled(count, 1000, ("", " k", " M", " G", " T", " P"))


def _scaled(count: float, base: int, units: tuple[str, ...]) -> str:
    power = sum(count >= base**step for step in range(1, len(units)))
    return f"{count / base**power:.1f}{units[power]}" if power else f"{count:.0f}{units[0]}"


def number_text(number: float | None) -> str:
    return "-" if number is None else f"{number:.3g}"


def shortened(name: str, width: int) -> str:
    """Keeps the end, which is where exporters' names differ."""
    name = printable(name)
    return name if len(name) <= width else f"…{name[1 - width :]}"
