"""The law of one symbol given its parents. Its entries are atoms, which `mean` integrates out of a value."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from functools import cache

from flint import fmpq

from verify.language import tree as t
from verify.language.rational import rational_value
from verify.laws import LAWS
from verify.matrices import explicit, ratios
from verify.matrices.explicit import Matrix
from verify.matrices.lowering import Lowering
from verify.matrices.numbers import Numbers
from verify.matrices.quadratics import Landscape, normal_moments
from verify.matrices.ratios import ONE, ZERO, CannotLower, Scalar
from verify.probability.building import FALSE, TRUE, by_cases, parsed, times
from verify.probability.densities import density_of, has_thin_tails, parameters
from verify.probability.ranges import Ranges


class Diverges(Exception):
    """The mean is infinite, with this sign."""

    def __init__(self, sign: int) -> None:
        self.sign = sign


class Factor(ABC):
    value: Matrix  # of the symbol, in the atoms
    parameters: list[Scalar]
    is_proper = True
    is_exact = True  # it gives no mean that does not exist; an improper integral may converge only conditionally

    def __init__(self, numbers: Numbers, names: list[str]) -> None:
        self.numbers, self.names = numbers, names
        self.entries = [numbers.atom(t.Var(name)) for name in names]
        self.atoms = [numbers.numbers[t.Var(name)] for name in names]

    def moves(self, *values: Scalar) -> bool:
        return any(self.numbers.moving(value, *self.names) for value in values)

    def is_constant(self, point: Matrix) -> bool:
        """It may be irrational."""
        return not any(t.free_names(self.numbers.tree(entry)) for entry in explicit.entries(point))

    def terms(self, value: Scalar) -> tuple[list[int], dict[tuple[int, ...], Scalar]]:
        """The other atoms that depend on its own, and the value as a polynomial in its own and then those."""
        others = [atom for atom in self.numbers.moving(value, *self.names) if atom not in self.atoms]
        if (terms := ratios.coefficients(value, self.atoms + others)) is None:
            raise CannotLower("a mean is not that of a polynomial")
        return others, terms

    @abstractmethod
    def mean(self, value: Scalar) -> Scalar: ...

    @abstractmethod
    def log_density(self, point: Matrix) -> Scalar | None:
        """None where the density is 0. A point that is not constant is taken to lie in the support."""

    def typical(self) -> list[Scalar]:
        """An outcome of its atoms, at which the arguments of later laws can be tested."""
        return [ONE] * len(self.names)

    def lies_within(self, other: Factor) -> bool:
        """Whether its support is known to lie in the other's."""
        return type(self) is type(other)

    def updated(self, weight: Scalar) -> tuple[Factor, Scalar]:
        """The law in proportion to this one times exp(weight), and the logarithm of the mean of exp(weight)."""
        raise CannotLower("a prior is not conjugate")


class Gaussian(Factor):
    def __init__(self, numbers: Numbers, names: list[str], centre: Matrix, covariance: Matrix) -> None:
        super().__init__(numbers, names)
        self.centre, self.covariance = centre, covariance
        self.value, self.parameters = explicit.column(self.entries), explicit.entries(centre + covariance)
        self._moment = normal_moments(centre, covariance)
        numbers.discrete |= dict.fromkeys(names)  # it may be singular, or become so, and then one value may count

    def mean(self, value: Scalar) -> Scalar:
        """Of polynomials times exponentials of quadratics."""
        waves, terms = self.terms(value)
        if any(self.numbers.calls.get(atom, ("",))[0] != "exp" for atom in waves):
            raise CannotLower("a mean is not that of a polynomial")
        total, count = ZERO, len(self.atoms)
        for powers, coefficient in terms.items():
            law, mass = self, ONE
            if any(powers[count:]):
                pairs = zip(waves, powers[count:], strict=True)
                tilted = self._tilted(sum((self.numbers.calls[atom][1][0] * k for atom, k in pairs), ZERO))
                if tilted is None and len(terms) == 1 and not any(powers[:count]):
                    if sign := self.numbers.sign(coefficient):
                        raise Diverges(sign)
                    continue  # a 0 that is not rational, such as log(1)
                if tilted is None:
                    raise CannotLower("a mean may diverge")
                law, mass = tilted
            total += coefficient * mass * law._moment(powers[:count])
        return total

    def _tilted(self, exponent: Scalar) -> tuple[Gaussian, Scalar] | None:
        """The law in proportion to this one times exp(exponent), and the mean of that, unless it is infinite."""
        form, point = Landscape(self.numbers, self.names).bordered(exponent), [*self.centre, [ONE]]
        *slope, _ = explicit.scaled(image := explicit.times(form, point), 2 * ONE)
        curvature = explicit.times(self.covariance, [row[:-1] for row in form[:-1]])
        stretch = explicit.plus(explicit.identity(len(slope)), explicit.scaled(curvature, -2 * ONE))
        if any(self.numbers.sign(total) <= 0 for total in explicit.minor_sums(stretch)):
            return None
        determinant, inverse = explicit.inverse(stretch)
        shift = explicit.times(covariance := explicit.times(inverse, self.covariance), slope)
        height = explicit.dot(point, image) + explicit.dot(slope, shift) / 2
        mass = self.numbers.call("exp", height) / self.numbers.call("sqrt", determinant, defined=True)
        return Gaussian(self.numbers, self.names, explicit.plus(self.centre, shift), covariance), mass

    def log_density(self, point: Matrix) -> Scalar:
        determinant, inverse = explicit.inverse(self.covariance)
        if self.numbers.may_vanish(determinant):
            raise CannotLower("a normal vector with a singular covariance has no density")
        gap = explicit.minus(point, self.centre)
        return log_of_normal(self.numbers, len(gap), determinant, explicit.dot(gap, explicit.times(inverse, gap)))


