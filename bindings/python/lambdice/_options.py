"""The keyword arguments of each kind of call, for type checkers. `None` is as if one were not given."""

from collections.abc import Iterable, Mapping, Set
from typing import Any, Callable, Literal, Optional, TypedDict, Union

from ._values import Number, Variables

Style = Literal["text", "markdown", "html"]
Audience = Literal["all", "gm", "blind", "self", "whisper", "none"]
CriticalRule = Literal["double-dice", "add-max", "double-roll", "double-total"]
Types = Union[list[str], tuple[str, ...], Set[str]]
Chart = Literal["bars", "exactly", "at-least", "at-most", "mean", "deviation", "median", "chance", "summary"]


class Settings(TypedDict, total=False):
    """What an engine keeps, and one call may have otherwise."""

    dialect: Optional[str]
    seed: Optional[int]
    vars: Optional[Variables]
    sheet: Optional[str]
    comments: Optional[bool]
    lenient: Optional[bool]
    markers: Optional[bool]
    timeout: Optional[float]
    timeout_ms: Optional[int]


class EngineSettings(Settings, total=False):
    """All that an engine keeps."""

    stream: Optional[str]
    max_dice: Optional[int]
    max_steps: Optional[int]
    max_memory: Optional[int]


class ReadOptions(Settings, total=False):
    """What a text is, and what is done to its rolls."""

    advantage: Union[bool, Literal["advantage", "disadvantage"], None]
    disadvantage: Optional[bool]
    critical: Union[bool, CriticalRule, None]
    fixed: Optional[Literal["max", "min", "average"]]
    spread_labels: Optional[bool]
    resist: Optional[Types]
    immune: Optional[Types]
    vulnerable: Optional[Types]
    rewrite: Optional[Mapping[str, str]]
    script: Optional[bool]
    lines: Optional[bool]
    message: Optional[bool]
    any: Optional[bool]
    name: Optional[str]
    pick: Optional[str]


class Shown(TypedDict, total=False):
    """What `str` gives."""

    format: Optional[Style]
    max_length: Optional[int]
    tree: Optional[bool]


class StartOptions(ReadOptions, Shown, total=False):
    pass


class RollOptions(StartOptions, total=False):
    dice: Optional[Iterable[int]]


class MessageOptions(Settings, Shown, total=False):
    dice: Optional[Iterable[int]]


class View(TypedDict, total=False):
    """What to show of odds."""

    at_least: Union[Number, str, None]
    at_most: Union[Number, str, None]
    percentiles: Optional[Iterable[float]]
    order: Optional[Iterable[str]]
    summary: Optional[bool]
    chart: Optional[Chart]
    rows: Optional[int]
    hidden: Optional[Iterable[str]]


class SimulateOptions(ReadOptions, View, total=False):
    field: Optional[str]
    given: Optional[Iterable[str]]
    nested: Optional[bool]
    versus: Optional[Iterable[str]]
    sweep: Optional[Mapping[str, Union[Iterable[Any], str]]]
    progress: Optional[Callable[[float], object]]


class OddsOptions(SimulateOptions, total=False):
    epsilon: Optional[float]
    trials: Optional[int]
