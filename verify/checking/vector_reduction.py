"""A claim about random vectors with its means and laws worked out, for where the exact instances cannot reach them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from verify.checking.derived_sides import core_of, statement_of
from verify.checking.matrix_trials import with_sizes_from_one
from verify.language import tree as t
from verify.language.claim import Claim, Formula
from verify.language.domains import Space
from verify.language.random_sorts import is_inequality
from verify.probability.model import RANDOM_PARTS, parameters_of
from verify.symbolic.cases import Case, Region, admissible_regions, explore
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.evaluation.values import value_of
from verify.symbolic.evaluation.vectors.operators import both_laws, subject_law
from verify.symbolic.evaluation.vectors.recognition import are_told_apart, same_parameters
from verify.symbolic.evaluation.vectors.space import prepared


def _plain(node: t.Node, region: Region) -> t.Node:
    if isinstance(node, t.Distributed):
        left, right, context = both_laws(node, region.names, region.context)
        if not are_told_apart(left, right, context):
            raise Stuck("other parameters may give the same law")
        facts = same_parameters(left, right)
        return t.Truth(False) if facts is None else statement_of(*facts)
    if isinstance(node, t.And | t.Or | t.Compare | t.Definite):
        return t.map_children(node, lambda part: _plain(part, region))
    if isinstance(node, t.STATEMENTS) and t.contains(node, *RANDOM_PARTS):
        raise Stuck("it has no plain equivalent")
    return core_of(value_of(node, region.names, region.context)) if t.contains(node, *RANDOM_PARTS) else node


def plain_claims(claim: Claim) -> Iterator[Claim | None]:
    """One for each case, which holds just where the claim does; None for a case that cannot be worked out.

    A claim with observations has none, since the points that it leaves out could not be told. An inequality is worked
    out only where its chance is positive.
    """
    ready, domains = prepared(claim), parameters_of(claim.space)
    parts = (part for part in t.walk(claim.core) if not isinstance(part, t.Piecewise))
    conditional = not all(is_inequality(condition) for part in parts for condition in getattr(part, "conditions", ()))
    if (
        conditional
        or parameters_of(ready.space) != domains
        or t.contains(t.Items(claim.space.assumptions), *RANDOM_PARTS)
    ):
        return
    for case in explore(lambda region: _plain(ready.core, region), admissible_regions(ready.space)):
        space = Space(domains, (*claim.space.assumptions, *map(statement_of, case.region.when)))
        is_plain = case.answer is not None and t.free_names(case.answer) <= domains.keys()
        yield replace(claim, core=case.answer, written=case.answer, space=space, named=None) if is_plain else None


def vector_laws(formula: Formula) -> Iterable[Case]:
    """By cases, the law that the rules find for an expression, or for the left side of `e ~ law`."""
    ready = prepared(with_sizes_from_one(formula))
    subject = ready.core.body if isinstance(ready.core, t.Distributed) else ready.core

    def law_tree(region: Region) -> t.Node:
        law, context = subject_law(subject, region.names, region.context)
        if law.factor != 1:
            raise Stuck("a multiple of this law has no name")
        return law.tree(context)

    return explore(law_tree, admissible_regions(ready.space))


def with_derived_law(claim: Claim) -> t.Distributed | None:
    """The statement `e ~ law` as written, with the law that the rules find for e in every case."""
    if not (isinstance(claim.core, t.Distributed) and isinstance(claim.written, t.Distributed)):
        return None
    laws = {case.answer for case in vector_laws(claim)}
    return t.Distributed(claim.written.body, law) if len(laws) == 1 and (law := laws.pop()) else None