def log_of_normal(numbers: Numbers, size: int, determinant: Scalar, square: Scalar) -> Scalar:
    return -(size * numbers.log(2 * numbers.atom(t.Const("pi"))) + numbers.log(determinant) + square) / 2


class Flat(Factor):
    """The improper law with a constant density on all vectors."""

    is_proper = False

    def __init__(self, numbers: Numbers, names: list[str]) -> None:
        super().__init__(numbers, names)
        self.value, self.parameters = explicit.column(self.entries), []

    def mean(self, value: Scalar) -> Scalar:
        raise CannotLower("a law is improper")

    def log_density(self, point: Matrix) -> Scalar:
        return ZERO


class Multinomial(Factor):
    def __init__(self, numbers: Numbers, names: list[str], trials: Scalar, chances: list[Scalar]) -> None:
        super().__init__(numbers, names)
        self.trials, self.chances = trials, chances
        self.value, self.parameters = explicit.column(self.entries), [trials, *chances]
        numbers.discrete |= dict.fromkeys(names, ZERO)

    def lies_within(self, other: Factor) -> bool:
        return isinstance(other, Multinomial) and type(self.trials) is fmpq and self.trials == other.trials

    def mean(self, value: Scalar) -> Scalar:
        others, terms = self.terms(value)
        if others:
            raise CannotLower("a mean is not that of a polynomial")

        @cache
        def moment(powers: tuple[int, ...], spent: int) -> Scalar:
            """E x[i] f(x) is n p[i] E f(x + e[i]), with one trial fewer."""
            if (i := next((place for place, power in enumerate(powers) if power), None)) is None:
                return ONE
            lower = range(powers[i])
            rest = (math.comb(powers[i] - 1, k) * moment((*powers[:i], k, *powers[i + 1 :]), spent + 1) for k in lower)
            return (self.trials - spent) * self.chances[i] * sum(rest, ZERO)

        return sum((coefficient * moment(powers, 0) for powers, coefficient in terms.items()), ZERO)

    def log_density(self, point: Matrix) -> Scalar | None:
        counts, numbers = explicit.entries(point), self.numbers
        if explicit.is_rational(point) and type(self.trials) is fmpq:
            if sum(counts) != self.trials or any(count < 0 or count.q != 1 for count in counts):
                return None
        elif type(self.trials) is not fmpq:
            raise CannotLower("a number of trials is not fixed")
        elif self.is_constant(point):
            raise CannotLower("a count may not be a whole number")
        pairs = [(count, chance) for count, chance in zip(counts, self.chances, strict=True) if count]
        if not all(chance for _, chance in pairs):
            if not explicit.is_rational(point):
                raise CannotLower("a chance is 0")
            return None
        if any(numbers.may_vanish(chance) for _, chance in pairs):
            raise CannotLower("a chance may be 0")
        terms = (count * numbers.log(chance) - numbers.log_gamma(count + 1) for count, chance in pairs)
        return sum(terms, numbers.log_gamma(self.trials + 1))


