"""A long report's explanations, worked out by workers ahead of its cards: they take most of its time."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module

from verify.output.reports.compose import Part
from verify.output.reports.derivations import Shortened, count_steps, shortened
from verify.results import Result
from verify.running.pool import Job, Pool
from verify.running.runner import Resources

_FEW_STEPS = 3  # a result with no more is explained sooner than it is sent
_WORTH_A_POOL = 200  # steps: about a second's work
_SECONDS = 120


def _explained(result: Result, _progress: object) -> Shortened:
    return shortened(result)


def explain_ahead(parts: Sequence[Part], resources: Resources) -> None:
    """Whatever this leaves out, or a worker fails on, is explained when its card is made."""
    sized = [(sum(count_steps(case.steps) for case in one.cases), part, one) for part in parts for one in part.results]
    sized = sorted((row for row in sized if row[0] > _FEW_STEPS), key=lambda row: row[0], reverse=True)
    if resources.jobs == 1 or sum(row[0] for row in sized) < _WORTH_A_POOL:
        return
    homes = {Job(partial(_explained, result), _SECONDS): (part, result) for _, part, result in sized}
    with Pool(partial(import_module, __name__), resources.jobs, resources.megabytes) as pool:
        for ending in pool.run(homes):
            if not ending.fault:
                part, result = homes[ending.job]
                part.explanations[id(result)] = ending.value
