"""A summary as terminal tables. Every cell is `Text`, so that no name is read as markup."""

from __future__ import annotations

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from graphwright._analysis.summary import Summary
from graphwright._errors import printable
from graphwright._render import sections

_LONGEST_EXPRESSION = 600


def terminal_tables(summary: Summary, title: str, rows: int) -> Group:
    plan, costs, figures = summary.plan, summary.costs, sections.figures(summary)
    parts: list[RenderableType] = [
        Text(printable(title), "bold"),
        Text(sections.description(summary)),
        _table(sections.Table("", list(figures), [list(figures.values())], 0)),
        *(Text(note, "yellow") for note in sections.notes(summary)),
        Text(sections.peak_place(summary)),
    ]
    if (peak := summary.peak_expression) and not peak.isdecimal():
        line = f"In bytes, at any size: {peak}"
        if len(peak) > _LONGEST_EXPRESSION:
            line = "Its formula for any size is too long to show here: --json has it."
        parts.append(Text(printable(line)))
    tables = [
        sections.interface(summary, rows),
        sections.values(summary, "Alive at the peak", plan.alive_at_peak, rows),
        sections.costs("operator", costs.by_operator, rows),
        sections.costs("scope", costs.by_scope, rows),
    ]
    # Ten columns leave no room for names in a terminal, so the weights take two tables.
    title, columns, lines, _ = sections.weights(summary, rows)
    for heading, kept, text_columns in ((title, (0, 1, 2, 7), 2), ("", (0, 3, 4, 5, 6, 8, 9), 1)):
        header, *body = ([row[column] for column in kept] for row in [columns, *lines])
        tables.append(sections.Table(heading, header, body, text_columns))
    return Group(*parts, "", *(_table(table) for table in tables if table.rows))


def _table(source: sections.Table) -> Table:
    title = Text(source.title, "bold") if source.title else None
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for index, column in enumerate(source.columns):
        if index < source.text_columns:
            table.add_column(column, overflow="fold")
        else:
            table.add_column(column, justify="right", no_wrap=True)
    for row in source.rows:
        table.add_row(*map(Text, row))
    return table
