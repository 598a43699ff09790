"""A claim of convergence, as a plain claim about the sequence's true limit in each case. No verdict is reached here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeGuard

from verify.checking import write_up
from verify.checking.clock import Clock
from verify.checking.crosscheck import CrossCheck
from verify.checking.derived_sides import statement_of
from verify.checking.late_members import lengths_needed
from verify.language import tree as t
from verify.language.claim import Claim
from verify.language.domains import Domain, Space
from verify.language.random_sorts import behind, random_names
from verify.language.shapes import has_random_vectors
from verify.language.unroll import CannotUnroll
from verify.laws import LAWS
from verify.probability import definitions as d
from verify.probability.building import (
    FALSE,
    ONE,
    TRUE,
    UNKNOWN,
    ZERO,
    both,
    condition,
    formula,
    is_whole,
    minus,
    negative,
    where,
)
from verify.probability.densities import in_range, parameters
from verify.probability.model import conditioned
from verify.results import Result, Settings, Verdict
from verify.steps.records import CaseRecord
from verify.symbolic.cases import Case, Region, explore
from verify.symbolic.convergence.mapping import LimitLaw, limit_law
from verify.symbolic.convergence.parameters import parameter_regions

Judge = Callable[[Claim, Settings], Result]

_LARGEST_SHARE = 0.85  # of the time left, so that some remains for the cross-check
FINITE_FORMS = (t.Num, t.Const, t.Var, t.Indexed, t.Call, t.Piecewise, t.Truth, t.Compare, t.And, t.Or)


def _is_named(law: t.Node) -> TypeGuard[t.Law]:
    return isinstance(law, t.Law) and law.name in LAWS


@dataclass
class Part:
    """One case of the claim's parameters."""

    case: Case
    result: Result  # on a plain claim that is equivalent there
    cross_check: CrossCheck


