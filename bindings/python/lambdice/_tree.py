"""The tree of a roll, before it is made or after."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ._errors import characters
from ._values import value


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

    @property
    def name(self) -> str | None:
        """That of a variable, a function or a modifier, or the first label."""
        return self.fields.get("name")

    @property
    def notation(self) -> str | None:
        """How it is written, in the tree of a `Roll`."""
        return self.fields.get("notation")

    def walk(self) -> Iterator[Node]:
        """This node and all below it, each before its children."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


def tree(root: dict[str, Any], text: str | None) -> Node:
    """Without recursion, since a long sum nests deeper than Python's stack."""
    made: list[Node] = []
    pending = [(root, made)]
    while pending:
        fields, siblings = pending.pop()
        node = Node(fields["kind"], value(fields["value"]), characters(text, fields["span"]), [], fields)
        siblings.append(node)
        pending.extend((child, node.children) for child in reversed(fields["children"]))
    return made[0]
