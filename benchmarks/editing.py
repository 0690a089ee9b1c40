"""How much longer a loop of edits takes over ten times the nodes. No edit changes a type."""

import argparse
from functools import partial

from benchmarks.timing import cpu_seconds
from testkit.edit_loops import EDITS, GRAPHS, applies, opened

REPEATS = 2


def seconds(write, edit, count):
    b, nodes = opened(write, count)
    return cpu_seconds(lambda: [edit(b, node) for node in nodes])


def cell(write, edit, count):
    if not applies(write, edit):
        return ""
    measure = partial(seconds, write, edit)
    runs = [(measure(count), measure(10 * count)) for _ in range(REPEATS)]
    small, large = map(min, zip(*runs, strict=True))
    return f"{large / small:.1f} ({1e5 * large / count:.0f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=100, help="of the smaller graphs")
    count = parser.parse_args().layers
    print(f"| Times as long (µs an edit) | {' | '.join(GRAPHS)} |")
    print("|---" * (len(GRAPHS) + 1) + "|")
    for name, edit in EDITS.items():
        cells = [cell(write, edit, count) for write in GRAPHS.values()]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
