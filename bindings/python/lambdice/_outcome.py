"""What a roll or a message came to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from ._errors import Error, characters
from ._native import Answer, restore_outcome
from ._options import Audience, Style
from ._tree import Node, tree
from ._values import Fields, dumps, loads, value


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
    success: bool = False
    """Whether a modifier counted it as one."""
    failure: bool = False


@dataclass(frozen=True)
class Pool:
    """The dice of one roll, dropped ones included."""

    sides: int
    label: str | None
    span: tuple[int, int] | None
    dice: list[Die]
    faces: list[int] | None = None
    """Those of its dice, unless they are 1 to `sides`."""
    sorted: list[int] | None = None
    """If the roll sorts its dice, their places in the order to show them."""


@dataclass(frozen=True)
class Line:
    """One line of a message, with the `text` that its `audience` may see."""

    command: str | None
    audience: Audience
    text: str
    to: str | None = None
    """Whom a whisper is for."""
    template: dict[str, Any] | None = None


class _Shown:
    __slots__ = ("_answer",)

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.render('text', max_length=200)}>"

    def _repr_html_(self) -> str:
        return self.render("html", max_length=20_000)

    def _fields(self, style: Style | None = None, max_length: int | None = None, **others: Any) -> str:
        own_style, own_length = self._answer.shown()
        length = own_length if max_length is None else max_length
        return dumps({"format": style or own_style, "max_length": length, **others})

    def render(self, style: Style | None = None, *, max_length: int | None = None) -> str:
        """The breakdown. Dice are left out until it fits `max_length`. What a player typed stays text.

        Both are at first what the call gave as `format` and `max_length`, or else plain text of any length.
        """
        return self._answer.render(style, max_length)

    def to_dict(self, *, tree: bool = False) -> dict[str, Any]:
        """The protocol's object."""
        fields: dict[str, Any] = loads(self._answer.json(self._fields(tree=tree)))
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

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.save(), *self._answer.shown())

    def save(self) -> str:
        """JSON from which `restore` gives it back, and which `Engine.audit` can check."""
        return self._answer.save()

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
        notes: list[str] = self._answer.member("notes")
        return notes

    @property
    def crit(self) -> Literal["none", "crit", "fail"]:
        """Whether the roll's d20 showed its best or its worst, or what a script marked it as."""
        crit: Literal["none", "crit", "fail"] = self._answer.member("crit")
        return crit

    @property
    def comment(self) -> str | None:
        """The comment after the roll."""
        comment: str | None = self._answer.member("comment")
        return comment

    @property
    def audience(self) -> Audience:
        """Who may see it. Its breakdown hides nothing, so send that to them alone."""
        audience: Audience = self._answer.member("audience")
        return audience

    @property
    def to(self) -> str | None:
        """Whom a whisper is for."""
        to: str | None = self._answer.member("to")
        return to

    @property
    def line(self) -> int | None:
        """The index of its line, if it is part of a message."""
        line: int | None = self._answer.member("line")
        return line

    @property
    def name(self) -> str | None:
        """What a roll file or `output` called it."""
        name: str | None = self._answer.member("name")
        return name

    @property
    def expr(self) -> str:
        """The text of its roll, which its spans are indices of."""
        return self._answer.expr() or ""

    @property
    def labels(self) -> dict[str, Any]:
        """The subtotal of each label."""
        return {label: value(subtotal) for label, subtotal in self._answer.member("labels").items()}

    @property
    def draws(self) -> list[int]:
        """What to give as `dice` to get this outcome again."""
        draws: list[int] = self._answer.member("draws")
        return draws

    @property
    def pools(self) -> list[Pool]:
        """Every pool, in the order rolled."""
        text = self.expr
        return [
            Pool(
                pool["sides"],
                pool["label"],
                characters(text, pool["span"]),
                [Die(**die) for die in pool["dice"]],
                pool.get("faces"),
                pool.get("sorted"),
            )
            for pool in self._answer.member("pools")
        ]

    @property
    def tree(self) -> Node:
        """Every part of the roll with its value, from which to draw a breakdown of your own."""
        return tree(self._answer.member("tree"), self.expr)


def restore(saved: str, *, format: Style | None = None, max_length: int | None = None) -> Outcome:
    """An outcome from what its `save` gave. It needs no engine and no scripts."""
    return Outcome(restore_outcome(saved, format, max_length))


def _unpickled(saved: str, style: Style, max_length: int | None) -> Outcome:
    return restore(saved, format=style, max_length=max_length)


class Message(_Shown):
    """A chat message or macro with its rolls made. `str` gives what everyone may see of it."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a message cannot be pickled; keep its to_dict(), or each of its rolls")

    def render(
        self,
        style: Style | None = None,
        *,
        max_length: int | None = None,
        audience: Audience = "all",
        to: str | None = None,
    ) -> str:
        """What an audience may see of it, with the secrets marked. `to` goes with `"whisper"`."""
        return self._answer.draw(self._fields(style, max_length, audience=audience, to=to))

    @property
    def draws(self) -> list[int]:
        """What to give as `dice` to get this message again."""
        return [face for roll in self.rolls for face in roll.draws]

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
