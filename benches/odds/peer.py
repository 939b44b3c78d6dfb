"""Times one question in icepool: prints the seconds, then each outcome and its chance.

icepool caches results, so every measurement needs a new process. Starting Python
and importing icepool are not timed.

    peer.py COUNT SIDES KEEP
    peer.py risk ARMIES
"""

import functools
import sys
import time

import icepool


@functools.cache
def wins(attackers: int, defenders: int) -> icepool.Die[int]:
    """How many pairs of dice the attacker wins in one round."""
    # Spare defenders are dropped first, or icepool 2.1.3 has one die beat the better of two
    # with 125/216, not 55/216.
    defence = icepool.d6.pool(defenders)
    paired = defence.highest(attackers) if attackers < defenders else defence
    return icepool.d6.pool(attackers).sort_pair(">", paired).size()


@functools.cache
def battle(a: int, d: int) -> icepool.Die[int] | int:
    """The attacker's armies at the end. Cached recursion is far faster than `map(repeat=...)`."""
    if a == 0 or d == 0:
        return a
    return wins(min(a, 3), min(d, 2)).map(lambda won: battle(a - (min(a, d, 2) - won), d - won))


def solve(words: list[str]) -> icepool.Die[int]:
    if words[0] == "risk":
        result = battle(int(words[1]), int(words[1]))
        assert isinstance(result, icepool.Die)
        return result
    count, sides, keep = map(int, words)
    # For a plain sum, `@` is faster than a pool.
    return count @ icepool.d(sides) if keep == count else icepool.d(sides).highest(count, keep)


def main() -> None:
    start = time.perf_counter()
    die = solve(sys.argv[1:])
    print(time.perf_counter() - start)
    for outcome, weight in die.items():
        print(outcome, f"{weight}/{die.denominator()}")


if __name__ == "__main__":
    main()
