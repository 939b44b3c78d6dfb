"""Times `str(roll(text))` in the Python package and in Avrae's d20, in CPU time, as a bot calls it.

Both cache parsed rolls, so a text that is new adds a number that no call before it had.
"""

import itertools
import json
import time
import timeit
from pathlib import Path
from statistics import geometric_mean
from typing import Callable

import d20

import lambdice

CALLS = 1_000
ROUNDS = 5
NUMBERS = itertools.count()

Roll = Callable[[str], object]

USES: dict[str, tuple[Roll, Roll]] = {
    "The same text again, with no options": (lambdice.roll, d20.roll),
    "The same text again, with a variable": (
        lambda text: lambdice.roll(f"{text}+dex", vars={"dex": 3}),
        lambda text: d20.roll(f"{text}+3"),
    ),
    "A new text each time": (
        lambda text: lambdice.roll(f"{text}+{next(NUMBERS)}"),
        lambda text: d20.roll(f"{text}+{next(NUMBERS)}"),
    ),
}


def microseconds(roll: Roll, text: str) -> float:
    rounds = timeit.repeat(lambda: str(roll(text)), timer=time.process_time, number=CALLS, repeat=ROUNDS)
    return min(rounds) / CALLS * 1e6


def main() -> None:
    print("\n| Python: `str(roll(text))` | lambdice, µs | Times as fast as d20 | Least |\n|---|---|---|---|")
    texts = [
        case["ours"]
        for case in json.loads(Path(__file__).with_name("rolls.json").read_text(encoding="utf-8"))
    ]
    for use, (ours, theirs) in USES.items():
        times = [microseconds(ours, text) for text in texts]
        ratios = [microseconds(theirs, text) / own for text, own in zip(texts, times)]
        print(f"| {use} | {geometric_mean(times):.1f} | {geometric_mean(ratios):.2f} | {min(ratios):.2f} |")


if __name__ == "__main__":
    main()
