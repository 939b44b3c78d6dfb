"""The engine. Its methods turn keyword arguments into a request of the library's protocol."""

from __future__ import annotations

import os
import weakref
from array import array
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Callable, TypeVar

from . import _native
from ._errors import Error
from ._odds import Odds, Report
from ._outcome import Message, Outcome
from ._roll import Roll
from ._text import Text
from ._values import Functions, Value, Variables, flattened, loads

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import (
        EngineSettings,
        MessageOptions,
        OddsOptions,
        ReadOptions,
        RollOptions,
        Shown,
        SimulateOptions,
        StartOptions,
    )

Function = TypeVar("Function", bound=Callable[..., Any])
_VIEW = ("at_least", "at_most", "percentiles", "order", "summary", "chart", "rows", "hidden")

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_native.before_fork, after_in_child=_native.after_fork)


class Wanted:
    """Dice of one kind, whose faces a roll is waiting for."""

    def __init__(
        self,
        resume: Callable[[list[int]], Outcome | Wanted],
        count: int,
        sides: int,
        faces: list[Value] | None,
    ) -> None:
        self._resume = resume
        self.count = count
        self.sides = sides
        self.faces = faces
        """The faces, unless they are 1 to `sides`. If any is no integer, answer with places here, from 1."""

    def __repr__(self) -> str:
        return f"<Wanted {self.count}d{self.sides}>"

    def resume(self, faces: Iterable[int]) -> Outcome | Wanted:
        """Goes on with the roll. If the faces do not fit, this raises and the roll still waits."""
        return self._resume(list(faces))


def _with_functions(own: Functions | None, variables: Variables | None) -> Functions | None:
    """An engine's functions, once it has been given these variables."""
    if variables is None:
        return None
    named, resolver = own or ({}, None)
    if not isinstance(variables, Mapping):
        return named, variables
    given = dict(flattened(variables))
    groups = tuple(f"{name}." for name, held in given.items() if held is None)
    kept = {name: held for name, held in named.items() if name not in given and not name.startswith(groups)}
    named = {**kept, **{name: held for name, held in given.items() if callable(held)}}
    return (named, resolver) if named or resolver else None


