"""The random symbols of a statement at one exact point: their joint law, given what has been observed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from typing import TypeVar

from flint import fmpq

from verify.language import tree as t
from verify.language.random_shapes import is_vector_law
from verify.language.random_sorts import behind, is_bare, is_inequality
from verify.language.shapes import Shapes, declared_shapes
from verify.matrices import explicit
from verify.matrices.explicit import Matrix
from verify.matrices.lowering import Lowering, Values
from verify.matrices.numbers import NoValue, Numbers
from verify.matrices.ratios import ONE, ZERO, CannotLower, Scalar
from verify.multivariate.factors import Gaussian, Multinomial
from verify.multivariate.joint import Impossible, Joint, NotExact, NullCondition
from verify.multivariate.probes import Probes, counts
from verify.probability.integration import conjuncts
from verify.probability.model import RANDOM_PARTS, Model, conditioned

T = TypeVar("T")
Observation = tuple[t.Node, Matrix]  # a random expression and its value


class Observing(Lowering):
    """`weakened` lists what was worked out only in part, so that just a failure is sure: `a ~ b` and `Independent`
    become a few of their consequences, and a mean or a density may get a value though it has none.
    """

    def __init__(self, values: Values, numbers: Numbers, model: Model) -> None:
        super().__init__(values, numbers)
        self.model, self.point = model, values  # the values before any variable is bound
        self.weakened: list[t.Node] = []
        self.generic_levels: dict[str, Matrix] = {}  # a failure is sure only once these symbols have these values
        self.possible: set[t.Node] = set()  # subjects whose conditions were met with a positive density
        # The sides of each set of observations that has been made, with the values that the symbols had there.
        self.levels: dict[tuple[object, ...], tuple[Observing, list[tuple[t.Node, t.Node]]]] = {}
        self._kernels: dict[t.Node, None] = {}
        self._is_pinned = False  # by an outer observation with a density, which may fix the level of a bare condition

    def is_plain(self, node: t.Node) -> bool:
        return super().is_plain(node) and not t.contains(node, *RANDOM_PARTS)

    def _shapes_in(self, node: t.Node) -> Shapes:
        """A random symbol has no value outside a mean."""
        return {**declared_shapes(self.model.variables), **super()._shapes_in(node)}

    def is_counts(self, node: t.Node) -> bool:
        law = self.model.law(node.name) if isinstance(node, t.Var) and node.name in self.model.variables else None
        return isinstance(law, t.Law) and law.name in ("Multinomial", "DirichletMultinomial")

    def is_discrete(self, name: str) -> bool:
        return self.is_counts(t.Var(name)) if is_vector_law(self.model.law(name)) else self.model.is_discrete(name)

    def has_masses(self, part: t.Node) -> bool:
        return all(map(self.is_discrete, self.model.random_in(part)))

    def law_names(self, subject: t.Node) -> set[str]:
        return {getattr(self.model.law(name), "name", "") for name in self.model.random_in(conditioned(subject)[0])}

    def symbols_behind(self, node: t.Node) -> set[str]:
        """Those that it names, and those that their laws do."""
        return behind(t.free_names(node), self.model.variables)

    def probes(self, node: t.Node) -> Probes:
        """Seeded by all that the node's meaning depends on, so that it cannot single them out."""
        names = sorted(self.symbols_behind(node))
        laws = [str(self.model.law(name)) for name in names if name in self.model.variables]
        entries = (entry for name in names if name in self.values for entry in explicit.entries(self.values[name]))
        return Probes(f"{node} {laws} {[str(entry) for entry in entries if type(entry) is fmpq]}")

    def points(self, name: str, probes: Probes) -> list[Matrix]:
        law, size = self.model.law(name), self._rows(name)
        if self.is_counts(t.Var(name)) and isinstance(law, t.Law):
            return counts(size, self.whole(law.args[0]))
        return probes.points_for(law, size)

    def observations(self, conditions: Sequence[t.Node]) -> list[Observation]:
        found, links = [], []
        for part in conjuncts(*conditions):
            if is_bare(part):
                found.append((part, self.finite(part)))
                links += [(part, part)] if self._is_pinned else []
                continue
            if not (isinstance(part, t.Compare) and part.ops == ("==",)):
                raise CannotLower("beside random vectors, a condition must be an observation")
            left, right = part.sides if self.model.random_in(part.sides[0]) else part.sides[::-1]
            if self.model.random_in(right):
                left, right = t.Call("+", (left, t.Call("neg", (right,)))), t.number(0)
            found.append((left, self.finite(right)))
            links.append((left, right))
        if links:
            self.levels[id(self.values), id(self.model), *links] = self, links
        return found

    def observed(self, parts: Sequence[t.Node], seen: Sequence[Observation], work: Callable[..., T]) -> T:
        """`work` gets the joint law after the observations, and the values of the parts. Raises Impossible."""
        seen = [one for observation in seen for one in member_by_member(*observation)]
        names, numeric = self.model.behind(*parts, *(part for part, _ in seen)), set[str]()
        known = {part.name: value for part, value in seen if isinstance(part, t.Var)}
        rest = [(part, value) for part, value in seen if not isinstance(part, t.Var)]
        if len(known) + len(rest) < len(seen) or not known.keys() <= self.model.variables.keys():
            raise CannotLower("an observation has no density")
        self.numbers.presume_finite(entry for _, value in seen for entry in explicit.entries(value))
        known = {name: self.shaped_like(t.Var(name), value) for name, value in known.items()}
        inside = copy(self)
        inside._is_pinned |= not all(self.has_masses(part) for part, _ in seen)
        while True:
            try:
                with self.numbers.guarded() as guards:
                    joint = Joint(inside, self.model, names, known, numeric)
                    gaps = [(joint.at.finite(part), value) for part, value in rest]
                    joint.observe([a - b for own, value in gaps for a, b in _pairs(own, value)])
                    start, values = len(guards), list(map(joint.at.finite, parts))
                    # After an observation, an outcome may have no chance.
                    at_each = [] if seen else [one for own in guards[start:] for one in joint.at_each_outcome(own)]
                    guards += at_each
                    found = work(joint, *values)
            except NotExact as error:
                numeric.add(error.symbol)
                continue
            for guard in guards:
                movers = [factor for factor in joint.factors if factor.moves(guard[0])]
                if any(isinstance(factor, Gaussian | Multinomial) for factor in movers):
                    raise CannotLower("a random expression may be undefined")
                self.numbers.guards += [] if movers else [guard]
                if movers and not joint.never_fails(*guard):
                    joint.is_sure = False
            if not joint.is_sure:
                self.weakened.append(t.Items(tuple(parts)))
            return found

    def shaped_like(self, part: t.Node, value: Matrix) -> Matrix:
        """A plain 0 as the value of a symbol stands for the zero of its shape."""
        if value != [[ZERO]] or not isinstance(part, t.Var):
            return value
        rows, is_square = self._rows(part.name), self.law_names(part) <= {"Wishart", "InverseWishart"}
        return explicit.filled(rows, rows if is_square else 1, lambda *_: ZERO)

    def _rows(self, name: str) -> int:
        domain, law = self.model.variables[name].matrix, self.model.law(name)
        if domain:
            return self.size(domain.sizes[0])
        is_written = is_vector_law(law)  # as an argument, so that it has no parents
        return max(len(self.matrix(part)) for part in t.children(law)) if is_written else 1

    def given(self, parts: Sequence[t.Node], conditions: Sequence[t.Node], work: Callable[..., T]) -> T:
        try:
            return self.observed(parts, self.observations(conditions), work)
        except Impossible:
            raise NullCondition from None

    def may_leave_out(self, statement: t.Node, is_derived: bool = False) -> bool:
        """Unless each condition is shown to have a positive density here, the statement may say nothing of the point.

        A value for the statement does not show it: the work may have stopped short of a condition, or moved it.
        If it `is_derived`, inequalities are passed over, since the rules take only those with a positive chance.
        """
        for part in self._reached(statement):
            conditions = (
                part.conditions if isinstance(part, t.Functional | t.Given) and part not in self.possible else ()
            )
            conditions = tuple(one for one in conditions if not (is_bare(one) or (is_derived and is_inequality(one))))
            if conditions and t.free_names(t.Items(conditions)) <= {*self.values, *self.model.variables}:
                try:
                    self.observed((), self.observations(conditions), lambda _: None)
                except (Impossible, CannotLower, NoValue):
                    return True
        return False

    def _reached(self, node: t.Node) -> Iterator[t.Node]:
        """Its parts, less the branches that are known to be unused."""
        yield node
        parts = list(t.children(node))
        if isinstance(node, t.Piecewise) and t.free_names(t.Items(node.conditions)) <= self.values.keys():
            with suppress(CannotLower, NoValue):
                parts = [*node.conditions, self._branch(node)]
        for part in parts:
            yield from self._reached(part)

    def is_at_the_point(self, names: Iterable[str]) -> bool:
        """Whether none of these symbols is bound, random at an outcome, or varied by a derivative."""
        return all(self.values.get(name) is self.point.get(name) for name in names)

    def log_evidence(self, seen: Sequence[Observation], with_constants: bool = False) -> Scalar | None:
        def evidence(joint: Joint) -> Scalar:
            if not with_constants:
                return joint.log_evidence
            if any(self.model.has_kernel([name]) for name in names) and len(joint.kernels) < len(kernels):
                raise CannotLower("a kernel may or may not be proper")
            joint.is_sure &= not joint.kernels
            self._kernels.update(dict.fromkeys(joint.kernels))
            # An improper law is known only up to a constant, so each gets one that no formula will have.
            constants = (ONE / (7 + 4 * list(self._kernels).index(kernel)) for kernel in joint.kernels)
            return sum(constants, joint.log_evidence)

        names = self.model.behind(*(part for part, _ in seen))
        kernels = [name for name in names if self.model.has_kernel([name]) or self.law_names(t.Var(name)) == {"Flat"}]
        try:
            return self.observed((), seen, evidence)
        except Impossible:
            return None


def member_by_member(part: t.Node, value: Matrix) -> list[Observation]:
    if isinstance(part, t.Items) and len(part.args) == len(value):
        return [(member, [row]) for member, row in zip(part.args, value, strict=True)]
    return [(part, value)]


def _pairs(own: Matrix, value: Matrix) -> list[tuple[Scalar, Scalar]]:
    entries = explicit.entries(own)
    return list(zip(entries, explicit.entries(value) * (len(entries) if value == [[ZERO]] else 1), strict=True))
