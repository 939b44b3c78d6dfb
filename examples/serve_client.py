#!/usr/bin/env python3
"""A client for `lambdice serve`, which checks each reply that it gets.

Usage: python3 examples/serve_client.py PATH/TO/lambdice
"""

from __future__ import annotations

import json
import subprocess
import sys
from fractions import Fraction
from typing import Any


class DiceError(Exception):
    """A request failed. The server is still running."""

    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(error["message"])
        self.kind: str = error["kind"]


class Lambdice:
    """One server process, asked one question at a time."""

    def __init__(self, program: str) -> None:
        self.last_id = 0
        self.process = subprocess.Popen(
            [program, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def __enter__(self) -> Lambdice:
        return self

    def __exit__(self, *_: object) -> None:
        # The server ends when its input does.
        self.process.communicate()

    def ask(self, op: str, expr: str, **fields: object) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        self.last_id += 1
        request = {"id": self.last_id, "op": op, "expr": expr, **fields}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply: dict[str, Any] = json.loads(self.process.stdout.readline())
        if reply["id"] != self.last_id:
            raise RuntimeError(f"the reply is to another request: {reply}")
        if "error" in reply:
            raise DiceError(reply["error"])
        return reply


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        sys.exit(f"{what}: expected {wanted!r}, got {got!r}")
    print(f"{what}: {got}")


def main(program: str) -> None:
    with Lambdice(program) as dice:
        attack = dice.ask("roll", "1d20+dex", vars={"dex": 3}, dice=[20])
        expect("a replayed attack", (attack["total"], attack["crit"]), (23, "crit"))

        first, again = (dice.ask("roll", "8d6", seed=7)["text"] for _ in range(2))
        expect("the same seed again", again, first)

        expect("3d6 as Scheme", dice.ask("compile", "3d6")["scheme"], "(total (roll 3 6))")

        dice.ask("load", "(define (best-of pool) (keep-top 1 pool))")
        try:
            dice.ask("roll", "1d20+")
        except DiceError as error:
            expect("a bad roll", error.kind, "syntax")
        else:
            sys.exit("a bad roll got no error")

        odds = dice.ask("odds", "best_of(2d20)")
        twenty = Fraction(int(odds["outcomes"][-1]["weight"]), int(odds["denominator"]))
        expect("a 20 with advantage", twenty, Fraction(39, 400))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
