"""A dice bot for many servers. It reads `server player message` on each line, and prints what it would send.

tavern ann !set dex 3
tavern ann !roll 1d20 + dex sneaking past
tavern ann !hit fire 2d6 [fire] + dex
tavern ann !rules (define (lucky pool) (reroll-once 1 pool))
tavern bob !audit
"""

from __future__ import annotations

import sys
from collections import defaultdict
from typing import Callable

import lambdice

CHAT_LENGTH = 2000


class Server:
    """Each server has an engine of its own, and so its own house rules."""

    def __init__(self) -> None:
        self.engine = lambdice.Engine(comments=True, timeout=1.0)
        self.engine.register("players", self.count_players)
        self.characters: dict[str, dict[str, str]] = defaultdict(dict)
        self.log: list[str] = []
        self.commands: dict[str, Callable[[str, str], str]] = {
            "!set": self.set,
            "!roll": self.roll,
            "!hit": self.hit,
            "!rules": self.rules,
            "!audit": self.audit,
        }

    def count_players(self) -> int:
        return len(self.characters)

    def answer(self, player: str, message: str) -> str | None:
        command, _, rest = message.partition(" ")
        try:
            return self.commands[command](player, rest) if command in self.commands else None
        except lambdice.Error as error:
            return error.render("markdown", max_length=CHAT_LENGTH)

    def shown(self, outcome: lambdice.Outcome) -> str:
        self.log.append(outcome.save())
        return outcome.render("markdown", max_length=CHAT_LENGTH)

    def set(self, player: str, text: str) -> str:
        name, _, value = text.partition(" ")
        self.characters[player][name] = value
        return "Noted."

    def roll(self, player: str, text: str) -> str:
        return self.shown(self.engine.roll(text, vars=self.characters[player]))

    def hit(self, player: str, text: str) -> str:
        """Damage to a target that resists one type."""
        resisted, _, damage = text.partition(" ")
        character = self.characters[player]
        return self.shown(self.engine.roll(damage, vars=character, resist=[resisted], spread_labels=True))

    def rules(self, _: str, source: str) -> str:
        self.engine.replace(source, name="house rules")
        return "The house rules have changed."

    def audit(self, _: str, __: str) -> str:
        if not self.log:
            return "Nobody has rolled."
        last = self.engine.audit(self.log[-1], format="markdown", max_length=CHAT_LENGTH - 20)
        return f"The dice agree: {last}"


def main() -> None:
    servers: dict[str, Server] = defaultdict(Server)
    for line in sys.stdin:
        server, player, message = (line.strip().split(" ", 2) + ["", ""])[:3]
        if reply := servers[server].answer(player, message):
            print(reply)


if __name__ == "__main__":
    main()
