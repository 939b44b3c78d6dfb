"""Chances, solved or estimated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, overload

from ._errors import Error
from ._native import Answer, restore_report
from ._values import Fields, Number, Value, dumps, exact, loads, value

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import Chart, View

_FIGURES = ("mean", "deviation", "least", "median", "most")


def _unpickled(kind: type[_Drawn], saved: str, view: dict[str, Any]) -> _Drawn:
    return kind(restore_report(saved), view)


def _cell(result: Any) -> Any:
    return float(result) if isinstance(result, Fraction) else result


class _Drawn:
    """Each method takes a `View`, such as `at_least`, `percentiles`, `summary` or `chart`."""

    def __init__(self, answer: Answer, view: dict[str, Any]) -> None:
        self._answer = answer
        self._view = view

    def __str__(self) -> str:
        return self.text()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (type(self), self._answer.save(), self._view)

    def _repr_html_(self) -> str:
        try:
            return self.svg()
        except Error:
            return f"<pre>{escape(self.text())}</pre>"

    def text(self, **view: Unpack[View]) -> str:
        """The tables and bar charts that the command prints."""
        return self._answer.draw(dumps({**self._view, **view})).rstrip("\n")

    def csv(self, **view: Unpack[View]) -> str:
        """Comma-separated values."""
        return self._answer.draw(dumps({**self._view, **view, "format": "csv"}))

    def svg(self, **view: Unpack[View]) -> str:
        """A chart."""
        return self._answer.draw(dumps({**self._view, **view, "format": "svg"}))

    def _laid_out(self, format: str, **fields: Any) -> Any:
        return loads(self._answer.draw(dumps({**self._view, **fields, "format": format})))

    def charts(self, **view: Unpack[View]) -> list[Chart]:
        """The charts that suit it, the best first."""
        return list(self._laid_out("charts", **view))

    def drawing(self, **view: Unpack[View]) -> dict[str, Any]:
        """What `svg` draws, as the protocol's object, for a chart of your own."""
        return dict(self._laid_out("drawing", **view))

    def tables(self, part: int = 0, **view: Unpack[View]) -> list[dict[str, Any]]:
        """The tables that go with a chart, as the protocol's objects. A long one comes in parts."""
        return list(self._laid_out("tables", part=part, **view))

    def to_dict(self, **view: Unpack[View]) -> dict[str, Any]:
        """The protocol's object."""
        fields: dict[str, Any] = loads(self._answer.json(dumps({**self._view, **view})))
        return fields

    def to_pandas(self, **view: Unpack[View]) -> Any:
        """A `DataFrame` with the `roll`, each swept variable, and a row for each `value` and its chance `p`.

        With `summary`, `at_least`, `at_most` or `percentiles`, it has a row of figures for each roll instead.
        """
        import pandas

        asked = {**self._view, **view}
        by_roll = any(asked.get(one) is not None for one in ("at_least", "at_most", "percentiles"))
        rows = []
        for odds in (Odds(part, asked) for part in self._answer.parts()):
            owner = {"roll": odds.name or odds.expr}
            for row in [odds._figures()] if by_roll or asked.get("summary") else odds._rows():
                # A variable called `p` must not take the place of the chance.
                swept = {f"vars.{n}" if n in row or n in owner else n: held for n, held in odds.vars.items()}
                rows.append({name: _cell(cell) for name, cell in {**owner, **swept, **row}.items()})
        return pandas.DataFrame(rows)

    @property
    def warnings(self) -> list[Error]:
        """What may not be as you meant it."""
        return self._answer.warnings()


