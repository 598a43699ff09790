"""Optima and integrals over all vectors of a given size, where completing the square gives them exactly."""

from collections.abc import Callable
from functools import cache

from flint import fmpq_mat

from verify.language import tree as t
from verify.matrices import explicit, ratios
from verify.matrices.explicit import Matrix
from verify.matrices.numbers import NoValue, Numbers
from verify.matrices.ratios import ONE, ZERO, CannotLower, Scalar

_INCREASING = ("sqrt", "exp", "log")


class Landscape:
    """Functions of the entries of a vector, each of which is a variable."""

    def __init__(self, numbers: Numbers, names: list[str]) -> None:
        self.numbers, self.names = numbers, names
        self.variables = [numbers.numbers[t.Var(name)] for name in names]

    def bordered(self, value: Scalar) -> Matrix:
        """The symmetric M for which the value is (x, 1)' M (x, 1)."""
        terms, last = ratios.coefficients(value, self.variables), len(self.names)
        others = set(self.numbers.moving(value, *self.names)).difference(self.variables)
        if terms is None or others or any(sum(powers) > 2 for powers in terms):
            raise CannotLower("over vectors, only a quadratic can be optimised, and only a Gaussian integrated")
        form = explicit.filled(last + 1, last + 1, lambda *_: ZERO)
        for powers, coefficient in terms.items():
            i, j, *_ = [*(place for place, power in enumerate(powers) for _ in range(power)), last, last]
            form[i][j] = form[j][i] = coefficient if i == j else coefficient / 2
        return form

    def least(self, form: Matrix) -> tuple[Scalar | None, bool]:
        """The least value, None if there is no lower bound; and whether just one point has it."""
        unique = True
        while len(form) > 1:
            (pivot, *rest), *rows = form
            sign = self.numbers.sign(pivot)
            if sign < 0 or (not sign and any(map(self.numbers.sign, rest))):
                return None, False
            unique &= sign > 0
            form = [[a - row[0] * b / pivot if sign else a for a, b in zip(row[1:], rest, strict=True)] for row in rows]
        return form[0][0], unique

    @staticmethod
    def _centre(form: Matrix) -> tuple[Scalar, Matrix, Matrix]:
        """The determinant and inverse of the quadratic part, and the stationary point."""
        determinant, inverse = explicit.inverse([row[:-1] for row in form[:-1]])
        return determinant, inverse, explicit.times(inverse, explicit.column(-row[-1] for row in form[:-1]))

    def about_centre(self, value: Scalar) -> tuple[Scalar, Matrix, Scalar]:
        """a, q and c, where the value is a q + c for a definite quadratic q with least value 0 and first entry 1."""
        form = self.bordered(value)
        if factor := form[0][0]:
            least, unique = self.least(form := explicit.scaled(form, ONE / factor))
            is_whole = all(ratios.denominator(entry) == ONE for entry in explicit.entries(form))
            if unique and (is_whole or self.numbers.sign(factor)):  # where the factor is 0, there may be no centre
                form[-1][-1] -= least
                return factor, form, factor * least
        raise CannotLower("a quadratic form is not definite")

    def _outer_function(self, value: Scalar) -> tuple[str, Scalar, Scalar, Scalar] | None:
        """f, u, a and c, if the value is a f(u) + c for an increasing f."""
        moving = self.numbers.moving(value, *self.names)
        if len(moving) != 1 or (call := self.numbers.calls.get(moving[0])) is None or call[0] not in _INCREASING:
            return None
        terms = ratios.coefficients(value, moving)
        if terms is None or not terms.keys() <= {(0,), (1,)}:
            return None
        return call[0], call[1][0], terms[1,], terms.get((0,), ZERO)

    def optimiser(self, value: Scalar, sign: int) -> Matrix:
        """Where sign*value is least."""
        if outer := self._outer_function(value):
            return self.optimiser(outer[1], sign * self.numbers.sign(outer[2]))
        form = self.bordered(value * sign)
        if not self.least(form)[1]:
            raise NoValue
        return self._centre(form)[2]

    def optimum(self, value: Scalar, sign: int) -> Scalar:
        """The infimum if the sign is 1, and the supremum if it is -1."""
        if outer := self._outer_function(value):
            name, inner, factor, constant = outer
            best = self.optimum(inner, sign * self.numbers.sign(factor))
            if unbounded := self.numbers.infinite_sign(best):
                return constant if name == "exp" and unbounded < 0 else self.numbers.infinity(-sign)
            return factor * self.numbers.call(name, best) + constant
        if self.numbers.moving(below := ratios.denominator(value), *self.names):
            return self._least_quotient(value * below * sign, below) * sign
        least = self.least(self.bordered(value * sign))[0]
        return self.numbers.infinity(-sign) if least is None else least * sign

    def is_definite_form(self, value: Scalar) -> bool:
        """Whether it is a quadratic that vanishes at one point at most."""
        forms = (self.least(self.bordered(value * sign)) for sign in (1, -1))
        return any(unique and self.numbers.sign(least) >= 0 for least, unique in forms)

    def _least_quotient(self, top: Scalar, bottom: Scalar) -> Scalar:
        """Rayleigh's quotient, whose least value is the least eigenvalue of the pencil."""
        forms = [self.bordered(top), self.bordered(bottom)]
        above, below = ([row[:-1] for row in form[:-1]] for form in forms)
        plain = all(explicit.is_rational(form) and not any(form[-1]) for form in forms)
        if not (plain and explicit.is_definite(below, strict=True)):
            raise CannotLower("a quotient over vectors is not one of quadratic forms")
        polynomial = (fmpq_mat(below).inv() * fmpq_mat(above)).charpoly()
        if polynomial.degree() == 2:
            product, total = polynomial[0], -polynomial[1]
            return (total - self.numbers.call("sqrt", total**2 - 4 * product, defined=True)) / 2
        roots = polynomial.roots()
        least = min((root for root, _ in roots), default=ZERO)
        if not roots or not explicit.is_definite(explicit.plus(above, explicit.scaled(below, -least)), strict=False):
            raise CannotLower("an eigenvalue is irrational")
        return least

    def integral(self, value: Scalar) -> Scalar:
        """Of a sum of polynomials times exponentials of quadratics."""
        numbers, count = self.numbers, len(self.names)
        waves = [atom for atom in numbers.moving(value, *self.names) if atom not in self.variables]
        terms = ratios.coefficients(value, self.variables + waves)
        if terms is None or any(numbers.calls.get(atom, ("",))[0] != "exp" for atom in waves):
            raise CannotLower("over vectors, only a polynomial times a Gaussian can be integrated")
        total = ZERO
        for powers, factor in terms.items() if value else ():
            exponent = sum((numbers.calls[a][1][0] * k for a, k in zip(waves, powers[count:], strict=True)), ZERO)
            least, unique = self.least(form := self.bordered(-exponent))
            if least is None or not unique:
                if len(terms) > 1 or any(powers[:count]) or not numbers.sign(factor):
                    raise CannotLower("an integral over vectors may diverge")
                return numbers.infinity(numbers.sign(factor))
            determinant, inverse, centre = self._centre(form)
            mass = numbers.call("sqrt", numbers.atom(t.Const("pi")) ** count / determinant, defined=True)
            moment = normal_moments(centre, explicit.scaled(inverse, ONE / 2))(powers[:count])
            total += factor * mass * numbers.call("exp", -least) * moment
        return total


def normal_moments(mean: Matrix, covariance: Matrix) -> Callable[[tuple[int, ...]], Scalar]:
    """The mean of a product of powers of a normal vector's entries, by Stein's identity."""

    def lowered(powers: tuple[int, ...], place: int) -> tuple[int, ...]:
        return (*powers[:place], powers[place] - 1, *powers[place + 1 :])

    @cache
    def moment(powers: tuple[int, ...]) -> Scalar:
        if not any(powers):
            return ONE
        ratios.charge(4 * len(powers))
        rest = lowered(powers, first := next(place for place, power in enumerate(powers) if power))
        pairs = ((other, power * covariance[first][other]) for other, power in enumerate(rest) if power)
        total = sum((weight * moment(lowered(rest, other)) for other, weight in pairs if weight), ZERO)
        return total + mean[first][0] * moment(rest) if mean[first][0] else total

    return moment
