"""What a roll or a message came to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ._errors import Error, characters
from ._native import Answer
from ._values import Fields, Value, dumps, loads, value

Style = Literal["text", "markdown", "html"]
Audience = Literal["all", "gm", "blind", "self", "whisper", "none"]


@dataclass(frozen=True)
class Die:
    """One die, and what became of it."""

    value: int
    rolls: list[int]
    """Every face that was drawn for it."""
    kept: bool
    exploded: bool
    rerolled: bool
    clamped: bool
    face: Any = None
    """Its symbol or card, where faces are not numbers."""


@dataclass(frozen=True)
class Pool:
    """The dice of one roll, dropped ones included."""

    sides: int
    label: str | None
    span: tuple[int, int] | None
    dice: list[Die]


@dataclass(frozen=True)
class Node:
    """A part of a roll with its value. Index it for the other fields that the protocol gives a node."""

    kind: str
    value: Any
    span: tuple[int, int] | None
    children: list[Node]
    fields: dict[str, Any]

    def __getitem__(self, field: str) -> Any:
        return self.fields[field]

    def walk(self) -> Iterator[Node]:
        """This node and all below it, each before its children."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


@dataclass(frozen=True)
class Line:
    """One line of a message, with the `text` that its `audience` may see."""

    command: str | None
    audience: Audience
    text: str
    to: str | None = None
    """Whom a whisper is for."""
    template: dict[str, Any] | None = None


def _tree(root: dict[str, Any], text: str | None) -> Node:
    """Without recursion, since a long sum nests deeper than Python's stack."""
    made: list[Node] = []
    pending = [(root, made)]
    while pending:
        fields, siblings = pending.pop()
        node = Node(fields["kind"], value(fields["value"]), characters(text, fields["span"]), [], fields)
        siblings.append(node)
        pending.extend((child, node.children) for child in reversed(fields["children"]))
    return made[0]


class _Shown:
    __slots__ = ("_answer",)

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    def __str__(self) -> str:
        return str(self._answer)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.render(max_length=200)}>"

    def _repr_html_(self) -> str:
        return self.render("html", max_length=20_000)

    def render(self, style: Style = "text", *, max_length: int | None = None) -> str:
        """The breakdown. Dice are left out until it fits `max_length`. What a player typed stays text."""
        return self._answer.draw(dumps({"format": style, "max_length": max_length}))

    def to_dict(self, *, tree: bool = False) -> dict[str, Any]:
        """The protocol's object, which `json.dumps` can save."""
        fields: dict[str, Any] = loads(self._answer.json(dumps({"tree": tree})))
        return fields

    @property
    def warnings(self) -> list[Error]:
        """What was typed to no effect, or forgiven."""
        return self._answer.warnings()


class Outcome(_Shown):
    """The result of a roll, with every die. `str` gives the line that the command prints."""

    __slots__ = ()

    def __int__(self) -> int:
        return int(self.total)

    @property
    def total(self) -> Any:
        """An `int`, a `Fraction`, or whatever else a script answered with."""
        return self._answer.value()

    @property
    def fields(self) -> dict[str, Any]:
        """The named parts of the result, if a script gave it any."""
        total = self.total
        return dict(total) if isinstance(total, Fields) else {}

    @property
    def notes(self) -> list[str]:
        """What scripts said of the roll. They may hold a player's text, unescaped."""
        notes: list[str] = self.to_dict()["notes"]
        return notes

    @property
    def crit(self) -> Literal["none", "crit", "fail"]:
        """Whether the roll's d20 showed its best or its worst, or what a script marked it as."""
        crit: Literal["none", "crit", "fail"] = self.to_dict()["crit"]
        return crit

    @property
    def comment(self) -> str | None:
        """The comment after the roll."""
        comment: str | None = self.to_dict()["comment"]
        return comment

    @property
    def audience(self) -> Audience:
        """Who may see it. Its breakdown hides nothing, so send that to them alone."""
        audience: Audience = self.to_dict()["audience"]
        return audience

    @property
    def to(self) -> str | None:
        """Whom a whisper is for."""
        return self.to_dict().get("to")

    @property
    def line(self) -> int | None:
        """The index of its line, if it is part of a message."""
        return self.to_dict().get("line")

    @property
    def labels(self) -> dict[str, Value]:
        """The subtotal of each label."""
        return {label: value(subtotal) for label, subtotal in self.to_dict()["labels"].items()}

    @property
    def draws(self) -> list[int]:
        """What to give as `dice` to get this outcome again."""
        draws: list[int] = self.to_dict()["draws"]
        return draws

    @property
    def pools(self) -> list[Pool]:
        """Every pool, in the order rolled."""
        known, text = Die.__dataclass_fields__, self._answer.text()
        return [
            Pool(
                pool["sides"],
                pool["label"],
                characters(text, pool["span"]),
                [Die(**{field: die[field] for field in die if field in known}) for die in pool["dice"]],
            )
            for pool in self.to_dict()["pools"]
        ]

    @property
    def tree(self) -> Node:
        """Every part of the roll with its value, from which to draw a breakdown of your own."""
        return _tree(self.to_dict(tree=True)["tree"], self._answer.text())


class Message(_Shown):
    """A chat message or macro with its rolls made. `str` gives what everyone may see of it."""

    __slots__ = ()

    def render(
        self,
        style: Style = "text",
        *,
        max_length: int | None = None,
        audience: Audience = "all",
        to: str | None = None,
    ) -> str:
        """What an audience may see of it, with the secrets marked. `to` goes with `"whisper"`."""
        return self._answer.draw(
            dumps({"format": style, "max_length": max_length, "audience": audience, "to": to})
        )

    @property
    def lines(self) -> list[Line]:
        """Its lines in order, secret ones included."""
        return [Line(**line) for line in self.to_dict()["lines"]]

    @property
    def rolls(self) -> list[Outcome]:
        """Each roll command and outermost inline roll in order, secret ones included."""
        return [Outcome(part) for part in self._answer.parts()]

    @property
    def template(self) -> dict[str, Any] | None:
        """The `name`, `audience` and `fields` of its Roll20 template."""
        return self.to_dict().get("template")
