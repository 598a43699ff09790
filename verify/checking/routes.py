"""What the judge shares with its routes for chance and for matrices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verify.checking.clock import Clock
from verify.language.claim import Formula, Question
from verify.language.domains import Point
from verify.results import Result, Settings

Report = Callable[[Result], None]

REPAIR = "the repair"


@dataclass(frozen=True)
class Judges:
    """Where a route hands back what it has reduced a formula to. All but the first write into the given result."""

    entry: Callable[[Formula, Settings], Result]
    formula: Callable[[Formula, Result, Settings, Clock, Sequence[Point], Report], None]
    indexed: Callable[[Formula, Result, Settings, Clock], None]
    question: Callable[[Question, Result, Settings, Clock], None]
