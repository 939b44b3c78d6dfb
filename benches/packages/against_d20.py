"""Times the Python package and Avrae's d20, in CPU time, as a bot calls them.

Both cache parsed rolls, so a text that is new adds a number that no call before it had.
d20 has no variables, so it is given their values written into the text.
The argument is a JSON file with the seconds that Rust's loop takes for a million totals of each roll.
"""

import itertools
import json
import sys
import time
import timeit
from pathlib import Path
from statistics import geometric_mean
from typing import Callable

import d20
import numpy

import lambdice

CALLS = 1_000
ROUNDS = 7
NUMBERS = itertools.count()
CHARACTERS = [{"dex": n, "prof": 2, **{f"skill{at}": at for at in range(38)}} for n in range(4)]
SHEET = "\n".join(f"{name}: {value}" for name, value in CHARACTERS[3].items())
WITH_TEXT = {**CHARACTERS[3], "bless": "1d4"}

Roll = Callable[[str], object]


def ours(outcome: lambdice.Outcome) -> object:
    return outcome.render("markdown"), outcome.total, outcome.crit, outcome.comment


def theirs(text: str, advantage: bool = False) -> object:
    result = d20.roll(text, advantage=d20.AdvType.ADV if advantage else d20.AdvType.NONE)
    return str(result), result.total, result.crit, result.comment


USES: dict[str, tuple[Roll, Roll]] = {
    "No options": (lambda text: ours(lambdice.roll(text)), theirs),
    "40 variables": (
        lambda text: ours(lambdice.roll(f"{text}+dex+prof", vars=CHARACTERS[next(NUMBERS) % 4])),
        lambda text: theirs(f"{text}+{next(NUMBERS) % 4}+2"),
    ),
    "Those, one of them dice, with advantage": (
        lambda text: ours(lambdice.roll(f"{text}+dex+bless", vars=WITH_TEXT, advantage=True)),
        lambda text: theirs(f"{text}+3+(1d4)", advantage=True),
    ),
    "A sheet of 40 lines": (
        lambda text: ours(lambdice.roll(f"{text}+dex+prof", sheet=SHEET)),
        lambda text: theirs(f"{text}+3+2"),
    ),
    "A new text, with 40 variables": (
        lambda text: ours(lambdice.roll(f"{text}+dex+{next(NUMBERS)}", vars=CHARACTERS[3])),
        lambda text: theirs(f"{text}+3+{next(NUMBERS)}"),
    ),
}


def seconds(work: Roll, text: str, calls: int) -> float:
    return (
        min(timeit.repeat(lambda: work(text), timer=time.process_time, number=calls, repeat=ROUNDS)) / calls
    )


def main() -> None:
    cases = json.loads(Path(__file__).with_name("rolls.json").read_text(encoding="utf-8"))
    texts = [case["ours"] for case in cases]
    print("\n| Python: Markdown, total, crit and comment | lambdice, µs | Times as fast as d20 | Least |")
    print("|---|---|---|---|")
    for use, (own, peer) in USES.items():
        times = [(seconds(own, text, CALLS), seconds(peer, text, CALLS)) for text in texts]
        ratios = [other / mine for mine, other in times]
        micros = geometric_mean(mine for mine, _ in times) * 1e6
        print(f"| {use} | {micros:.1f} | {geometric_mean(ratios):.2f} | {min(ratios):.2f} |")

    loops = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))

    def million(text: str) -> object:
        return numpy.asarray(lambdice.totals(f"{text}+dex", 1_000_000, vars=CHARACTERS[3]))

    ratios = [seconds(million, text, 1) / loop for text, loop in zip(texts, loops)]
    print(
        f"\nA million totals into numpy take {geometric_mean(ratios):.2f} times as long as Rust's loop, ",
        end="",
    )
    print(f"and {max(ratios):.2f} at most.")


if __name__ == "__main__":
    main()
