"""Means of the terms of a sum, and of whatever else a sequence takes the mean of."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.random_sorts import behind, random_names
from verify.probability.building import ONE, ZERO, formula, known_if_finite, over, plus, times
from verify.probability.lowering import lowered
from verify.probability.model import for_any_part
from verify.symbolic.algebra.means.sizes import is_finite
from verify.symbolic.chance.extremes import swapped
from verify.symbolic.convergence.noises import Noises
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.evaluation.events import at_an_outcome


def member_law(member: t.Indexed, noises: Noises) -> t.Node:
    """With its means worked out, so that its form shows how it changes with the index, and on what it depends.

    A mean that is still random stays, if it names just the members at the law's own index.
    """
    law, count = noises.domains[member.name].law, noises.domains[member.name].count
    assert law is not None and count is not None
    i = t.Var(t.fresh_name("@i", t.bound_within(law)))
    body = t.substitute(law.body, {law.var: i}) if isinstance(law, t.EachLaw) else law
    if t.contains(body, t.Family):
        raise Stuck("a law names a whole family")

    def worked_out(part: t.Node) -> t.Node:
        if not t.contains(part, t.Functional):
            return part
        if not random_names(part, noises.random):
            return without_means(part, noises)
        if not isinstance(part, t.Functional):
            return t.map_children(part, worked_out)
        if any(one.index != i for one in t.walk(part) if isinstance(one, t.Indexed)):
            raise Stuck("a random mean in a law names another member")
        return part

    ranges = (t.Sum(body, i.name, ONE, count), *(part for part in t.walk(body) if isinstance(part, t.Binder)))
    if not all(_has_averaged_members(one, noises) for one in ranges):
        raise Stuck("a member may not exist")
    return t.substitute(worked_out(body), {i.name: member.index})


def members_in(node: t.Node, noises: Noises) -> list[t.Indexed]:
    """Those on whose outcome it depends, and those that their laws name."""

    def within(part: t.Node) -> Iterator[t.Indexed]:
        if isinstance(part, t.Indexed) and noises.domains[part.name].law:
            yield part
            law = member_law(part, noises)
            for binder in (one for one in t.walk(law) if isinstance(one, t.Binder)):
                if any(t.bound_by(binder) & t.free_names(one.index) for one in within(binder.body)):
                    raise Stuck("a law names many members")
            yield from within(law)
        is_constant = isinstance(part, t.Functional) and not random_names(part, noises.random)
        for inner in () if is_constant else t.children(part):
            yield from within(inner)

    return list(dict.fromkeys(within(node)))


def without_means(node: t.Node, noises: Noises, given: Collection[str] = ()) -> t.Node:
    """With each mean or probability of named laws as a plain tree, in which the `given` random symbols are numbers."""
    if not isinstance(node, t.Functional):
        if isinstance(node, t.Binder) and not _has_averaged_members(node, noises):
            raise Stuck("a member may not exist")
        return t.map_children(node, lambda part: without_means(part, noises, given))
    if random_names(node, noises.random):
        raise Stuck("a conditional mean is still random")
    if t.contains(node, t.Sum) and (simpler := _term_by_term(node, noises)):
        return without_means(simpler, noises, given)
    node = t.map_children(node, lambda part: without_means(part, noises))
    members = members_in(t.Items(tuple(t.children(node))), noises)
    indices = {member.index for member in members}
    if any(t.free_names(index) & t.bound_by(part) for index in indices for part in t.walk(node)):
        raise Stuck("a mean over many members")
    if len(indices) > 1 and not all(isinstance(index, t.Num) for index in indices):
        raise Stuck("two members may be the same one")
    if not all(_exists(member, noises) for member in members):
        raise Stuck("a member may not exist")
    if noises.any_law & behind(t.free_names(node), noises.domains):
        return _of_the_first(node, members, noises)

    def single(part: t.Node) -> t.Node:
        if not (isinstance(part, t.Indexed) and part in members):
            return t.map_children(part, single)
        return t.Var(part.name if len(indices) == 1 else f"{part.name}[{part.index}]")

    domains = {name: one for name, one in for_any_part(noises.node, noises.domains).items() if not one.count}
    domains |= dict.fromkeys({noises.node.var, *given, *t.free_names(t.Items(tuple(indices)))}, Domain())
    for member in members:
        law = member_law(member, noises)
        law = without_means(law, noises) if given else law  # a mean in it averages over the given symbols too
        domains[str(single(member))] = Domain(law=single(law))
    node = single(node)
    laws = (domains[name].law for name in behind(t.free_names(node), domains) if name in domains)
    if t.contains(t.Items((node, *filter(None, laws))), t.Indexed, t.Family):
        raise Stuck("a mean turns on further members")
    return lowered(node, Space(domains))[0]


def is_known_finite(term: t.Node, noises: Noises) -> bool:
    """Whether the mean of a term with any law is, by the moments that the claim writes."""
    if noises.far.chance is None or not t.free_names(term) <= noises.names.keys():
        return False
    context = noises.far.almost_surely
    return is_finite(at_an_outcome(term, noises.names, context), context)


def _has_averaged_members(node: t.Binder, noises: Noises) -> bool:
    """Whether each member exists that stands in a mean, if this binder moves its index or its family's length."""
    means = (part for part in t.walk(node.body) if isinstance(part, t.Functional))
    members = members_in(t.Items(tuple(part for mean in means for part in t.children(mean))), noises)
    return all(
        isinstance(node, t.Sum | t.Product | t.Extreme | t.All | t.Exists)
        and member.index == t.Var(node.var)
        and noises.is_plain(t.Items((node.lo, node.hi)))
        and noises.has_members(member.name, node.lo, node.hi)
        for member in members
        if t.bound_by(node) & t.free_names(t.Items((member.index, noises.domains[member.name].count or ONE)))
    )


