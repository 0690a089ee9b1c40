"""How many planted faults `compare` catches with its own feeds, of those that real feeds show."""

import argparse
from collections import Counter

import graphwright as gw
from testkit import models, trained
from testkit.planted_faults import KINDS, campaign, outcomes

# Those that run in well under a second, since each fault takes many runs.
MODELS = ["minilm", "minilm-q", "llama", "bert", *models.OTHER_MODELS, "whisper_dy"]


def opened(name):
    """The model, and two sets of its real feeds."""
    shelf = trained if name in trained.NAMES else models
    return gw.load(shelf.path(name)), [shelf.feeds(name, case) for case in (0, 1)]


def row(label, counts):
    planted = counts["differ"] + counts["untold"] + counts["missed"]
    cells = [planted, counts["differ"], counts["untold"], counts["missed"], counts["false alarm"]]
    share = f"{counts['differ'] / planted:.1%}" if planted else ""
    print(f"| {label} | {' | '.join(map(str, cells))} | {share} |", flush=True)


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
    for kind in KINDS:
        row(kind.__name__.replace("_", " "), outcomes(total, kind.__name__))
    row("all", outcomes(total))


if __name__ == "__main__":
    main()
