"""The members that a limit names, of families that lengthen with the sequence's index.

The limit speaks of large indices, but the plain claim about it is judged at the declared ones. So that claim assumes
that those members exist, which is allowed only where the assumption hides nothing.
"""

from collections.abc import Iterator
from contextlib import suppress

from verify.language import tree as t
from verify.language.domains import Space
from verify.language.random_sorts import behind, random_names
from verify.probability.model import parameters_of
from verify.probability.ranges import Ranges
from verify.symbolic import expressions as ex
from verify.symbolic.cases import Region
from verify.symbolic.convergence.noises import Noises
from verify.symbolic.core.derivation import Split, Stuck, Undefined


def lengths_needed(
    limit: t.Node, beside: t.Node, node: t.Tends, space: Space, region: Region
) -> tuple[t.Node, ...] | None:
    """The assumptions, or None if none are safe. What stands `beside` the limit is meant at each declared index."""
    domains, ranges, needs = space.domains, Ranges.over(parameters_of(space)), []
    random = [name for name, domain in domains.items() if domain.law]
    for family, last in dict.fromkeys(_last_members(limit)):
        count = domains[family].count if family in domains else None
        if count is None or node.var not in t.free_names(count):
            continue
        is_plain = t.free_names(last) <= domains.keys() - {node.var} and not random_names(last, random)
        if not (is_plain and ranges.is_defined(last) and _grows(count, node, space, region)):
            return None
        if not ranges.holds(need := t.compare(count, ">=", last)):
            needs.append(need)
    hides = needs and (_is_tied(node, space) or _turns_on(node.var, beside, space))
    return None if hides else tuple(needs)


def _last_members(node: t.Node) -> Iterator[tuple[str, t.Node]]:
    """Each family, with a member's index or the end of the range that it runs over."""
    if isinstance(node, t.Indexed):
        yield node.name, node.index
    runs = isinstance(node, t.Sum | t.Product | t.Extreme | t.All | t.Exists)
    for part in t.children(node):
        for family, last in _last_members(part):
            yield family, node.hi if runs and last == t.Var(node.var) else last  # type: ignore[attr-defined]


def _grows(count: t.Node, node: t.Tends, space: Space, region: Region) -> bool:
    with suppress(Split, Stuck, Undefined):
        noises = Noises(node, space, region)
        return not isinstance(count, t.TwoIndices) and noises.is_plain(count) and noises.limit(count) == ex.oo
    return False


def _is_tied(node: t.Tends, space: Space) -> bool:
    """Whether some admissible values of the other symbols may be so only while the index keeps away from its point."""
    n, own = node.var, space.domains[node.var]
    rises = node.point == t.INFINITY or node.side == "-"
    if (own.hi if rises else own.lo) != node.point:
        return True
    if any(n in t.free_names(t.Items((domain.lo, domain.hi))) for domain in space.domains.values()):
        return True
    levels = (_level_below(part, n) if rises else part for part in space.assumptions)
    return not all(_is_same_at_any_length(part, n, space) for part in levels)


def _level_below(assumption: t.Node, n: str) -> t.Node:
    """The k of `k <= n`, which stays true as n rises. Any other assumption is left whole."""
    match assumption:
        case t.Compare((level, t.Var(name)), ("<" | "<=",)) | t.Compare((t.Var(name), level), (">" | ">=",)):
            return level if name == n else assumption
    return assumption


def _is_same_at_any_length(assumption: t.Node, n: str, space: Space) -> bool:
    names, domains = t.free_names(assumption), space.domains
    laws = t.Items(tuple(law for name in names if (law := domains[name].law)))
    takes_all = t.contains(assumption, t.Family) and not isinstance(assumption, t.Independent)
    return not (n in names or takes_all or n in behind(t.free_names(laws), domains))


def _turns_on(n: str, node: t.Node, space: Space) -> bool:
    return any(name == n or n in space.domains[name].names for name in behind(t.free_names(node), space.domains))