def _exists(member: t.Indexed, noises: Noises) -> bool:
    """A bare index is seen to with its binder."""
    if not t.free_names(member.index) <= noises.names.keys():
        return isinstance(member.index, t.Var)
    return noises.has_members(member.name, member.index, member.index)


def _of_the_first(node: t.Node, members: list[t.Indexed], noises: Noises) -> t.Node:
    """For copies with any law, the rules for means take it as it is."""
    noises.require_copies({member.name for member in members})
    copies = noises.any_law & {one.name for one in members}
    if not behind(t.free_names(node), noises.domains) & noises.random <= copies:
        raise Stuck("a mean mixes copies with another random symbol")
    bound = (one for one in members if isinstance(one.index, t.Var) and one.index.name not in noises.names)
    return swapped(node, {one: t.Indexed(one.name, ONE) for one in bound})


def _term_by_term(node: t.Functional, noises: Noises) -> t.Node | None:
    """The mean or the variance of a linear function of one sum, as that of a simpler expression."""

    def of(part: t.Node) -> t.Node:
        return replace(node, args=(part,))

    def scaled(factor: t.Node) -> t.Node:
        return factor if node.name == "E" else formula("c^2", c=factor)

    if node.name not in ("E", "Var") or node.conditions:
        return None
    (body,) = node.args
    random = [part for part in t.children(body) if random_names(part, noises.random)]
    steady = [part for part in t.children(body) if part not in random]
    match body, random:
        case t.Sum(term, index, lo, hi), [only] if only is term:
            members = members_in(term, noises)
            behind_it = behind(t.free_names(term), noises.domains) & noises.random
            independent = behind_it == {one.name for one in members if one.index == t.Var(index)}
            if independent and all(
                one.index == t.Var(index) and noises.has_members(one.name, lo, hi) for one in members
            ):
                return replace(body, body=of(term))
        case t.Call("+"), [only]:
            return plus(of(only), *(part if node.name == "E" else times(ZERO, part) for part in steady))
        case t.Call("*" | "neg" as name), [only]:
            return times(scaled(known_if_finite(times(*steady)) if name == "*" else t.number(-1)), of(only))
        case t.Call("/", (top, bottom)), [only] if only is top:
            return over(of(top), scaled(bottom))
    return None
