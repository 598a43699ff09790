"""What the judge shares with its routes for chance, matrices and questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verify.checking.clock import Clock
from verify.language import tree as t
from verify.language.claim import Formula
from verify.language.domains import Point, Space
from verify.results import Result, Settings, Verdict

Report = Callable[[Result], None]

REPAIR = "the repair"


@dataclass(frozen=True)
class Judges:
    """Where a route hands back what it has reduced a formula to. `formula` and `indexed` write into the result."""

    entry: Callable[[Formula, Settings], Result]
    formula: Callable[[Formula, Result, Settings, Clock, Sequence[Point], Report], None]
    indexed: Callable[[Formula, Result, Settings, Clock], None]
    statement: Callable[[t.Node, Space, Settings, Clock, str], tuple[Verdict, str]]