class Odds(_Drawn):
    """The chance of each result of one roll. A chance is a `Fraction` where it is exact, else a `float`."""

    def __init__(self, answer: Answer, view: dict[str, Any]) -> None:
        super().__init__(answer, view)
        name, expr, bound = answer.point()
        self.name = name
        """What a roll file or `output` called it."""
        self.expr = expr
        self.vars = dict(bound)
        """The value of each swept variable."""

    def __repr__(self) -> str:
        return f"<Odds of {self.name or self.expr!r}{f' at {self.vars}' if self.vars else ''}>"

    @cached_property
    def _object(self) -> dict[str, Any]:
        return dict(loads(self._answer.json("{}")))

    def _shares(self, field: str) -> list[Fraction | float]:
        if "denominator" not in self._object or self.rounded:
            return [entry["p"] for entry in self._object[field]]
        whole = exact(self._object["denominator"])
        return [Fraction(exact(entry["weight"]), whole) for entry in self._object[field]]

    def _rows(self) -> Iterator[dict[str, Any]]:
        for result, share in self.outcomes.items():
            parts = dict(result) if isinstance(result, Fields) else {}
            named = {
                f"fields.{name}" if name in ("value", "p", "roll") else name: parts[name] for name in parts
            }
            yield {"value": str(result) if parts else result, **named, "p": share}

    def _figures(self) -> dict[str, Any]:
        whole = self.to_dict()
        return {
            **{figure: value(whole[figure]) for figure in _FIGURES},
            **{f"p{one['percent']:g}": value(one["value"]) for one in whole.get("percentiles", [])},
            **{asked: whole[asked]["p"] for asked in ("at_least", "at_most") if asked in whole},
        }

    def _chance(self, relation: str, target: Number | str) -> Fraction | float:
        p, fraction = self._answer.chance(dumps({"order": self._view.get("order"), relation: target}))
        return p if fraction is None else Fraction(exact(fraction))

    @cached_property
    def outcomes(self) -> dict[Value, Fraction | float]:
        """Each result and its chance, ascending or in a table's own order.

        A list is a tuple, and a symbol is a string.
        """
        outcomes: dict[Value, Fraction | float] = {}
        # Python takes 1, 1.0 and True for one key.
        for result, share in zip(self._answer.results(), self._shares("outcomes")):
            outcomes[result] = outcomes.get(result, 0) + share
        return outcomes

    @property
    def errors(self) -> dict[str, Fraction | float]:
        """The message of each error that the roll can end in, and its chance."""
        return dict(zip((entry["message"] for entry in self._object["errors"]), self._shares("errors")))

    @property
    def failures(self) -> dict[str, dict[str, Any]]:
        """By message, the protocol's object for each error: its place, and `draws` that make it happen."""
        return {entry["message"]: entry for entry in self._object["errors"]}

    @cached_property
    def fields(self) -> dict[str, Odds]:
        """The odds of each field, where the results have fields."""
        return {name: Odds(part, self._view) for name, part in self._answer.fields()}

    @property
    def correlations(self) -> dict[tuple[str, str], float]:
        """The correlation of each two fields, or of two places of a list, which are named from "1"."""
        pairs = self._object.get("correlations", [])
        return {(pair["of"][0], pair["of"][1]): pair["r"] for pair in pairs}

    @property
    def unresolved(self) -> float:
        """The chance that was not followed to its end, because the roll can go on for ever."""
        return float(self._object.get("unresolved", 0))

    @property
    def rounded(self) -> bool:
        """Whether an AnyDice program's weights grew too large to keep exact."""
        return "rounded" in self._object

    @property
    def trials(self) -> int | None:
        """How many rolls an estimate is from."""
        return self._object.get("trials")

    @property
    def mean(self) -> float | None:
        """The mean, if all results are numbers."""
        return self._object.get("mean")

    @property
    def deviation(self) -> float | None:
        """The standard deviation, if all results are numbers."""
        return self._object.get("deviation")

    @property
    def median(self) -> Value:
        """The 50th percentile."""
        return self.percentile(50)

    def percentile(self, percent: float) -> Value:
        """The least total that so many of a hundred results are no greater than."""
        if not 0 <= percent <= 100:
            raise ValueError(f"a percentile is from 0 to 100, not {percent}")
        return self._answer.percentile(percent)

    def exactly(self, result: Number | Value) -> Fraction | float:
        """The chance of this result."""
        return self.outcomes.get(result, Fraction(0) if self.trials is None else 0.0)  # type: ignore[arg-type]

    def at_least(self, total: Number | str) -> Fraction | float:
        """The chance of this total or more, or of this word or a better one."""
        return self._chance("at_least", total)

    def at_most(self, total: Number | str) -> Fraction | float:
        """The chance of this total or less, or of this word or a worse one."""
        return self._chance("at_most", total)


class Report(_Drawn, Sequence[Odds]):
    """The odds of several rolls, outputs or points of a sweep. Index it by place or by name."""

    @cached_property
    def _all(self) -> list[Odds]:
        return [Odds(part, self._view) for part in self._answer.parts()]

    def __repr__(self) -> str:
        return f"<Report of {len(self)} rolls>"

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Iterator[Odds]:
        return iter(self._all)

    @overload
    def __getitem__(self, key: int | str) -> Odds: ...
    @overload
    def __getitem__(self, key: slice) -> list[Odds]: ...
    def __getitem__(self, key: int | str | slice) -> Odds | list[Odds]:
        if isinstance(key, str):
            return {odds.name or odds.expr: odds for odds in reversed(self._all)}[key]
        return self._all[key]
