"""Python's values to and from the library's JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational
from typing import Any, Callable, Optional, Union

from ._native import to_hexadecimal

Number = Union[int, float, Fraction, Decimal]
Value = Union[int, bool, float, Fraction, str, tuple[Any, ...], "Fields", None]
Resolver = Callable[[str], Union[Number, str, None]]
Variables = Union[Mapping[str, Any], Resolver]
Functions = tuple[dict[str, Callable[[], Any]], Optional[Resolver]]
"""An engine's variables that are functions, and its function for any name."""

_LONG = re.compile(r"\d{600}")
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

    def __reduce__(self) -> tuple[Any, ...]:
        return Fields, (list(self._parts.items()), self._text)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Fields({self._parts})"


@Rational.register
class _Reduced:
    """`Fraction` takes one of these as it is, and would spend seconds on reducing two long numbers."""

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator, self.denominator = numerator, denominator


def from_hexadecimal(top: str, bottom: str) -> int | Fraction:
    if bottom == "1":
        return int(top, 16)
    return Fraction(_Reduced(int(top, 16), int(bottom, 16)))  # type: ignore[call-overload,no-any-return]


def _integer(digits: str) -> int:
    return int(digits) if len(digits) < 600 else int(to_hexadecimal(digits), 16)


def exact(digits: str) -> int | Fraction:
    """Reads `3`, `0.5` or `1/3`, however long."""
    top, _, bottom = digits.partition("/")
    whole, _, decimals = top.partition(".")
    number = Fraction(_integer(whole + decimals), _integer(bottom or "1") * 10 ** len(decimals))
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
    return json.loads(text, parse_int=_integer if _LONG.search(text) else None)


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


def dumps(fields: object) -> str:
    return json.dumps(fields, default=_plain)


def flattened(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, held in variables.items():
        if isinstance(held, Mapping):
            yield from flattened(held, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", int(held) if isinstance(held, bool) else held


def names(variables: Mapping[str, Any]) -> list[str]:
    """The variables that hold a number or text."""
    return [name for name, held in flattened(variables) if isinstance(held, (str, float, Rational, Decimal))]