class Engine:
    """Holds a dialect, variables, scripts, limits and a source of dice. Threads may share one.

    It takes the settings of `configure`. Every method that takes a roll also takes them, for that call alone,
    along with options such as `dice`, `advantage`, `critical`, `resist` and `max_length`.
    """

    def __init__(self, **settings: Unpack[EngineSettings]) -> None:
        self._core = _native.Core()
        self._own: Functions | None = None
        self._registered: dict[str, Callable[..., Any]] = {}
        given: Any = {name: held for name, held in settings.items() if held is not None}
        if given:
            self.configure(**given)

    def configure(self, **settings: Unpack[EngineSettings]) -> None:
        """Changes settings from now on. `None` unsets a setting, or a variable.

        - `dialect`: one of `DIALECTS`.
        - `seed`: makes the rolls that follow the same as everywhere else.
        - `stream`: goes on from what `save_stream` gave.
        - `vars`: a mapping, or a function from a name to its value or `None`. A value is a number, dice text,
          a mapping (for dotted names), or a function that gives one when a roll reaches it.
        - `sheet`: lines of `name: roll`, each of which becomes a variable.
        - `comments`, `lenient`, `markers`: as the command's flags.
        - `timeout`: the seconds that one call may take.
        - `max_dice`, `max_steps`, `max_memory`: the limits of one call.
        """
        unset = [
            "timeout_ms" if name == "timeout" else name for name, held in settings.items() if held is None
        ]
        variables = settings.get("vars")
        known = None
        if isinstance(variables, Mapping):
            known = {name: None if callable(held) else held for name, held in flattened(variables)}
        elif variables is not None and not callable(variables):
            raise TypeError("`vars` must be a mapping or a function")
        self._core.run("configure", "", {**settings, "vars": known, "unset": unset}, None)
        if "vars" in settings:
            self._own = _with_functions(self._own, variables)

    def _run(self, op: str, roll: str | Roll, options: Mapping[str, Any]) -> _native.Answer:
        if isinstance(roll, Roll):
            return self._core.run(op, *roll._asked(options), self._own)
        return self._core.run(op, roll, options, self._own)

    def roll(self, roll: str | Roll, **options: Unpack[RollOptions]) -> Outcome:
        """Rolls, and records every die."""
        if isinstance(roll, Roll):
            return Outcome(self._core.roll(*roll._asked(options), self._own))
        return Outcome(self._core.roll(roll, options, self._own))

    def total(self, roll: str | Roll, **options: Unpack[RollOptions]) -> Any:
        """Rolls for the total alone, which is faster."""
        return self._run("total", roll, options).value()

    def totals(self, roll: str | Roll, times: int, **options: Unpack[RollOptions]) -> array[Any]:
        """Many totals as 64-bit integers, or as floats if any has a fraction. `numpy.asarray` takes them."""
        return array(*self._run("totals", roll, {"times": times, **options}).totals())

    def rolls(self, roll: str | Roll, times: int = 1, **options: Unpack[RollOptions]) -> list[Outcome]:
        """Rolls many times under one budget. With `script=True`, rolls each output of a program."""
        return [Outcome(part) for part in self._run("roll", roll, {"times": times, **options}).parts()]

    def start(self, roll: str | Roll, **options: Unpack[StartOptions]) -> Outcome | Wanted:
        """Starts a roll whose faces you give later, as for physical or 3D dice. Many may wait at once."""
        return self._turn(self._run("start", roll, options), options.get("timeout"))

    def _turn(self, answer: _native.Answer, timeout: float | None) -> Outcome | Wanted:
        if (wanted := answer.wanted()) is None:
            return Outcome(answer)
        (ticket, count, sides, faces), (style, length) = wanted, answer.shown()
        options = {"ticket": ticket, "format": style, "max_length": length, "timeout": timeout}

        def resume(dice: list[int]) -> Outcome | Wanted:
            return self._turn(self._run("resume", "", {**options, "dice": dice}), timeout)

        return Wanted(resume, count, sides, faces)

    def message(self, text: str, **options: Unpack[MessageOptions]) -> Message:
        """Makes the rolls of a chat message or macro, such as `I hit [[1d20+5]] for [[2d6]]!`."""
        if "audience" in options:
            raise TypeError("give `audience` to the message's render()")
        return Message(self._run("message", text, options))

    def audit(self, saved: str | Outcome, **options: Unpack[Shown]) -> Outcome:
        """Makes a saved roll again from its dice, and raises unless that gives all that was saved."""
        return Outcome(self._run("audit", saved.save() if isinstance(saved, Outcome) else saved, options))

    def compile(self, text: str, **options: Unpack[ReadOptions]) -> Roll:
        """Reads a roll once, for rolling many times or to see what it asks for."""
        return Roll(text, self._run("inspect", text, options))

    def export(
        self,
        roll: str | Roll,
        *,
        standalone: bool = False,
        program: bool = False,
        **options: Unpack[ReadOptions],
    ) -> str:
        """The roll as Scheme. A `standalone` program has all that it needs to run in any R7RS Scheme.

        Named lines become procedures, unless `program` asks for a standalone program that prints each.
        """
        fields = {"standalone": standalone, "program": program, **options}
        return self._run("compile", roll, fields).draw("{}")

    def convert(self, roll: str | Roll, to: str, **options: Unpack[ReadOptions]) -> Text:
        """The roll in the dialect `to`, with the same odds. With `lines=True`, a roll file or a sheet."""
        answer = self._run("convert", roll, {"to": to, **options})
        return Text(answer.draw("{}"), answer.warnings())

    def explain(self, roll: str | Roll, **options: Unpack[ReadOptions]) -> Text:
        """What the roll does, in plain English."""
        answer = self._run("explain", roll, options)
        return Text(answer.draw("{}"), answer.warnings())

    def _ask(self, roll: str | Roll, options: Mapping[str, Any]) -> tuple[_native.Answer, dict[str, Any]]:
        view = {field: options[field] for field in _VIEW if field in options}
        rest = {field: given for field, given in options.items() if field not in view}
        return self._run("odds" if options.get("trials") is None else "sim", roll, rest), view

    def _one(self, roll: str | Roll, options: Mapping[str, Any]) -> Odds:
        answer, view = self._ask(roll, options)
        only, *others = answer.parts()
        if others:
            raise Error(f"this has {len(others) + 1} results, not one", "use compare()")
        return Odds(only, view)

    def odds(self, roll: str | Roll, **options: Unpack[OddsOptions]) -> Odds:
        """The exact chance of each result. `progress` is a function to be told the share that is done."""
        return self._one(roll, options)

    def simulate(self, roll: str | Roll, trials: int = 1_000_000, **options: Unpack[SimulateOptions]) -> Odds:
        """The chances as estimated by rolling, for a question too large to solve."""
        return self._one(roll, {"trials": trials, **options})

    def compare(self, roll: str | Roll, *rivals: str, **options: Unpack[OddsOptions]) -> Report:
        """The odds of several rolls, or with `script=True` of each output. `trials` estimates them."""
        return Report(*self._ask(roll, {"versus": rivals, **options}))

    def sweep(
        self, roll: str | Roll, over: Mapping[str, Iterable[Any] | str], **options: Unpack[OddsOptions]
    ) -> Report:
        """The odds at each value of some variables, such as `{"ac": range(10, 21)}`. Two give a grid."""
        return Report(*self._ask(roll, {"sweep": over, **options}))

    def load(self, source: str, *, name: str = "<script>") -> Value:
        """Runs Scheme, whose definitions rolls can then call, and gives its last value.

        If `name` ends in `.md` or `.csv`, the text is Markdown or CSV,
        and `table("Name")` then rolls on its tables.
        """
        return self._run("load", source, {"name": name}).value()

    def replace(self, source: str, *, name: str) -> None:
        """Gives the script of this name new text. If any script then fails, nothing changes."""
        self._run("replace", source, {"name": name})

    def load_game(self, game: str) -> None:
        """Loads one of `GAMES`."""
        self._run("load", "", {"game": game})

    def help(self) -> list[dict[str, Any]]:
        """The `name`, `usage` and `text` of each roll, command and table that has been loaded."""
        return list(loads(self._run("help", "", {}).json("{}"))["help"])

    def test(self, source: str, *, name: str = "<script>") -> tuple[int, list[Error]]:
        """Runs the examples in a script's comments, in a copy. Gives how many passed, and each failure."""
        answer = self._run("test", source, {"name": name})
        return loads(answer.json("{}"))["passed"], answer.warnings()

    def call(self, name: str, *arguments: Any) -> Value:
        """Calls a script's procedure."""
        return self._core.call(name, list(arguments), self._own)

    def register(self, name: str, function: Function, *, pure: bool = False) -> Function:
        """Lets rolls and scripts call a function. Dice arrive as their total.

        Exact odds accept only a `pure` one, whose result depends on its arguments alone.
        """
        # A bound method is made anew at each mention, so it takes an object of our own to refer to it weakly.
        held = partial(function)
        self._core.register(name, weakref.ref(held), pure)
        self._registered[name] = held
        return function

    def take_output(self) -> str:
        """What scripts printed during the last call."""
        return self._core.take_output()

    def save_stream(self) -> str | None:
        """How far its seeded dice have got, to be given as `stream`. Dice with no seed have none."""
        return self._core.save_stream()

    def copy(self) -> Engine:
        """An engine with the same settings and scripts, and unseeded dice of its own. It is cheap to make."""
        twin = Engine.__new__(Engine)
        twin._core, twin._own, twin._registered = self._core.copy(), self._own, dict(self._registered)
        return twin

    __copy__ = copy

    def __deepcopy__(self, _: object) -> Engine:
        return self.copy()
