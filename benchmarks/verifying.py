"""How many planted faults `compare` catches with its own feeds, of those that real feeds show."""

import argparse
import sys
from collections import Counter
from itertools import islice

import numpy as np

import graphwright as gw
from benchmarks import faults, models, trained

# Those that run in well under a second, since each fault takes many runs.
MODELS = ["minilm", "minilm-q", "llama", "bert", *models.OTHER_MODELS, "whisper_dy"]


def opened(name):
    """The model, and two sets of its real feeds."""
    shelf = trained if name in trained.NAMES else models
    return gw.load(shelf.path(name)), [shelf.feeds(name, case) for case in (0, 1)]


def campaign(name, original, feed_sets, count, seed):
    """Verdicts counted by kind of fault. A false alarm is one on a form without any fault."""
    tally = Counter()
    for number, (form, make) in enumerate(faults.FORMS.items()):
        source = make(original)
        if not (clean := gw.compare(original, source)):
            tally["", "false alarm"] += 1
            print(f"false alarm: {name}, {form}: {clean}", file=sys.stderr)
        rng = np.random.default_rng([seed, number, *name.encode()])
        for mutant in islice(faults.mutants(source, feed_sets, rng), count):
            verdict = gw.compare(original, mutant.builder)
            outcome = "missed" if verdict else "untold" if verdict.untold else "differ"
            tally[mutant.kind, outcome] += 1
            if outcome != "differ":
                print(
                    f"{outcome}: {name}, {form}, {mutant.text}: {verdict!s:.400}", file=sys.stderr
                )
    return tally


def row(label, counts):
    planted = counts["differ"] + counts["untold"] + counts["missed"]
    cells = [planted, counts["differ"], counts["untold"], counts["missed"], counts["false alarm"]]
    share = f"{counts['differ'] / planted:.1%}" if planted else ""
    print(f"| {label} | {' | '.join(map(str, cells))} | {share} |", flush=True)


def outcomes(tally, kind=None):
    counts = Counter()
    for (own_kind, outcome), count in tally.items():
        counts[outcome] += count * (kind in (None, own_kind))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="*", default=MODELS)
    parser.add_argument("--faults", type=int, default=12, help="in each form of each model")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| | faults | told to differ | cannot be told | missed | false alarms | caught |")
    print("|---" * 7 + "|")
    total = Counter()
    for name in options.models:
        total += (tally := campaign(name, *opened(name), options.faults, options.seed))
        row(name, outcomes(tally))
    for kind in faults.KINDS:
        row(kind.__name__.replace("_", " "), outcomes(total, kind.__name__))
    row("all", outcomes(total))


if __name__ == "__main__":
    main()
