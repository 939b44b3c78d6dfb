"""Text that was written from a roll."""

from __future__ import annotations

from collections.abc import Iterable

from ._errors import Error


class Text(str):
    """A roll in another notation or in English. It is a `str`, with `warnings` for whatever was lost."""

    warnings: list[Error]

    def __new__(cls, text: str, warnings: Iterable[Error] = ()) -> Text:
        """Joins a text and its warnings."""
        own = super().__new__(cls, text)
        own.warnings = list(warnings)
        return own
