"""A compiled roll."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Callable

from ._errors import Error
from ._native import Answer, Core
from ._tree import Node, tree
from ._values import dumps, loads


@dataclass(frozen=True)
class Query:
    """A question that a Roll20 macro asks. Answer it as a variable called `prompt`."""

    prompt: str
    default: str | None
    choices: dict[str, str]
    """A dropdown's values, by label."""


class Roll:
    """A compiled roll, which any engine can roll, solve or export.

    One that has been pickled is read again by each engine that it is given to.
    """

    def __init__(self, text: str, answer: Answer) -> None:
        self._answer: Answer | None = answer
        fields = loads(answer.json("{}"))
        self.text = text
        self.kind: str = fields["kind"]
        """What the text turned out to be: `roll`, `lines`, `message` or `script`."""
        self.variables: list[str] = fields["variables"]
        """The names that it needs, in order of first use."""
        self.queries = [
            Query(query["prompt"], query["default"], {one["label"]: one["value"] for one in query["choices"]})
            for query in fields["queries"]
        ]
        self.inputs: list[dict[str, Any]] = fields["inputs"]
        """Its queries and variables, whether or not they have values, as the protocol's objects."""
        self.warnings: list[Error] = answer.warnings()

    def __repr__(self) -> str:
        return f"<Roll {self.text!r}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_recipe": self._recipe, "tree": self.tree, "_answer": None}

    def __copy__(self) -> Roll:
        return self

    def __deepcopy__(self, _: object) -> Roll:
        return self

    @cached_property
    def _recipe(self) -> dict[str, Any] | None:
        recipe = self._answer and self._answer.recipe()
        return loads(recipe) if recipe else None

    def _asked(self, options: Mapping[str, Any]) -> tuple[str | Answer, Mapping[str, Any]]:
        """What to give an engine for a call with these options."""
        if self._answer is not None:
            return self._answer, options
        if self._recipe is None:
            raise Error("this is not one roll", "give its text instead")
        return self.text, {**options, **self._recipe}

    @cached_property
    def tree(self) -> Node | None:
        """Its parts, each with its `notation`. A script has none."""
        root = self._answer and loads(self._answer.json('{"tree":true}')).get("tree")
        return tree(root, self.text) if root else None

    def rewrite(self, replace: Callable[[Node], str | None]) -> Roll:
        """A roll with some terms replaced.

        `replace` is shown each term, parents first, and may give notation for it, where `{}` is the term.
        """
        terms = (node for node in (self.tree.walk() if self.tree else ()) if "place" in node.fields)
        texts = {term["place"]: text for term in terms if (text := replace(term)) is not None}
        answer = self._answer or Core().run("inspect", *self._asked({}), None)
        return Roll(self.text, answer.edited(dumps({"rewrite": texts})))
