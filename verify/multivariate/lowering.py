"""Means, densities and statements about laws, beside matrices whose entries are known."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from flint import fmpq

from verify.language import tree as t
from verify.language.random_sorts import is_bare
from verify.language.unroll import connected
from verify.matrices import explicit
from verify.matrices.explicit import Matrix
from verify.matrices.lowering import NO_TRUTH, Values
from verify.matrices.numbers import ANY_FAILURE, NoValue
from verify.matrices.ratios import ONE, ZERO, CannotLower, Scalar, atom_numbered, atoms_in
from verify.multivariate.comparisons import independent, same_law
from verify.multivariate.continuity import is_continuous
from verify.multivariate.densities import is_everywhere, log_formula, log_pdf
from verify.multivariate.factors import Diverges, Factor
from verify.multivariate.joint import Joint
from verify.multivariate.observing import Observing
from verify.multivariate.probes import one_at_a_time
from verify.probability import definitions
from verify.probability.model import RANDOM_PARTS, conditioned, fixed

_ACCUMULATIONS = (t.Sum, t.Product, t.Integral, t.Limit)  # none changes its value if a gap in its body is filled


class RandomLowering(Observing):
    def statement(self, node: t.Node) -> t.Node:
        if not isinstance(node, t.Distributed | t.Independent):
            return super().statement(node)
        conditions = conditioned(node.body)[1] if isinstance(node, t.Distributed) else ()
        given = self.model.random_in(*filter(is_bare, conditions))  # the statement is claimed for each of their values
        also = conditioned(node.law)[1] if isinstance(node, t.Distributed) else ()
        if not self.model.random_in(*filter(is_bare, also)) <= given:
            raise CannotLower("the law on the right is given something that the other is not")
        if not (given and isinstance(node, t.Distributed)):
            try:
                return self._consequences(node, {})
            except NoValue:
                return NO_TRUTH
        # No observation tells whether a value is possible for a symbol that is given only inside an expression.
        unseen = given.intersection(t.free_names(node.law)) - set(map(str, conditions))
        found, reasons, probes = [], [], self.probes(node)
        for values in one_at_a_time({name: self.points(name, probes) for name in sorted(given)}):
            try:
                if unseen and self.log_evidence([(t.Var(name), value) for name, value in values.items()]) is None:
                    raise CannotLower("a condition has density 0")
                found.append(self._consequences(node, values))
            except NoValue:
                reasons.append("a law is undefined at one value of a condition, which may have no chance")
            except CannotLower as error:
                reasons.append(str(error))
        if not found:
            raise CannotLower(reasons[0])
        if not all(map(self.is_discrete, given)):  # a generic value speaks for those around it, if it is in the support
            self.numbers.doubted.add("undefined")
        return connected(found, either=False)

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
            self.numbers.doubted |= {"undefined"} if is_smooth else ANY_FAILURE
        return value

    def _consequences(self, node: t.Node, values: Values) -> t.Node:
        """Of `a ~ b` or `Independent`, with these values for the symbols that it is given."""
        own, node = self.having(values)._with_symbols(node)
        assert isinstance(node, t.Distributed | t.Independent)
        self.weakened.append(node)
        with self.numbers.guarded() as guards:
            pairs = same_law(own, node) if isinstance(node, t.Distributed) else independent(own, node)
        if isinstance(node, t.Distributed) and self.is_at_the_point(self.symbols_behind(node.body)):
            self.possible.add(node.body)  # beside generic values of other symbols, and so alone too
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
        """With a symbol for each law that stands as an argument. Its parents keep their present values."""
        now = self.model.random_in(*(part for part in t.children(node) if isinstance(part, t.LAW_NODES)))
        own, copies = self.having({f"{name}#": self.values[name] for name in now}), {n: t.Var(f"{n}#") for n in now}
        node = t.map_children(node, lambda part: fixed(part, copies) if isinstance(part, t.LAW_NODES) else part)
        node, own.model = definitions.with_variables(node, self.model, {*self.values, *t.free_names(node)})
        return own, node

    def matrix(self, node: t.Node) -> Matrix:
        match node:
            case t.Items(()):
                raise CannotLower("a family has no members")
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
                return self.given([first], node.conditions, lambda joint, value: self._means(joint, value))
            case "Var" | "Cov":
                return self.given([first, node.args[-1]], node.conditions, self._covariance)
            case "Corr":
                return self.matrix(definitions.correlation(node))
            case "P" if isinstance(first, t.Compare) and first.ops in (("<",), ("<=",), (">",), (">=",)):
                sides = first.sides if "<" in first.ops[0] else first.sides[::-1]
                return self.given(sides, node.conditions, partial(self._chance_of_less, strict="=" not in first.ops[0]))
            case "P" if isinstance(first, t.Compare) and first.ops == ("==",) and self._fixes_counts(*first.sides):
                return self.matrix(definitions.pdf(t.Given(first.sides[0], node.conditions), first.sides[1]))
            case "cdf":  # the point keeps its present value, even if it is random
                return self.given([body], given, partial(self._chance_of_less, right=self.finite(node.args[1])))
            case "Entropy" | "KL":
                return self.given([body], given, lambda joint, value: self._information(joint, value, node.args))
            case "MutualInformation" if not t.contains(node, t.Given):
                both = (t.Functional("Entropy", (part,)) for part in (*node.args, t.Items(node.args)))
                one, other, together = (self.finite(part)[0][0] for part in both)
                self.numbers.presume_finite((one, other, together))
                return [[one + other - together]]
        raise CannotLower(f"'{node.name}' of this cannot be worked out beside random vectors")

    def _fixes_counts(self, left: t.Node, right: t.Node) -> bool:
        return self.is_counts(left) and not self.model.random_in(right)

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
        subject, level = density.args
        return log_pdf(own, subject, level, self.finite(level))

    def _information(self, joint: Joint, value: Matrix, subjects: Sequence[t.Node]) -> Matrix:
        """An entropy, or with a second subject a divergence."""
        kinds = {frozenset(self.law_names(subject) - {"InverseWishart"} or {"Wishart"}) for subject in subjects}
        is_plain = len(subjects) == 1 or all(is_everywhere(self, subject) for subject in subjects)
        if not is_plain and (len(kinds) > 1 or not self._lies_within(*subjects)):
            raise CannotLower("two laws may have different supports")
        own, *other = (log_formula(self, subject, value) for subject in subjects)
        if own is None or None in other:
            raise CannotLower("two laws may have different supports")
        return [[self._mean(joint, own - other[0] if other else -own)]]

    def _lies_within(self, *subjects: t.Node) -> bool:
        """Whether the support of the first is known to lie in that of the second."""

        def own_factor(joint: Joint, value: Matrix) -> Factor | None:
            return next((factor for factor in joint.factors if factor.value == value), None)

        first, second = (self.given([body], given, own_factor) for body, given in map(conditioned, subjects))
        return first is not None and second is not None and first.lies_within(second)
