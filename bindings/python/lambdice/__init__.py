"""Tabletop dice: roll them, explain them, export them, and solve their exact odds.

>>> import lambdice
>>> print(lambdice.roll("4d6kh3 + 2", dice=[6, 1, 4, 3]))
4d6kh3 (6, ~1~, 4, 3) + 2 = 15
>>> lambdice.odds("2d6").at_least(10)
Fraction(1, 6)

The functions here are the methods of one shared `Engine`. Make your own to load scripts or keep settings.
"""

from ._engine import Engine, Query, Roll
from ._errors import Error, LimitError, NotationError, TimedOut, UnboundError
from ._native import DIALECTS, GAMES, __version__
from ._odds import Odds, Report
from ._outcome import Die, Line, Message, Node, Outcome, Pool
from ._values import Fields

_shared = Engine()
roll = _shared.roll
rolls = _shared.rolls
total = _shared.total
message = _shared.message
compile = _shared.compile
export = _shared.export
odds = _shared.odds
simulate = _shared.simulate
compare = _shared.compare
sweep = _shared.sweep

__all__ = [
    "DIALECTS",
    "GAMES",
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
    "Outcome",
    "Pool",
    "Query",
    "Report",
    "Roll",
    "TimedOut",
    "UnboundError",
    "__version__",
    "compare",
    "export",
    "message",
    "odds",
    "roll",
    "rolls",
    "simulate",
    "sweep",
    "total",
]
