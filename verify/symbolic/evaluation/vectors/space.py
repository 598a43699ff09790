"""A formula about random vectors, made ready for the derivation, in which each random symbol is also a plain one."""

from dataclasses import dataclass, replace
from typing import TypeVar

from verify.language import tree as t
from verify.language.claim import Formula
from verify.language.domains import Domain, Space
from verify.language.matrix_domains import MatrixDomain
from verify.language.rational import rational_value
from verify.language.unroll import CannotUnroll, whole
from verify.laws import LAWS
from verify.probability.building import parsed_list
from verify.probability.improper import constant_of, is_constant, is_improper
from verify.probability.model import Model

F = TypeVar("F", bound=Formula)

_POSITIVE = Domain(lo=t.number(0))


@dataclass(frozen=True)
class VectorSpace(Space):
    """Its contexts carry its laws."""


def prepared(formula: F) -> F:
    """A family that stands as a column becomes a vector, and a random number with positive values is declared so."""
    if isinstance(space := formula.space, VectorSpace):
        return formula
    if taken := next(filter(is_constant, space.domains), None):
        raise CannotUnroll(f"the name '{taken}' is kept for the constant of an improper law")
    columns = {str(part.symbol) for part in t.walk(whole(formula.core, space)) if isinstance(part, t.Family)}
    columns = {name for name in columns if not space.domains[name].law and _is_never_empty(space.domains[name], space)}

    def as_vectors(node: t.Node) -> t.Node:
        if isinstance(node, t.Indexed) and node.name in columns:
            return t.matrix_call("entry", t.Var(node.name), as_vectors(node.index))
        return (
            node.symbol
            if isinstance(node, t.Family) and str(node.symbol) in columns
            else t.map_children(node, as_vectors)
        )

    domains, assumptions = {}, list(map(as_vectors, space.assumptions))
    for name, domain in space.domains.items():
        if name in columns:
            i = t.fresh_name("i", space.domains)
            entry = t.matrix_call("entry", t.Var(name), t.Var(i))
            ends = domain.conditions(entry) + (t.compare(entry, "==", t.Call("floor", (entry,))),) * domain.integer
            assumptions[:0] = [t.All(end, i, t.number(1), *_counts(domain)) for end in ends]
            domain = Domain(matrix=MatrixDomain(_counts(domain)))
        elif domain.law:
            domain = replace(
                domain, law=as_vectors(domain.law), lo=_POSITIVE.lo if _is_positive(domain.law) else domain.lo
            )
        domains[name] = domain
    model = Model.of(space)
    domains |= {constant_of(name, model): _POSITIVE for name in model.variables if is_improper(model.law(name))}
    return replace(formula, core=as_vectors(formula.core), space=VectorSpace(domains, tuple(assumptions)))


def _counts(domain: Domain) -> tuple[t.Node, ...]:
    return t.each_index(domain.count) if domain.count else ()


def _is_never_empty(family: Domain, space: Space) -> bool:
    """Whether it has one index and surely a member. As a vector, it would leave out the points where it has none."""
    if len(counts := _counts(family)) != 1:
        return False
    least = space.domains[counts[0].name].lo if isinstance(counts[0], t.Var) else counts[0]
    sizes = (size for domain in space.domains.values() if domain.matrix for size in domain.matrix.sizes)
    is_assumed = counts[0] in sizes or t.compare(counts[0], ">=", t.number(1)) in space.assumptions
    return is_assumed or (rational_value(least) or 0) >= 1


def _is_positive(law: t.Node) -> bool:
    if isinstance(law, t.OwnLaw):
        return law.kind != "Mass" and law.lo == _POSITIVE.lo
    record = LAWS.get(law.name) if isinstance(law, t.Law) else None
    return bool(record and not record.discrete and parsed_list(record.support)[0] == _POSITIVE.lo)