class OnTheLine(Factor):
    """Any law of a number. Its integrals are left to the numerics."""

    def __init__(self, numbers: Numbers, name: str, law: t.Node, is_kernel: bool) -> None:
        super().__init__(numbers, [name])
        self.law, self.is_proper = law, not is_kernel
        self.density = density_of(law, Ranges({}), normalised=not is_kernel)
        self.value, self.is_exact = [self.entries], self.has_few_values
        self.parameters = [numbers.atom(t.Var(name)) for name in sorted(t.free_names(law))]
        if self.density.discrete:
            least = rational_value(self.density.lo)
            numbers.discrete[name] = None if least is None else ratios.exact(least)

    @property
    def has_few_values(self) -> bool:
        """Finitely many, so that each mean is a finite sum."""
        return self.density.has_few_values

    def lies_within(self, other: Factor) -> bool:
        if not isinstance(other, OnTheLine) or self.density.discrete != other.density.discrete:
            return False
        ends = ((other.density.lo, self.density.lo), (self.density.hi, other.density.hi))
        return all(a == b or Ranges({}).holds(t.compare(a, "<=", b)) for a, b in ends)

    def typical(self) -> list[Scalar]:
        return [ONE if self.density.discrete else ONE / 2]

    def mean(self, value: Scalar) -> Scalar:
        """A kernel is left as it is, with no constant."""
        if self.is_proper and not self.moves(value):
            return value
        terms = (
            ratios.coefficients(value, self.atoms) if self.numbers.moving(value, *self.names) == self.atoms else None
        )
        if terms and max(terms) <= (2,) and (known := self._first_moments()):
            return sum((coefficient * known[power] for (power,), coefficient in terms.items()), ZERO)
        density, (name,) = self.density, self.names
        body = times(density.inside(t.Var(name)), self.numbers.tree(value))
        if (vanishes := density.vanishes_at(t.Var(name), Ranges({}))) != FALSE:  # there the value need not exist
            body = by_cases((t.number(0), vanishes), (body, TRUE))
        return self.numbers.opaque(by_cases((density.accumulated(body, name, density.lo, density.hi), density.valid)))

    def _first_moments(self) -> list[Scalar] | None:
        if not (has_thin_tails(self.law) and (record := LAWS[self.law.name]).variance):
            return None
        texts, plain = (record.mean, record.variance), Lowering({}, self.numbers).number
        mean, variance = (plain(t.substitute(parsed(text), parameters(self.law))) for text in texts)
        return [ONE, mean, variance + mean**2]

    def log_density(self, point: Matrix) -> Scalar | None:
        x, density = self.numbers.tree(point[0][0]), self.density
        inside = t.Truth(True) if t.free_names(x) else density.contains(x, Ranges({}))
        if not isinstance(inside, t.Truth) or (inside == FALSE and not self._is_off_the_ends(x)):
            raise CannotLower("a point may lie at the end of a support")
        if not inside.value:
            return None
        if not t.free_names(x) and any(Ranges({}).settled(tie) != FALSE for tie in density.jumps_at(x)):
            raise CannotLower("a density may jump at a point, where its formula does not count")
        if self._may_vanish_at(x):
            raise CannotLower("a density may be 0 for some outcomes")
        if density.jumps is not None and not t.free_names(x) and t.free_names(self.law):
            self.numbers.doubted.add("undefined")  # for some outcomes, a user's formula may have only a limit here
        value = self.numbers.opaque(by_cases((density.inside(x), density.valid)))
        return self.numbers.log(value) if t.free_names(self.numbers.tree(value)) or self.numbers.sign(value) else None

    def _is_off_the_ends(self, x: t.Node) -> bool:
        """At an end, a density is its limit from inside, though the support is open."""
        return all(tie == FALSE for _, tie in self.density.at_ends(x, Ranges({})))

    def _may_vanish_at(self, x: t.Node) -> bool:
        """For some values of the variables in the point or in the arguments, so that it has no logarithm there."""
        density = self.density
        if t.free_names(x) and t.free_names(t.Items((density.lo, density.hi))):
            return True
        if Ranges({}).holds(density.positive):
            return False
        if not t.free_names(self.law):
            return bool(t.free_names(x))
        if not isinstance(self.law, t.Law) or any(map(self.numbers.is_uneven, self.law.args)):
            return True
        # Analytic arguments that are off the edges of their ranges at one outcome are so at almost all.
        names = t.free_names(self.law)
        outcome = {name: [[self.numbers.typical(self.numbers.atom(t.Var(name)))]] for name in names}
        return not self.numbers.truth(Lowering(outcome, self.numbers).statement(Ranges({}).settled(density.positive)))
