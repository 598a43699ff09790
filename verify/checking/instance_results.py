"""The results on the instances of a formula with families, and their sum. No verdict is reached here."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from verify.checking.clock import Clock
from verify.checking.derived_sides import has_operator
from verify.checking.instances import Instance, Instances, Sizes
from verify.checking.large_families import large_failure
from verify.language import tree as t
from verify.language.claim import Claim, Formula, Question
from verify.language.domains import Point
from verify.language.shapes import has_matrices
from verify.language.unroll import CannotUnroll
from verify.numeric import compile_statement
from verify.numeric.mixture import gamma_mixture
from verify.probability.lowering import has_named_laws
from verify.results import Evidence, Result, Settings, Verdict
from verify.search import sample_points
from verify.steps.records import CaseRecord
from verify.symbolic.cases import admissible_regions

Judge = Callable[[Formula, Settings, Sequence[Point]], Result]

DIGITS_OF_A_LOOK = 10
_LOOKS = 6  # points of each instance before any is judged: most false claims fail at one of them
_LOOKS_WITH_OPERATORS = 1
_LEVELS = 6  # the work of a derivation about doubles with each
_NEEDED_LEVELS = 3  # a larger instance counts only if it is decided, or is suspect
_LEAST_LEVELS = 2  # with integrals, whose cost grows far faster
_MOST_INSTANCES = 10  # so that each has a few seconds of the usual time
_MOST_LEVELS = 12  # empty ones included
_FURTHER_SECONDS = 4.0  # for an instance that the verdict can do without
_LARGEST_SHARE = 0.45  # of the time left, so that one hard instance does not starve the rest


class InstanceResults:
    """Raises CannotUnroll."""

    def __init__(self, formula: Formula, settings: Settings, clock: Clock) -> None:
        self.formula, self.settings, self.clock = formula, settings, clock
        self.instances = Instances(formula)
        self._of_numbers = not has_matrices(formula.core, formula.space)  # the sampler knows nothing else
        self.judged: list[tuple[Instance, Result]] = []
        self.obstacle = ""  # why an instance that is needed has no verdict
        self.missing = ""  # a remark on a member that does not exist

    @cached_property
    def levels(self) -> list[list[Instance]]:
        """The smallest instances that are not shown to be empty. Those with integrals or limits stop sooner."""
        found: list[list[Instance]] = []
        for level in itertools.islice(self.instances.levels(), _MOST_LEVELS):
            if not (written := [instance for sizes in level if (instance := self._unless_empty(sizes))]):
                continue
            found.append(written)
            wanted = _LEVELS
            if any(has_operator(instance.formula.core) for instance in written):
                wanted = (
                    _LEAST_LEVELS if max(written[0].sizes.values(), default=0) >= _NEEDED_LEVELS else _NEEDED_LEVELS
                )
            if not self.instances.complete and (len(found) >= wanted or sum(map(len, found)) >= _MOST_INSTANCES):
                break
        return found

    @property
    def chosen(self) -> list[Instance]:
        return list(itertools.chain(*self.levels))

    def _at(self, sizes: Sizes) -> Instance:
        if not has_named_laws(self.formula):  # the limit on its terms bounds the work
            return self.instances.at(sizes)
        return self.clock.writing_out(_LARGEST_SHARE, lambda: self.instances.at(sizes))

    def _unless_empty(self, sizes: Sizes) -> Instance | None:
        instance = self._at(sizes)
        if instance.missing and not self.missing:
            self.missing = f"; there is no {instance.missing[0]}" + (f" when {instance}" if sizes else "")
        if self._of_numbers and sample_points(instance.formula.space, self.settings.seed, 1):
            return instance  # far quicker than the solver
        return None if self.clock.run(0.1, lambda: admissible_regions(instance.formula.space)) == [] else instance

    def looks(self) -> Iterator[tuple[Instance, Point]]:
        """A few points of each instance."""
        for instance in self.chosen if self._of_numbers else ():
            count = _LOOKS_WITH_OPERATORS if has_operator(instance.formula.core) else _LOOKS
            for point in sample_points(instance.formula.space, self.settings.seed, count):
                yield instance, point

    def failure_among_many(self) -> tuple[Instance, Point] | None:
        small = self.instances.complete or any(has_operator(instance.formula.core) for instance in self.chosen)
        return None if small or not self._of_numbers else large_failure(self.instances, self.settings.seed)

    def _first_failure(self) -> tuple[Instance, list[Point]] | None:
        for instance, point in self.looks():
            if compile_statement(instance.formula.core).at(point, DIGITS_OF_A_LOOK).holds is False:
                return instance, [point]
        found = self.failure_among_many()
        return None if found is None else (found[0], [found[1]])

    def run(self, judge: Judge) -> None:
        """Each instance gets a share of the time that is left, and a larger one gets more."""
        if isinstance(self.formula, Question) and not self.instances.complete:
            self.obstacle = "no rule gives an answer for every number of members"
            return
        try:
            levels = self.levels
            count = len(levels) if self.instances.complete else _NEEDED_LEVELS
            needed, further = (list(itertools.chain(*part)) for part in (levels[:count], levels[count:]))
            pinned, first = self.instances.pinned_sizes(), []
            ahead = None if pinned is None else self._at(pinned)
            if ahead is None and isinstance(self.formula, Claim):
                ahead, first = self.clock.briefly(0.15, self._first_failure) or (None, [])
            if ahead:
                needed = [ahead, *(other for other in needed if other.sizes != ahead.sizes)]
        except CannotUnroll as error:
            self.obstacle = str(error)
            return
        for place, instance in enumerate([*needed, *further]):
            left, waiting = self.clock.left, len(needed) - place
            seconds = min(left / 2, _FURTHER_SECONDS) if waiting <= 0 else left * min(_LARGEST_SHARE, 1.5 / waiting)
            mixed = isinstance(self.formula, Claim) and any(map(gamma_mixture, t.walk(instance.formula.core)))
            large = bool(first) and all(instance.sizes != one.sizes for one in self.chosen)  # its witness is known
            timeout = left if waiting == 1 else seconds
            settings = replace(self.settings, sharp=False, timeout=timeout, derive=not (mixed or large))
            outcome = judge(instance.formula, settings, [] if place else first)
            self.clock.inherit(outcome)
            if outcome.verdict is Verdict.UNDECIDED:
                if waiting <= 0 and outcome.evidence.suspect is None:
                    return
                reason = outcome.reason.removeprefix("out of time; ")
                self.obstacle = self.obstacle or (f"for {instance}: {reason}" if instance.sizes else reason)
            self.judged.append((instance, outcome))
            if outcome.verdict is Verdict.REFUTED:
                return

    def record(self, result: Result) -> None:
        """Write the evidence into a result that has its verdict."""
        judged = [pair for pair in self.judged if pair[1].verdict is not Verdict.VACUOUS]
        if result.verdict is Verdict.REFUTED:
            judged = judged[-1:]
            _record_witness(result, *judged[0], pinned=getattr(self.formula, "witness", None) is not None)
        elif result.verdict is Verdict.SUPPORTED and not self.instances.complete:
            checked = "; ".join(str(instance) for instance, _ in judged)
            result.instance = " and ".join(filter(None, [result.instance, checked]))
        outcomes = [outcome for _, outcome in judged]
        result.cases = [
            replace(case, when=[*instance.when, *case.when]) for instance, outcome in judged for case in outcome.cases
        ]
        if isinstance(self.formula, Claim):
            result.cases = [case for case in result.cases if case.value is not None or case.steps]
        else:
            result.approach = next((outcome.approach for outcome in outcomes), "")
            result.cases = result.cases or [CaseRecord([], None)]
        result.user_rules = sorted(set(itertools.chain(*(outcome.user_rules for outcome in outcomes))))
        result.evidence = Evidence(
            decided=sum(outcome.evidence.decided for outcome in outcomes),
            skipped=sum(outcome.evidence.skipped for outcome in outcomes),
            digits=min(filter(None, (outcome.evidence.digits for outcome in outcomes)), default=0),
            table=next(filter(None, (outcome.evidence.table for outcome in reversed(outcomes))), []),
        )
        for instance, outcome in reversed(judged):
            if outcome.evidence.suspect is not None:
                result.evidence.suspect, result.sides = _sizes_text(instance) | outcome.evidence.suspect, outcome.sides


def _sizes_text(instance: Instance) -> dict[str, str]:
    return {name: str(size) for name, size in instance.sizes.items()}


def _record_witness(result: Result, instance: Instance, outcome: Result, pinned: bool) -> None:
    result.witness = _sizes_text(instance) | (outcome.witness or {})
    result.failure, result.sides = outcome.failure, outcome.sides
    result.pin_failed = outcome.pin_failed or (pinned and instance.formula.witness is None)
    if instance.missing and outcome.failure == "undefined":
        result.reason = f"there is no {instance.missing[0]}"
