"""The exceptions, each made from the library's error object."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from ._native import render_error

if TYPE_CHECKING:
    from ._options import Style


class Error(Exception):
    """What went wrong, where, and what to type instead. Warnings are of this type too, but are not raised.

    A host function may raise one, with a hint, for a script to catch or a player to read.
    """

    kind: str = "value"
    """Such as "syntax", "unbound", "value", "limit" or "replay"."""
    text: str | None = None
    """The roll or script in which it lies."""
    span: tuple[int, int] | None = None
    """The characters at fault, so that `text[span[0]:span[1]]` is the culprit."""
    file: str | None = None
    trace: tuple[str, ...] = ()
    """The script procedures that were running, innermost first."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} ({self.hint})" if self.hint else self.message

    def render(self, style: Style = "text", *, max_length: int | None = None) -> str:
        """The message and the hint, for chat. What they quote of a player's text stays text."""
        return render_error(str(self), style, max_length)


class NotationError(Error):
    """The text is not a roll, or not Scheme."""


class UnboundError(Error):
    """A variable, function or library has no definition."""


class LimitError(Error):
    """A limit on dice, steps, memory or size was reached."""


class TimedOut(Error):
    """The time that `timeout` allowed ran out."""


_CLASSES = {"syntax": NotationError, "unbound": UnboundError, "limit": LimitError, "interrupted": TimedOut}


def characters(text: str | None, span: list[int] | None) -> tuple[int, int] | None:
    """A span of UTF-8 bytes as indices of `text`."""
    if span is None or text is None:
        return None
    start, end = span if text.isascii() else (len(text.encode()[:at].decode(errors="ignore")) for at in span)
    return start, end


def from_fields(fields: dict[str, Any], text: str | None) -> Error:
    error = _CLASSES.get(fields["kind"], Error)(fields["message"], fields["hint"])
    error.kind, error.text, error.span = fields["kind"], text, characters(text, fields["span"])
    error.file, error.trace = fields.get("file"), tuple(fields.get("trace", ()))
    return error


def from_json(fields: str, text: str | None) -> Error:
    """The native module makes its exceptions with this."""
    return from_fields(json.loads(fields), text)
