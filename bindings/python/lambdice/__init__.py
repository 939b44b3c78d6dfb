"""Tabletop dice: roll them, explain them, export them, and solve their exact odds.

>>> import lambdice
>>> print(lambdice.roll("4d6kh3 + 2", dice=[6, 1, 4, 3]))
4d6kh3 (6, ~1~, 4, 3) + 2 = 15
>>> lambdice.odds("2d6").at_least(10)
Fraction(1, 6)

The functions here are the methods of one shared `Engine`. Make your own to load scripts or keep settings.
"""

from ._engine import Engine, Wanted
from ._errors import Error, LimitError, NotationError, TimedOut, UnboundError
from ._native import DIALECTS, GAMES, __version__
from ._odds import Odds, Report
from ._options import Audience, CriticalRule, OddsOptions, RollOptions, Style
from ._outcome import Die, Line, Message, Outcome, Pool, restore
from ._roll import Query, Roll
from ._text import Text
from ._tree import Node
from ._values import Fields

_shared = Engine()
roll = _shared.roll
rolls = _shared.rolls
total = _shared.total
totals = _shared.totals
start = _shared.start
audit = _shared.audit
message = _shared.message
compile = _shared.compile
export = _shared.export
convert = _shared.convert
explain = _shared.explain
odds = _shared.odds
simulate = _shared.simulate
compare = _shared.compare
sweep = _shared.sweep

__all__ = [
    "DIALECTS",
    "GAMES",
    "Audience",
    "CriticalRule",
    "Die",
    "Engine",
    "Error",
    "Fields",
    "LimitError",
    "Line",
    "Message",
    "Node",
    "NotationError",
    "Odds",
    "OddsOptions",
    "Outcome",
    "Pool",
    "Query",
    "Report",
    "Roll",
    "RollOptions",
    "Style",
    "Text",
    "TimedOut",
    "UnboundError",
    "Wanted",
    "__version__",
    "audit",
    "compare",
    "convert",
    "explain",
    "export",
    "message",
    "odds",
    "restore",
    "roll",
    "rolls",
    "simulate",
    "start",
    "sweep",
    "total",
    "totals",
]
