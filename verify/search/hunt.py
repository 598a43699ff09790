"""The search for a counterexample to one statement."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

from verify.language import tree as t
from verify.language.domains import Point, Space
from verify.numeric import Outcome
from verify.search.candidates import Candidates, Edge
from verify.search.coordinates import key_of, total_complexity, usable
from verify.search.descent import close_gaps
from verify.search.effort import NESTED
from verify.search.enumeration import all_points
from verify.search.far_ends import search_far_ends
from verify.search.findings import Confirm, Findings, is_established_failure
from verify.search.generation import simplest_failure
from verify.search.intervals import broad, ordinary, plainest, simple
from verify.search.region import Region
from verify.search.sampler import Sampler, seeded

_OPENING = 6  # moderate points that come before any edge
_CONSTANT_DIGITS = 300  # for a statement with no free symbol, and no integral or limit
_MAGNIFIED = 4  # a term too small to see is so at most points, if at any
_MOST_LISTED = 2000  # points of a finite region, which take about as long as a search


class _Finished(Exception):
    """Nothing that a further point could show would change the result."""


def _is_usable(point: Point) -> bool:
    return all(map(usable, point.values()))


class Hunt:
    """`run` may be interrupted and called again: it retraces its steps, and evaluates no point twice."""

    def __init__(
        self,
        statement: t.Node,
        space: Space,
        seed: int = 0,
        first: Sequence[Point] = (),
        boundaries: Sequence[t.Node] = (),
        confirm: Confirm | None = None,
        as_named: t.Node | None = None,
    ) -> None:
        self._region = Region(space)
        self._findings = Findings(statement, self._region, seed, confirm, as_named)
        self._seed, self._first, self._boundaries = seed, tuple(first), tuple(boundaries)
        self._covered = False
        self._patience = 0
        self.example: Point | None = None
        self.unreached: list[str] = []  # edges at which no point could be decided

    @property
    def decided(self) -> int:
        return len(self._findings.held)

    @property
    def skipped(self) -> int:
        return len(self._findings.skipped)

    @property
    def digits(self) -> int:
        """The fewest digits to which the statement was checked at a point where it was not established."""
        estimated = [outcome.digits for _, outcome in self._findings.held.values() if not outcome.established]
        return min(estimated, default=self._findings.digits if self.decided else 0)

    @property
    def complete(self) -> bool:
        return self._covered and not self.unreached and not self._findings.suspects and not self._findings.found

    @property
    def hurried(self) -> bool:
        """Whether the clock cut short the work at some point, so that another run may count differently."""
        return self._findings.hurried > 0

    @property
    def witness(self) -> Point | None:
        return self._findings.found[0] if self._findings.found else None

    @property
    def outcome(self) -> Outcome | None:
        return self._findings.found[1] if self._findings.found else None

    @property
    def suspects(self) -> list[tuple[Point, Outcome]]:
        """Simplest first, and seeming failures before ties."""
        pairs = self._findings.suspects.values()
        return sorted(pairs, key=lambda pair: (pair[1].holds is not False, total_complexity(pair[0])))

    @property
    def table(self) -> list:
        return next((outcome.table for _, outcome in self._findings.held.values() if outcome.table), [])

    def examine(self, point: Point) -> Outcome | None:
        """All that can be established at one point, which becomes the witness if the statement fails there."""
        findings = self._findings
        whole = Sampler(self._region, seeded(self._seed)).complete(point)
        if whole is None or any(whole[name] != point[name] for name in whole if name in point):
            return None
        self.example = whole if self.example is None else self.example
        outcome = findings.settle(whole, findings.evaluate(whole), insist=True)
        if is_established_failure(outcome):
            return outcome if findings.accept(whole, outcome) else replace(outcome, established=False)
        if outcome.holds:
            findings.hold(whole, outcome)
        elif outcome.holds is False or outcome.tie:
            findings.doubt(whole, outcome)
        return outcome

    def run(self, wanted: int = 100, digits: int = 30, thorough: bool = True) -> None:
        """Search until `wanted` points are decided and the edges reached. If not `thorough`, take only a quick look."""
        findings = self._findings
        if findings.found and findings.found[1].failure != "undefined":
            return
        self._covered = False
        self._patience = 2 * findings.effort.special if thorough else _OPENING
        try:
            if self._region.names:
                findings.ask_for(digits)
                self._search(wanted, thorough)
            else:
                self._check_constant(digits, thorough)
        except _Finished:
            pass
        if thorough and not findings.found:
            self._magnify()

    def _magnify(self) -> None:
        """Raise the precision at the simplest points at which nothing is established."""
        findings = self._findings
        seen = [*findings.held.values(), *findings.suspects.values()]
        points = [point for point, outcome in seen if not outcome.established] + list(findings.skipped.values())
        for point in sorted(filter(_is_usable, points), key=total_complexity)[:_MAGNIFIED]:
            if not findings.found and (outcome := findings.magnify(point)):
                findings.establish(point, outcome)

    def _check_constant(self, digits: int, thorough: bool) -> None:
        findings = self._findings
        if not self._region.admits({}):
            return
        self.example = {}
        findings.ask_for(max(digits, findings.digits if self.decided else 0))
        if not self._visit({}) and not self._derive([{}]):
            return
        if thorough:
            findings.deepen({}, 2 * digits)
            self._covered = True
            if key_of({}) in findings.held and not t.contains(findings.statement, t.Integral, t.Limit):
                findings.deepen({}, _CONSTANT_DIGITS)

    def _search(self, wanted: int, thorough: bool) -> None:
        findings, effort = self._findings, self._findings.effort
        sampler = Sampler(self._region, seeded(self._seed))
        for point in filter(None, map(sampler.complete, self._first)):
            sampler.remember(point)
            self._visit(point)
        moderate = sampler.moderate(3 * wanted + _OPENING)
        self._visit_all(itertools.islice(moderate, _OPENING if thorough else min(wanted, _OPENING)))
        candidates = Candidates(findings.statement, sampler, effort, self._boundaries)
        if not thorough:
            self._visit_all(filter(None, (edge.reach(simple, 0) for edge in candidates.edges())))
            if not self.decided and effort is NESTED:
                return
            self._fill(moderate, wanted if wanted < 100 else 0)
            return
        if (every := all_points(self._region, _MOST_LISTED if effort.cheap else 4 * wanted)) is not None:
            self._visit_all(sorted(every, key=total_complexity))
            self._derive(list(findings.skipped.values()))
            self._covered = bool(every) and all(key_of(point) in findings.held for point in every)
            return
        if self.example is None:
            wholes = self._region.intervals
            if not any(whole.empty for whole in wholes.values()):
                self._visit_all(candidates.divisible({name: whole.simple_values[0] for name, whole in wholes.items()}))
            self._visit_all(itertools.islice(filter(None, (candidates.mixture() for _ in range(60))), 3))
        if self.example is None or (not self.decided and not self._derive(list(findings.skipped.values()))):
            self._fill(itertools.islice(moderate, 0 if effort is NESTED else _OPENING), 1)
            if not self.decided:
                return
        edges = list(candidates.edges())
        reached = [self._touch(edge) for edge in edges]
        self._visit_all(itertools.islice(special := candidates.special(), effort.special // 2))
        self._fill(moderate, wanted * 2 // 3)
        self.unreached = [
            edge.name for edge, on in zip(edges, reached, strict=True) if False in (self._approach(edge), on)
        ]
        self._visit_all(special)
        self._visit_all(candidates.branches())
        for start in sampler.anchors[:2]:
            self._visit_all(candidates.divisible(start))
        self._fill(moderate, wanted)
        self._derive(list(findings.skipped.values()))
        self._covered = self.decided >= wanted
        self._visit_all(candidates.corners())
        self._mix(candidates)
        self._fill(filter(None, (sampler.draw(sampler.everywhere(broad)) for _ in range(6 * wanted))), wanted)
        self._covered = self.decided >= wanted
        measured = [pair for pair in findings.held.values() if pair[1].margin and _is_usable(pair[0])]
        tightest = [point for point, _ in sorted(measured, key=lambda pair: pair[1].margin or 0)[:1]]
        self.unreached += search_far_ends(findings, sampler.anchors[:2] + tightest)
        close_gaps(findings)

    def _mix(self, candidates: Candidates) -> None:
        """Hypothesis chooses the mixed points, and shrinks the first that is established to fail."""
        findings = self._findings
        shrinking = False

        def fails(point: Point | None) -> bool:
            nonlocal shrinking
            if point is None:
                return False
            failed = not findings.found and is_established_failure(findings.probe(point))
            shrinking |= failed
            if not shrinking:
                self._visit(point)
            return failed

        effort = findings.effort
        examples = 2 * effort.mixed
        build = candidates.drawn_mixture
        if point := simplest_failure(build, fails, examples=examples, shrinks=effort.shrinks // 4, seed=self._seed):
            self._visit(point)
        # Further symbols need further points, and Hypothesis's cost for each grows with their number.
        further = (candidates.mixture() for _ in range(effort.mixed * (len(self._region.names) - 1)))
        self._visit_all(filter(None, further))

    def _visit(self, point: Point) -> bool | None:
        findings = self._findings
        self.example = point if self.example is None else self.example
        holds = findings.visit(point)
        if findings.found:
            # Where a side is undefined, look a little further for a point at which the values differ.
            self._patience -= 1
        if (findings.found and (findings.found[1].failure != "undefined" or self._patience <= 0)) or (
            len(findings.suspects) >= findings.effort.suspects
        ):
            raise _Finished
        return holds

    def _visit_all(self, points: Iterable[Point]) -> None:
        for point in points:
            self._visit(point)

    def _fill(self, points: Iterable[Point], wanted: int) -> None:
        source = iter(points)
        while self.decided < wanted and (point := next(source, None)) is not None:
            self._visit(point)

    def _derive(self, points: Sequence[Point]) -> bool:
        """Ask for a derivation at the simplest points that the numerics could not decide; True if any holds."""
        findings = self._findings
        held = False
        for point in sorted(points, key=total_complexity)[:2]:
            if key_of(point) in findings.skipped and (derived := findings.derive(point)):
                held |= findings.establish(point, derived) is True
        if findings.found and findings.found[1].failure != "undefined":
            raise _Finished
        return held

    def _touch(self, edge: Edge) -> bool | None:
        """Try points on the edge itself: whether one was decided, or None if it has no admissible point."""
        undecided: list[Point] = []
        enough = 5 if self._findings.effort.cheap else 2
        decided = 0
        for background in (ordinary, plainest, simple, simple, broad, simple, simple):
            if decided < enough and len(undecided) < 3 and (point := edge.reach(background, 0)):
                if self._visit(point) is None:
                    undecided.append(point)
                else:
                    decided += 1
        return bool(decided or self._derive(undecided)) if decided or undecided else None

    def _approach(self, edge: Edge) -> bool:
        """Go ever nearer to the edge, as far as the numerics can follow; False if they cannot even start."""
        effort = self._findings.effort
        shallow, *deeper = effort.depths
        undecided = []
        for point in filter(None, (edge.reach(wish, shallow) for wish in (simple, plainest, ordinary, simple))):
            if self._visit(point) is not None or self._findings.faded(point):
                break
            undecided.append(point)
        else:
            if undecided and not self._derive(undecided):
                return False
        for depth, wish in zip(deeper, itertools.cycle((ordinary, simple))):
            if (nearer := edge.reach(wish, depth)) and self._visit(nearer) is None and not effort.cheap:
                break
        return True
