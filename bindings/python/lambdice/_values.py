"""Python's values to and from the library's JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational
from typing import Any, Callable, Union

Number = Union[int, float, Fraction, Decimal]
Value = Union[int, bool, float, Fraction, str, tuple[Any, ...], "Fields", None]
Resolver = Callable[[str], Union[Number, str, None]]
Variables = Union[Mapping[str, Any], Resolver]

_EXACT = re.compile(r"-?\d+([./]\d+)?")


class Fields(Mapping[str, Any]):
    """A result with named parts, which can be a key. `str` gives it as a player reads it."""

    __slots__ = ("_parts", "_text")

    def __init__(self, parts: Iterable[tuple[str, Value]], text: str) -> None:
        self._parts = dict(parts)
        self._text = text

    def __getitem__(self, name: str) -> Any:
        return self._parts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __hash__(self) -> int:
        return hash(frozenset(self._parts.items()))

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Fields({self._parts})"


def exact(digits: str) -> int | Fraction:
    """Reads `3`, `0.5` or `1/3`. `int` alone refuses over 4,300 digits, which odds can have."""
    top, _, bottom = digits.partition("/")
    number = Fraction(Decimal(top)) / int(Decimal(bottom or "1"))
    return number.numerator if number.denominator == 1 else number


def digits(number: Number) -> str:
    """The inverse of `exact`. A float counts as the decimal that it prints as."""
    if isinstance(number, (Integral, Rational)):
        return f"{Decimal(int(number.numerator))}/{Decimal(int(number.denominator))}".removesuffix("/1")
    return str(number)


def value(field: Any) -> Any:
    """A value of the protocol, where a fraction is a string."""
    return exact(field) if isinstance(field, str) and _EXACT.fullmatch(field) else field


def loads(text: str) -> Any:
    return json.loads(text, parse_int=lambda number: int(number if len(number) < 600 else Decimal(number)))


def _plain(thing: object) -> object:
    if isinstance(thing, Integral):
        return int(thing)
    if isinstance(thing, (Rational, Decimal)):
        return digits(thing)  # type: ignore[arg-type]
    if isinstance(thing, Mapping):
        return dict(thing)
    if isinstance(thing, Iterable):
        return list(thing)
    raise TypeError(f"expected a number, text or a list of them, not {type(thing).__name__}")


def dumps(fields: Mapping[str, Any]) -> str:
    return json.dumps(fields, default=_plain)


def _flattened(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, held in variables.items():
        if isinstance(held, Mapping):
            yield from _flattened(held, f"{prefix}{name}.")
        elif held is not None:
            yield f"{prefix}{name}", int(held) if isinstance(held, bool) else held


def split(variables: Variables | None) -> tuple[dict[str, Any] | None, Resolver | None]:
    """The variables that are known now, and a function that asks for the others when a roll reaches them."""
    if not isinstance(variables, Mapping):
        return None, variables
    known = dict(_flattened(variables))
    lazy = {name: known.pop(name) for name, held in list(known.items()) if callable(held)}
    return known, (lambda name: lazy[name]() if name in lazy else None) if lazy else None
