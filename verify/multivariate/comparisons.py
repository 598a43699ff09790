"""Pairs of numbers that must be equal if two laws are the same, or if some parts are independent."""

from contextlib import suppress
from functools import partial, reduce
from itertools import combinations
from operator import mul

from verify.language import tree as t
from verify.language.random_sorts import is_bare
from verify.matrices import explicit
from verify.matrices.explicit import Matrix
from verify.matrices.ratios import ONE, ZERO, CannotLower, Scalar
from verify.multivariate.densities import log_evidence_at
from verify.multivariate.factors import Diverges, Gaussian, OnTheLine
from verify.multivariate.joint import Joint
from verify.multivariate.observing import Observing
from verify.multivariate.probes import mixtures
from verify.probability.model import conditioned

Pairs = list[tuple[Scalar, Scalar]]

_ORDERS = (1, 2, 3, 4)  # of the moments that are compared; only two where they are dear
_FEW_ENTRIES = 3  # up to so many, a vector's higher moments are tried too


def same_law(at: Observing, node: t.Distributed) -> Pairs:
    with suppress(CannotLower):
        if pairs := _same_densities(at, node):
            return pairs
    ours, theirs = (_moments(at, subject) for subject in (node.body, node.law))
    return [pair for own, their in zip(ours, theirs, strict=False) for pair in zip(own, their, strict=True)]


def _same_densities(at: Observing, node: t.Distributed) -> Pairs:
    """At a few points, the densities stand in one ratio. Empty if there is none at which both are positive."""
    if not isinstance(other := node.law, t.Var):
        return []
    (body, conditions), call = conditioned(node.body), at.numbers.call
    seen, points = at.observations(conditions), at.points(other.name, at.probes(node))
    logs = [(log_evidence_at(at, seen, body, point), at.log_evidence([(other, point)])) for point in points]
    if not (both := [(a, b) for a, b in logs if a is not None and b is not None]):
        return []
    if any((a is None) != (b is None) for a, b in logs):
        return [(ZERO, ONE)]
    at.numbers.presume_finite(one for pair in both for one in pair)
    return [(call("exp", a - both[0][0]), call("exp", b - both[0][1])) for a, b in both[1:]]


def _moment(joint: Joint, value: Scalar) -> Scalar:
    """For a comparison of laws, which need have no moments."""
    try:
        found = joint.mean(value)
    except Diverges:
        raise CannotLower("a moment is infinite") from None
    if joint.numbers.may_be_infinite(found):
        joint.numbers.doubted.add("undefined")
    return found


def _presume_variances(joint: Joint, values: list[Scalar]) -> None:
    """Without them, a moment may depend on the order of the integrals, and so not on the law alone."""
    joint.numbers.presume_finite([_moment(joint, value**2) for value in values])


def _moments(at: Observing, subject: t.Node) -> list[list[Scalar]]:
    def of_orders(joint: Joint, value: Matrix) -> list[list[Scalar]]:
        entries = explicit.entries(value)
        has_integrals = any(isinstance(one, OnTheLine) and not one.has_few_values for one in joint.factors)
        _presume_variances(joint, mixtures(entries) if has_integrals else [])

        def of_order(k: int) -> list[Scalar]:
            return [_moment(joint, entry) for entry in (entries if k == 1 else (one**k for one in mixtures(entries)))]

        found = list(map(of_order, _ORDERS[:2]))
        if len(entries) > _FEW_ENTRIES or joint.dimension > 4 or has_integrals:
            return found
        if len(entries) == 1:
            return [*found, *map(of_order, _ORDERS[2:])]
        with suppress(CannotLower):  # a vector with heavy tails still has the first two
            with joint.numbers.guarded() as guards:
                higher = list(map(of_order, _ORDERS[2:]))
            joint.numbers.guards += guards
            found += higher
        return found

    body, conditions = conditioned(subject)
    return at.given([body], conditions, of_orders)


def independent(at: Observing, node: t.Independent) -> Pairs:
    def factorised(joint: Joint, *values: Matrix) -> Pairs:
        parts = values if len(values) > 1 else [[row] for row in values[0]]
        groups = list(map(explicit.entries, parts))
        flat = [entry for group in groups for entry in group]
        if joint.is_normal(flat) and all(isinstance(factor, Gaussian) for factor in joint.factors):
            at.weakened.remove(node)  # jointly normal parts are independent just if they are uncorrelated
            pairs = [(a, b) for one, other in combinations(groups, 2) for a in one for b in other]
        else:
            ends = [mixtures(group)[0] for group in groups]
            _presume_variances(joint, ends)
            orders = [(1, 1), (2, 1), (1, 2), (2, 2)][: 4 if joint.dimension <= 4 else 3]
            pairs = [(a**j, b**k) for a, b in combinations(ends, 2) for j, k in orders]
            if len(ends) > 2 and joint.dimension <= 4:  # parts may be independent in pairs alone
                pairs.append((reduce(mul, ends[:-1]), ends[-1]))
        moment = partial(_moment, joint)
        return [(moment(a * b), moment(a) * moment(b)) for a, b in pairs]

    if not all(map(is_bare, node.args)) or t.contains(node, t.Given):
        raise CannotLower("beside random vectors, only the independence of values is worked out")
    return at.given(node.args, (), factorised)
