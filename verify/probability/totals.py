"""That a law exists: its arguments lie in their ranges and, if it is a user's own, it totals 1."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import replace

from verify.language import tree as t
from verify.language.branches import NEVER, any_of, map_branches
from verify.language.domains import Domain
from verify.language.shorthand import negated
from verify.probability.building import ONE, TRUE, ZERO, both, by_cases, formula
from verify.probability.densities import Density
from verify.probability.integration import Joint, conjuncts


class Totals:
    """Follows a lowering through a statement, since a total is claimed only where the statement needs its law."""

    def __init__(self, domains: Mapping[str, Domain], varied: Set[str]) -> None:
        """The domains are the lowering's own, and grow with them. The `varied` symbols may leave theirs."""
        self._domains, self._varied = domains, varied
        self._claims: list[t.Node] = []
        self._is_excusable = False
        self.unused: t.Node = NEVER  # holds only where the part in hand is unused

    def added_to(self, node: t.Node) -> t.Node:
        """No estimate can show that a total is 1, so in a statement that is a further claim and not a condition."""
        totals = both(*self._claims)
        return both(totals, node) if isinstance(node, t.STATEMENTS) and self._claims else by_cases((node, totals))

    @contextmanager
    def excusable(self, is_so: bool = True) -> Iterator[None]:
        """For a part that may have no value without making the claim fail."""
        outer, self._is_excusable = self._is_excusable, self._is_excusable or is_so
        try:
            yield
        finally:
            self._is_excusable = outer

    def alternative(self, node: t.Node, lower: Callable[[t.Node], t.Node]) -> t.Node:
        """With its own totals, since another alternative may hold where they are not 1."""
        outer, self._claims = self._claims, []
        try:
            return self.added_to(lower(node))
        finally:
            self._claims = outer

    def by_branches(self, node: t.Node, lower: Callable[[t.Node], t.Node]) -> t.Node:
        def each(part: t.Node, unused: t.Node) -> t.Node:
            self.unused = unused
            return lower(part)

        outer = self.unused
        try:
            return map_branches(node, each, outer)
        finally:
            self.unused = outer

    def checked(self, joint: Joint) -> tuple[Joint, t.Node]:
        """The joint law with no condition on its arguments, and the condition that they all lie in their ranges."""
        needs: list[t.Node] = []
        densities: dict[str, Density] = {}
        for name, density in joint.densities.items():
            earlier, parts = replace(joint, densities=dict(densities)), list(conjuncts(density.valid))
            inner = [part for part in parts if joint.variables_in(part) and t.contains(part, t.Operator)]
            for part in parts:
                if not joint.variables_in(part):
                    needs.append(part)
                elif part not in inner:
                    needs.append(t.compare(earlier.only(part).total(ONE, event=negated(part)), "==", ZERO))
            if density.total is not None:
                needs.append(self._unclaimed(density.total, earlier, both(*needs)))
            densities[name] = replace(density, valid=both(*inner))
        return replace(joint, densities=densities), joint.ranges.settled(both(*needs))

    def _unclaimed(self, total: t.Node, earlier: Joint, valid: t.Node) -> t.Node:
        """That the total is 1, unless that can be claimed: where the claim needs it, and at the point itself."""
        whole = t.compare(by_cases((total, valid)), "==", ONE)
        if earlier.variables_in(total):
            whole = t.compare(earlier.only(total).total(formula("(x - 1)^2 + 1", x=total)), "==", ONE)
        claim = any_of(self.unused, whole)
        if self._is_excusable or not t.free_names(claim) <= self._domains.keys() - self._varied:
            return whole
        self._claims.append(claim)
        return TRUE