class Convergence:
    """Raises CannotUnroll, with the reason, for what it cannot take."""

    _beside: t.Node = TRUE  # what the claim says outside the limit

    def __init__(self, claim: Claim, settings: Settings, clock: Clock) -> None:
        self.claim, self.settings, self.clock, self.parts = claim, settings, clock, list[Part]()
        node, space = claim.core, claim.space
        if not isinstance(node, t.Tends) or t.contains(t.Items(space.assumptions), t.Tends):
            raise CannotUnroll("convergence is checked only as a whole statement")
        if has_random_vectors(node, space):
            raise CannotUnroll("no limit theorem takes random vectors")
        self.node, (self.sequence, self.limit) = node, t.children(node.body)
        self.random = [name for name, domain in space.domains.items() if domain.law]
        self.to_a_value = node.mode == "probability" or not self._has_a_law(self.limit)
        moves = node.var in behind(t.free_names(self.limit) - self._in_means(self.limit), space.domains)
        if moves and node.mode == "distribution":
            raise CannotUnroll(f"a limit law cannot depend on {node.var}: centre and scale the left side instead")
        if self.limit in (
            t.INFINITY,
            t.MINUS_INFINITY,
        ):  # one that tends to oo is soon positive, with a small reciprocal
            size = self.sequence if self.limit == t.INFINITY else negative(self.sequence)
            self.sequence, self.limit = formula("1/(1 + Max(x, 0))", x=size), ZERO
        self._subtracted: t.Node = ZERO
        if self.to_a_value and (moves or self._has_a_law(self.limit)):
            self.sequence, self.limit, self._subtracted = minus(self.sequence, self.limit), ZERO, self.limit

    def _has_a_law(self, node: t.Node) -> bool:
        return isinstance(node, (t.Given, *t.LAW_NODES)) or bool(random_names(node, self.random))

    def _is_never_infinite(self, value: t.Node) -> bool:
        """A claim about any law is about those under which its moments are finite."""
        if isinstance(value, t.Functional) and value.name in ("E", "Var", "Cov"):
            laws = [self.claim.space.domains[name].law for name in t.free_names(value).intersection(self.random)]
            return bool(laws) and all(isinstance(law, t.AnyLaw) for law in laws)
        is_listed = isinstance(value, FINITE_FORMS) and value != t.INFINITY
        return isinstance(value, t.LAW_NODES) or (is_listed and all(map(self._is_never_infinite, t.children(value))))

    def _in_means(self, node: t.Node) -> set[str]:
        """The families that only lend it the law of single members, whatever their length."""
        domains = self.claim.space.domains
        laws = {name: domains[name].law for name in t.free_names(node) if name in self.random and domains[name].count}
        steady = (name for name, law in laws.items() if law and self.node.var not in behind(t.free_names(law), domains))
        return set() if t.contains(node, t.Family) else set(steady)

    @cached_property
    def cases(self) -> list[Case]:
        """Those with a derived limit come first."""
        return sorted(self.clock.run(0.4, self._limits) or [], key=lambda case: case.answer is None)

    def run(self, judge: Judge) -> None:
        cases = self.cases
        for place, case in enumerate(cases):
            seconds = self.clock.left * min(_LARGEST_SHARE, 1.5 / (len(cases) - place))
            result = self._judged(case, judge, replace(self.settings, sharp=False, timeout=seconds))
            self.clock.inherit(result)
            space = replace(self.claim.space, domains=case.answer.domains) if case.answer else self.claim.space
            cross_check = CrossCheck(space, self.settings.seed)
            if case.answer and self.settings.cross_check:
                cross_check.run(self.clock, [case.derivation])
            self.parts.append(Part(case, result, cross_check))
            if result.verdict is Verdict.REFUTED:
                return

    def _limits(self) -> list[Case]:
        return list(explore(self._limit_law, parameter_regions(self.node, self.claim.space)))

    def _limit_law(self, region: Region) -> LimitLaw:
        return limit_law(self.node, self.sequence, self.claim.space, region)

    def _judged(self, case: Case, judge: Judge, settings: Settings) -> Result:
        """With no limit derived, the claimed one must at least exist; and the definition may do."""
        unknown = Result("", Verdict.UNDECIDED)
        if (lengths := self.clock.run(0.2, partial(self._lengths, case))) is None:
            return unknown if self.clock.ran_out else replace(unknown, reason="a member in the limit may not exist")
        given = (*map(statement_of, case.region.when), *lengths)
        if case.answer:
            return judge(self._plain(self._about(case.answer), given, case.answer.domains), settings)
        domains, limit = dict(self.claim.space.domains), self.limit
        exists = in_range(limit) if _is_named(limit) else TRUE
        exists = condition("-oo <= c <= oo", c=limit) if self.to_a_value else exists
        result = judge(self._plain(exists, given, domains), replace(settings, timeout=settings.timeout / 4))
        if result.verdict in (Verdict.REFUTED, Verdict.VACUOUS):
            return result
        if (statement := self._by_definition(domains)) is None:
            return unknown
        result = judge(self._plain(statement, given, domains), settings)
        # An estimate of a sum or an integral can miss all the mass of a law that has moved far.
        return replace(result, verdict=Verdict.UNDECIDED) if result.verdict is Verdict.SUPPORTED else result

    def _lengths(self, case: Case) -> tuple[t.Node, ...] | None:
        found = (case.answer.value or ZERO, *(case.answer.normal or ())) if case.answer else ()
        limit = t.Items((self.limit, *found, *map(statement_of, case.region.when)))
        return lengths_needed(limit, self._beside, self.node, self.claim.space, case.region)

    def _plain(self, statement: t.Node, given: tuple[t.Node, ...], domains: Mapping[str, Domain]) -> Claim:
        assumptions = (*self.claim.space.assumptions, *given)
        used = behind(t.free_names(t.Items((statement, *assumptions))), domains)
        kept = {name: domain for name, domain in domains.items() if name in used or not (domain.law or domain.count)}
        plain = replace(self.claim, core=statement, written=statement, named=None, witness=None)
        return replace(plain, space=Space(kept, assumptions), assume=assumptions)

    def _about(self, found: LimitLaw) -> t.Node:
        """That the true limit is the claimed one. A sequence has at most one."""
        limit = self.limit
        if found.value is None:
            return FALSE if self._is_never_infinite(limit) else t.compare(self._at_a_finite_limit(ONE), "==", ZERO)
        if found.normal:
            mean, variance = found.normal
            if self.to_a_value:
                return both(t.compare(mean, "==", limit), TRUE if variance == ZERO else t.compare(variance, "==", ZERO))
            if _is_named(limit) and limit.name == "Normal":
                same = condition("a == m and b == v", a=mean, b=variance, **parameters(limit))
                return both(same, in_range(limit))
            if variance == ZERO and _is_named(limit) and not LAWS[limit.name].discrete:
                return FALSE
        if self.to_a_value:
            same = t.compare(d.chance(condition("Abs(x - c) > 0", x=found.value, c=limit)), "==", ZERO)
            return same if self._is_never_infinite(limit) else both(condition("-oo <= c <= oo", c=limit), same)
        return t.Distributed(found.value, limit)

    def _at_a_finite_limit(self, value: t.Node) -> t.Node:
        """A sequence may tend to an infinite value, though it stays infinitely far from it."""
        if self._is_never_infinite(self.limit):
            return value
        body, given = conditioned(self.limit)
        finite = condition("-oo < c < oo", c=body)
        return where(finite if self.to_a_value else t.compare(d.chance(finite, *given), "==", ONE), value, UNKNOWN)

    def _by_definition(self, domains: dict[str, Domain]) -> t.Node | None:
        """A limit of probabilities, for each value of a new symbol. A named law's cdf can jump only at integers."""
        if any(domains[name].count for name in behind(t.free_names(self.sequence), domains) & domains.keys()):
            return None
        if not self._is_never_infinite(self._subtracted):
            return None
        taken = {*domains}.union(t.bound_within(self.node))
        x = t.Var(t.fresh_name("epsilon" if self.to_a_value else "x", taken))
        is_discrete = _is_named(self.limit) and LAWS[self.limit.name].discrete
        if self.to_a_value:
            domains[x.name] = Domain(ZERO)
            chance, value = d.chance(condition("Abs(y - c) > x", y=self.sequence, c=self.limit, x=x)), ZERO
        elif _is_named(self.limit):
            domains[x.name] = Domain()
            chance, value = d.cdf(self.sequence, x), d.cdf(self.limit, x)
        else:
            return None
        tends_to = t.Limit(chance, self.node.var, self.node.point, self.node.side)
        agree = t.compare(self._at_a_finite_limit(tends_to), "==", value)
        return t.Or((is_whole(x), agree)) if is_discrete else agree

    def record(self, result: Result) -> None:
        """Write the evidence into a result that has its verdict."""
        refuted = result.verdict is Verdict.REFUTED
        parts = (
            self.parts[-1:] if refuted else [part for part in self.parts if part.result.verdict is not Verdict.VACUOUS]
        )
        for part in parts:
            own = write_up.case_record(part.case, None, part.cross_check)
            steps = own.steps if part.case.answer else []
            for case in part.result.cases or [CaseRecord([], None)]:
                result.cases.append(replace(case, when=[*own.when, *case.when], steps=[*steps, *case.steps]))
            write_up.record_disagreement(result, part.cross_check)
            result.user_rules = sorted(
                {*result.user_rules, *part.result.user_rules, *write_up.users_rules([part.case.derivation])}
            )
        if parts:
            last = parts[-1].result
            result.evidence, result.sides = last.evidence, result.sides or last.sides
            result.witness, result.failure = (last.witness, last.failure) if refuted else (None, None)
        if refuted and (found := parts[-1].case.answer):
            result.hint = self._true_limit(found)

    def _true_limit(self, found: LimitLaw) -> str:
        if found.value is None:
            return "the sequence is not bounded in probability"
        if found.normal:
            mean, variance = map(self.claim.text, found.normal)
            return (
                f"the sequence tends to {mean}"
                if found.normal[1] == ZERO
                else f"the sequence tends to Normal({mean}, var={variance})"
            )
        helpers = sorted(t.free_names(found.value) - self.claim.space.domains.keys())
        laws = " and ".join(f"{name} ~ {found.domains[name].law}" for name in helpers)
        return f"the sequence tends to {self.claim.text(found.value)}" + (f", with {laws}" if laws else "")
