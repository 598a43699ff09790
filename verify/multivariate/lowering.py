"""Means, densities and statements about laws, beside matrices whose entries are known."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import TypeVar

from flint import fmpq

from verify.language import tree as t
from verify.language.random_shapes import is_vector_law
from verify.language.random_sorts import behind, is_bare
from verify.language.unroll import connected
from verify.matrices import explicit
from verify.matrices.explicit import Matrix
from verify.matrices.lowering import NO_TRUTH, Lowering, Values
from verify.matrices.numbers import Guard, NoValue, Numbers
from verify.matrices.ratios import ONE, ZERO, CannotLower, Scalar, atom_numbered, atoms_in
from verify.multivariate.continuity import integrates_steadily, is_continuous
from verify.multivariate.factors import Diverges, Factor, Gaussian, Multinomial, OnTheLine
from verify.multivariate.joint import Impossible, Joint, NotExact
from verify.multivariate.probes import counts, mixtures, one_at_a_time, points_for
from verify.probability import definitions
from verify.probability.integration import conjuncts
from verify.probability.model import RANDOM_PARTS, Model, conditioned

T = TypeVar("T")
Observation = tuple[t.Node, Matrix]  # a random expression and its value

_ORDERS = (1, 2, 3, 4)  # of the moments that are compared; only two where they are dear
_ANY_FAILURE = {"undefined", "values"}
_EVERYWHERE = {"Normal", "MultivariateNormal", "MultivariateT"}
_ONE_SUPPORT = _EVERYWHERE | {"Wishart", "InverseWishart", "Dirichlet", "Gamma", "InverseGamma", "Exponential", "Beta"}
_WITH_NO_GAPS = ("sqrt", "Abs", "Min", "Max", "sin", "cos", "atan", "tanh", "erf", "erfc")
_ACCUMULATIONS = (t.Sum, t.Product, t.Integral, t.Limit)  # none changes its value if a gap in its body is filled


class RandomLowering(Lowering):
    """`weakened` lists what was worked out only in part, so that just a failure is sure: `a ~ b` and `Independent`
    become a few of their consequences, and a mean or a density may get a value though it has none.
    """

    def __init__(self, values: Values, numbers: Numbers, model: Model) -> None:
        super().__init__(values, numbers)
        self.model = model
        self.weakened: list[t.Node] = []
        self._gaps: list[Guard] = []  # that may fail with positive probability, and that no value keeps
        self._kernels: dict[t.Node, None] = {}

    def is_plain(self, node: t.Node) -> bool:
        return super().is_plain(node) and not t.contains(node, *RANDOM_PARTS)

    def statement(self, node: t.Node) -> t.Node:
        if not isinstance(node, t.Distributed | t.Independent):
            return super().statement(node)
        conditions = conditioned(node.body)[1] if isinstance(node, t.Distributed) else ()
        given = self.model.random_in(*filter(is_bare, conditions))  # the statement is claimed for each of their values
        also = conditioned(node.law)[1] if isinstance(node, t.Distributed) else ()
        if not self.model.random_in(*filter(is_bare, also)) <= given:
            raise CannotLower("the law on the right is given something that the other is not")
        if not all(map(self._is_discrete, given)):
            # A value that is tried has no chance, and speaks for those around it only by continuity.
            self.numbers.doubted |= {"undefined"} if self._is_continuous_in(given, node) else _ANY_FAILURE
        if not (given and isinstance(node, t.Distributed)):
            try:
                return self._consequences(node, {})
            except NoValue:
                return NO_TRUTH
        # No observation tells whether a value is possible for a symbol that is given only inside an expression.
        unseen = given.intersection(t.free_names(node.law)) - set(map(str, conditions))
        found, reasons, gaps = [], [], len(self._gaps)
        for values in one_at_a_time({name: self._points(name) for name in sorted(given)}):
            try:
                if unseen and self._log_evidence([(t.Var(name), value) for name, value in values.items()]) is None:
                    raise CannotLower("a condition has density 0")
                found.append(self._consequences(node, values))
            except NoValue:
                reasons.append("a law is undefined at one value of a condition, which may have no chance")
            except CannotLower as error:
                reasons.append(str(error))
        if not found:
            raise CannotLower(reasons[0])
        if len(self._gaps) > gaps and not all(map(self._is_discrete, given)):
            self.numbers.doubted |= _ANY_FAILURE  # c/(c + K) is 0 at c = 0, but near there it is 1 if K is 0
        return connected(found, either=False)

    def _is_continuous_in(self, names: Iterable[str], *nodes: t.Node) -> bool:
        """Whether these trees and the laws behind them are, in those of the symbols that are not discrete."""
        smooth = {name for name in names if not self._is_discrete(name)}
        named = behind(t.free_names(t.Items(nodes)), self.model.variables) & self.model.variables.keys()
        return all(is_continuous(part, smooth) for part in (*nodes, *map(self.model.law, named)))

    def truth_of(self, condition: t.Node) -> bool:
        before = len(self.weakened)
        if (holds := super().truth_of(condition)) and len(self.weakened) > before:
            raise CannotLower("a condition of Piecewise is not known to hold")
        return holds

    def entry_by_entry(self, node: t.Binder) -> Matrix:
        before = len(self.weakened)
        value = super().entry_by_entry(node)
        if len(self.weakened) > before and not isinstance(node, _ACCUMULATIONS):
            # An optimum skips an isolated point with no value, and here that point may have been given one.
            lowered = self.numbers.tree(value[0][0])
            is_smooth = isinstance(lowered, t.Binder) and is_continuous(lowered.body, set(lowered.variables))
            self.numbers.doubted |= {"undefined"} if is_smooth else _ANY_FAILURE
        return value

    def _consequences(self, node: t.Node, values: Values) -> t.Node:
        """Of `a ~ b` or `Independent`, with these values for the symbols that it is given."""
        own, node = self.having(values)._with_symbols(node)
        self.weakened.append(node)
        with self.numbers.guarded() as guards:
            pairs = own._same_law(node) if isinstance(node, t.Distributed) else own._independent(node)
        return connected([self.relation(a, "==", b, guards) for a, b in pairs], either=False)

    def entry_links(self, left: t.Node, op: str, right: t.Node) -> tuple[list[tuple[Scalar, str, Scalar]], bool]:
        """A plain side that has no value settles a relation, even if the random one cannot be worked out."""
        plain = [side for side in (left, right) if not t.contains(side, *RANDOM_PARTS)]
        try:
            return super().entry_links(left, op, right)
        except CannotLower:
            if len(plain) == 1:
                self.matrix(*plain)
            raise

    def _with_symbols(self, node: t.Node) -> tuple[RandomLowering, t.Node]:
        """With a symbol for each law that stands as an argument. Random symbols in it keep their present values."""
        now = self.model.random_in(*(part for part in t.children(node) if isinstance(part, t.LAW_NODES)))
        own, copies = self.having({f"{name}#": self.values[name] for name in now}), {n: t.Var(f"{n}#") for n in now}
        node = t.map_children(node, lambda part: t.substitute(part, copies) if isinstance(part, t.LAW_NODES) else part)
        node, own.model = definitions.with_variables(node, self.model, {*self.values, *t.free_names(node)})
        return own, node

    def matrix(self, node: t.Node) -> Matrix:
        match node:
            case t.Items(members):
                return [row for member in members for row in self.matrix(member)]
            case t.Call("log", (t.Functional("pdf") as density,)):
                if (found := self._log_of(density)) is None:
                    raise NoValue
                return [[found]]
            case t.Functional("pdf"):
                return [[ZERO if (found := self._log_of(node)) is None else self.numbers.call("exp", found)]]
            case t.Functional():
                own, node = self._with_symbols(node)
                assert isinstance(node, t.Functional)
                return own._functional(node)
        return super().matrix(node)

    def _functional(self, node: t.Functional) -> Matrix:
        first, (body, given) = node.args[0], conditioned(node.args[0])
        match node.name:
            case "E":
                return self._given([first], node.conditions, lambda joint, value: self._means(joint, value))
            case "Var" | "Cov":
                return self._given([first, node.args[-1]], node.conditions, self._covariance)
            case "Corr":
                return self.matrix(definitions.correlation(node))
            case "P" if isinstance(first, t.Compare) and first.ops in (("<",), ("<=",), (">",), (">=",)):
                sides = first.sides if "<" in first.ops[0] else first.sides[::-1]
                return self._given(
                    sides, node.conditions, partial(self._chance_of_less, strict="=" not in first.ops[0])
                )
            case "P" if isinstance(first, t.Compare) and first.ops == ("==",) and self._fixes_counts(*first.sides):
                return self.matrix(definitions.pdf(t.Given(first.sides[0], node.conditions), first.sides[1]))
            case "cdf":  # the point keeps its present value, even if it is random
                return self._given([body], given, partial(self._chance_of_less, right=self.finite(node.args[1])))
            case "Entropy" | "KL":
                return self._given([body], given, lambda joint, value: self._information(joint, value, node.args))
            case "MutualInformation" if not t.contains(node, t.Given):
                both = (t.Functional("Entropy", (part,)) for part in (*node.args, t.Items(node.args)))
                one, other, together = (self.finite(part)[0][0] for part in both)
                self.numbers.presume_finite((one, other, together))
                return [[one + other - together]]
        raise CannotLower(f"'{node.name}' of this cannot be worked out beside random vectors")

    def _fixes_counts(self, left: t.Node, right: t.Node) -> bool:
        return self._is_counts(left) and not self.model.random_in(right)

    def _is_counts(self, node: t.Node) -> bool:
        law = self.model.law(node.name) if isinstance(node, t.Var) and node.name in self.model.variables else None
        return isinstance(law, t.Law) and law.name in ("Multinomial", "DirichletMultinomial")

    def _is_discrete(self, name: str) -> bool:
        return self._is_counts(t.Var(name)) if is_vector_law(self.model.law(name)) else self.model.is_discrete(name)

    def _observations(self, conditions: Sequence[t.Node]) -> list[Observation]:
        found = []
        for part in conjuncts(*conditions):
            if is_bare(part):
                found.append((part, self.finite(part)))
                continue
            if not (isinstance(part, t.Compare) and part.ops == ("==",)):
                raise CannotLower("beside random vectors, a condition must be an observation")
            left, right = part.sides if self.model.random_in(part.sides[0]) else part.sides[::-1]
            if self.model.random_in(right):
                left, right = t.Call("+", (left, t.Call("neg", (right,)))), t.number(0)
            found.append((left, self.finite(right)))
        return found

    def _observed(self, parts: Sequence[t.Node], seen: Sequence[Observation], work: Callable[..., T]) -> T:
        """`work` gets the joint law after the observations, and the values of the parts. Raises Impossible."""
        seen = [one for observation in seen for one in _member_by_member(*observation)]
        names, numeric = self.model.behind(*parts, *(part for part, _ in seen)), set[str]()
        known = {part.name: value for part, value in seen if isinstance(part, t.Var)}
        rest = [(part, value) for part, value in seen if not isinstance(part, t.Var)]
        if len(known) + len(rest) < len(seen) or not known.keys() <= self.model.variables.keys():
            raise CannotLower("an observation has no density")
        self.numbers.presume_finite(entry for _, value in seen for entry in explicit.entries(value))
        known = {name: self._zero(name) if value == [[ZERO]] else value for name, value in known.items()}
        while True:
            try:
                with self.numbers.guarded() as guards:
                    joint = Joint(self, self.model, names, known, numeric)
                    gaps = [(joint.at.finite(part), value) for part, value in rest]
                    joint.observe([a - b for own, value in gaps for a, b in _pairs(own, value)])
                    found = work(joint, *map(joint.at.finite, parts))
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
                    self._gaps += [guard] if self._may_fail(*guard) else []
            if not joint.is_sure:
                self.weakened.append(t.Items(tuple(parts)))
            return found

    def _may_fail(self, value: Scalar, nonzero: bool) -> bool:
        """For a share of the outcomes at this point alone. A root that has no value here has none nearby."""
        if not nonzero:
            return self.numbers.calls.get(atoms_in(value)[0], ("",))[0] not in _WITH_NO_GAPS
        with suppress(CannotLower):
            return self.numbers.may_vanish(value)
        return True

    def _zero(self, name: str) -> Matrix:
        rows, is_square = self._rows(name), self._law_names(t.Var(name)) <= {"Wishart", "InverseWishart"}
        return explicit.filled(rows, rows if is_square else 1, lambda *_: ZERO)

    def _rows(self, name: str) -> int:
        domain, law = self.model.variables[name].matrix, self.model.law(name)
        if domain:
            return self.size(domain.sizes[0])
        is_written = is_vector_law(law)  # as an argument, so that it has no parents
        return max(len(self.matrix(part)) for part in t.children(law)) if is_written else 1

    def _given(self, parts: Sequence[t.Node], conditions: Sequence[t.Node], work: Callable[..., T]) -> T:
        try:
            return self._observed(parts, self._observations(conditions), work)
        except Impossible:
            raise CannotLower("a condition has density 0") from None

    def leaves_out(self, statement: t.Node, if_unsure: bool) -> bool:
        """Whether one of its conditions has density 0 here, so that the statement says nothing of this point."""
        for part in t.walk(statement):
            conditions = part.conditions if isinstance(part, t.Functional | t.Given) else ()
            conditions = tuple(one for one in conditions if not is_bare(one))
            if conditions and t.free_names(t.Items(conditions)) <= {*self.values, *self.model.variables}:
                try:
                    self._observed((), self._observations(conditions), lambda _: None)
                except Impossible:
                    return True
                except (CannotLower, NoValue):
                    if if_unsure:
                        return True
        return False

    def _mean(self, joint: Joint, value: Scalar) -> Scalar:
        joint.note_mean(value)
        self.numbers.presume_finite(one for one in map(atom_numbered, atoms_in(value)) if not joint.moves(one))
        try:
            found = joint.mean(value)
        except Diverges as error:
            return self.numbers.infinity(error.sign)
        if value and not found and joint.has_heavy_tails(value):
            raise CannotLower("a mean may not exist")
        return found

    def _means(self, joint: Joint, value: Matrix) -> Matrix:
        joint.require_mean(explicit.entries(value))
        return [[self._mean(joint, entry) for entry in row] for row in value]

    def _covariance(self, joint: Joint, first: Matrix, second: Matrix) -> Matrix:
        left = self._means(joint, first)
        right = left if first == second else self._means(joint, second)
        if any(map(self.numbers.infinite_sign, explicit.entries(left + right))):
            raise NoValue
        for mean in explicit.entries(left + right):
            self.numbers.require_finite(mean)

        def entry(i: int, j: int) -> Scalar:
            product, centre = self._mean(joint, first[i][0] * second[j][0]), left[i][0] * right[j][0]
            return product if self.numbers.infinite_sign(product) else self.difference(product, centre)

        return explicit.filled(len(first), len(second), entry)

    def _chance_of_less(self, joint: Joint, left: Matrix, right: Matrix, strict: bool = False) -> Matrix:
        gap = self.difference(left[0][0], right[0][0])
        if explicit.shape(left) == (1, 1) and joint.is_normal([gap]):
            centre = joint.normal_mean(gap)
            if not self.numbers.may_vanish(variance := joint.normal_mean(gap * gap) - centre**2):
                root = self.numbers.call("sqrt", 2 * variance, defined=True)
                return [[joint.mean(self.numbers.call("erfc", centre / root, defined=True) / 2)]]
            if not variance and isinstance(centre, fmpq):
                return [[ONE if centre < 0 or (not centre and not strict) else ZERO]]
        raise CannotLower("beside random vectors, only a normal variable's probabilities are worked out")

    def _log_of(self, density: t.Node) -> Scalar | None:
        own, density = self._with_symbols(density)
        assert isinstance(density, t.Functional)
        point = self.finite(density.args[1])
        subject, (body, conditions) = density.args[0], conditioned(density.args[0])
        is_own = density.args[1] == body and (all(map(is_bare, conditions)) or own._has_fixed_support(body))
        if not (is_own or explicit.is_rational(point) or own._is_everywhere(subject)):
            raise CannotLower("a point may lie outside a support")
        if not is_own:
            own._require_continuous_density(subject)
        return own._log_density(subject, point)

    def _has_fixed_support(self, body: t.Node) -> bool:
        """So that observing the symbols that its law names leaves none of its outcomes outside."""
        names = self.model.random_in(body)
        return all(not self.model.parents[name] or self._law_names(t.Var(name)) <= _ONE_SUPPORT for name in names)

    def _require_continuous_density(self, subject: t.Node) -> None:
        """Where a likelihood jumps, its value at the very point does not count."""
        body, conditions = conditioned(subject)
        whole = self.model.random_in(*(member for member in _members(body) if isinstance(member, t.Var)))
        smooth = {name for name in whole if not self._is_discrete(name)}
        seen = [one for part in (body, *(part for part, _ in self._observations(conditions))) for one in _members(part)]
        if not (self._is_continuous_in(whole, body, *conditions) and integrates_steadily(self.model, seen, smooth)):
            raise CannotLower("a density may jump at a point, where its formula does not count")

    def _law_names(self, subject: t.Node) -> set[str]:
        return {getattr(self.model.law(name), "name", "") for name in self.model.random_in(conditioned(subject)[0])}

    def _is_everywhere(self, subject: t.Node) -> bool:
        return self._law_names(subject) <= _EVERYWHERE

    def _log_evidence(self, seen: Sequence[Observation], with_constants: bool = False) -> Scalar | None:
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
        kernels = [name for name in names if self.model.has_kernel([name]) or self._law_names(t.Var(name)) == {"Flat"}]
        try:
            return self._observed((), seen, evidence)
        except Impossible:
            return None

    def _log_density(self, subject: t.Node, point: Matrix) -> Scalar | None:
        body, conditions = conditioned(subject)
        seen = self._observations(conditions)
        if (bottom := self._log_evidence(seen, with_constants=True) if seen else ZERO) is None:
            raise CannotLower("a condition has density 0")
        top = self._log_evidence_at(seen, body, point, with_constants=True)
        return None if top is None else top - bottom

    def _log_evidence_at(
        self, seen: Sequence[Observation], body: t.Node, point: Matrix, with_constants: bool = False
    ) -> Scalar | None:
        """With the body at a point of its density, whose limit there may exist though the likelihood has no value."""
        if not seen and not isinstance(body, t.Items):
            return self._log_evidence([(body, point)], with_constants)
        before, gaps = len(self.numbers.guards), len(self._gaps)
        try:
            found = self._log_evidence([*seen, (body, point)], with_constants)
        except NoValue:
            raise CannotLower("a likelihood has no value at a point, where its formula does not count") from None
        if len(self.numbers.guards) > before:
            self.numbers.doubted.add("undefined")
        if len(self._gaps) > gaps and not all(map(self._is_discrete, self.model.random_in(body))):
            raise CannotLower("a likelihood may have no value at a point, where its formula does not count")
        return found

    def _information(self, joint: Joint, value: Matrix, subjects: Sequence[t.Node]) -> Matrix:
        """An entropy, or with a second subject a divergence."""
        kinds = {frozenset(self._law_names(subject) - {"InverseWishart"} or {"Wishart"}) for subject in subjects}
        is_plain = len(subjects) == 1 or all(map(self._is_everywhere, subjects))
        if not is_plain and (len(kinds) > 1 or not self._lies_within(*subjects)):
            raise CannotLower("two laws may have different supports")
        own, *other = (self._log_density(subject, value) for subject in subjects)
        if own is None or None in other:
            raise CannotLower("two laws may have different supports")
        return [[self._mean(joint, own - other[0] if other else -own)]]

    def _lies_within(self, *subjects: t.Node) -> bool:
        """Whether the support of the first is known to lie in that of the second."""

        def own_factor(joint: Joint, value: Matrix) -> Factor | None:
            return next((factor for factor in joint.factors if factor.value == value), None)

        first, second = (self._given([body], given, own_factor) for body, given in map(conditioned, subjects))
        return first is not None and second is not None and first.lies_within(second)

    def _same_law(self, node: t.Node) -> list[tuple[Scalar, Scalar]]:
        assert isinstance(node, t.Distributed)
        with suppress(CannotLower):
            if pairs := self._same_densities(node.body, node.law):
                return pairs
        ours, theirs = (self._moments(subject) for subject in (node.body, node.law))
        return [pair for own, their in zip(ours, theirs, strict=False) for pair in zip(own, their, strict=True)]

    def _points(self, name: str) -> list[Matrix]:
        law, size = self.model.law(name), self._rows(name)
        if self._is_counts(t.Var(name)) and isinstance(law, t.Law):
            return counts(size, self.whole(law.args[0]))
        return points_for(law, size)

    def _same_densities(self, subject: t.Node, other: t.Node) -> list[tuple[Scalar, Scalar]]:
        """At a few points, the densities stand in one ratio. Empty if there is none at which both are positive."""
        if not isinstance(other, t.Var):
            return []
        self._require_continuous_density(subject)
        (body, conditions), call = conditioned(subject), self.numbers.call
        seen, points = self._observations(conditions), self._points(other.name)
        ours = [self._log_evidence_at(seen, body, point) for point in points]
        logs = [(own, self._log_evidence([(other, point)])) for own, point in zip(ours, points, strict=True)]
        if not (both := [(a, b) for a, b in logs if a is not None and b is not None]):
            return []
        if any((a is None) != (b is None) for a, b in logs):
            return [(ZERO, ONE)]
        self.numbers.presume_finite(one for pair in both for one in pair)
        return [(call("exp", a - both[0][0]), call("exp", b - both[0][1])) for a, b in both[1:]]

    def _moment(self, joint: Joint, value: Scalar) -> Scalar:
        """For a comparison of laws, which need have no moments."""
        try:
            found = joint.mean(value)
        except Diverges:
            raise CannotLower("a moment is infinite") from None
        if self.numbers.may_be_infinite(found):
            self.numbers.doubted.add("undefined")
        return found

    def _moments(self, subject: t.Node) -> list[list[Scalar]]:
        def of_orders(joint: Joint, value: Matrix) -> list[list[Scalar]]:
            entries = explicit.entries(value)
            has_integrals = any(isinstance(one, OnTheLine) and not one.has_few_values for one in joint.factors)
            is_dear = len(entries) > 1 or joint.dimension > 4 or has_integrals
            parts = [
                entries,
                *([mixture**k for mixture in mixtures(entries)] for k in _ORDERS[1 : 2 if is_dear else None]),
            ]
            return [[self._moment(joint, entry) for entry in part] for part in parts]

        body, conditions = conditioned(subject)
        return self._given([body], conditions, of_orders)

    def _independent(self, node: t.Node) -> list[tuple[Scalar, Scalar]]:
        assert isinstance(node, t.Independent)

        def factorised(joint: Joint, *values: Matrix) -> list[tuple[Scalar, Scalar]]:
            parts = values if len(values) > 1 else [[row] for row in values[0]]
            groups = list(map(explicit.entries, parts))
            flat = [entry for group in groups for entry in group]
            if joint.is_normal(flat) and all(isinstance(factor, Gaussian) for factor in joint.factors):
                self.weakened.remove(node)  # jointly normal parts are independent just if they are uncorrelated
                pairs = [(a, b) for one, other in combinations(groups, 2) for a in one for b in other]
            else:
                ends = [mixtures(group)[0] for group in groups]
                orders = [(1, 1), (2, 1), (1, 2), (2, 2)][: 4 if joint.dimension <= 4 else 3]
                pairs = [(a**j, b**k) for a, b in combinations(ends, 2) for j, k in orders]
            moment = partial(self._moment, joint)
            return [(moment(a * b), moment(a) * moment(b)) for a, b in pairs]

        if not all(map(is_bare, node.args)) or t.contains(node, t.Given):
            raise CannotLower("beside random vectors, only the independence of values is worked out")
        return self._given(node.args, (), factorised)


def _members(part: t.Node) -> Sequence[t.Node]:
    return part.args if isinstance(part, t.Items) else (part,)


def _member_by_member(part: t.Node, value: Matrix) -> list[Observation]:
    if isinstance(part, t.Items) and len(part.args) == len(value):
        return [(member, [row]) for member, row in zip(part.args, value, strict=True)]
    return [(part, value)]


def _pairs(own: Matrix, value: Matrix) -> list[tuple[Scalar, Scalar]]:
    entries = explicit.entries(own)
    return list(zip(entries, explicit.entries(value) * (len(entries) if value == [[ZERO]] else 1), strict=True))
