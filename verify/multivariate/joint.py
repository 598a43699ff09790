"""The joint law of some random symbols at an exact point, and what it becomes when observations are made."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from itertools import compress
from math import prod

from flint import fmpq

from verify.language import tree as t
from verify.laws import LAWS, VECTOR_LAWS
from verify.laws.record import words
from verify.matrices import explicit, ratios
from verify.matrices.explicit import Matrix
from verify.matrices.lowering import Lowering
from verify.matrices.numbers import Guard, NoValue
from verify.matrices.ratios import ONE, ZERO, CannotLower, Scalar
from verify.multivariate.factors import Diverges, Factor, Flat, Gaussian, Multinomial, OnTheLine, log_of_normal
from verify.multivariate.gamma_factors import Dirichlet, Wishart
from verify.probability.building import parsed_condition, parsed_list
from verify.probability.model import Model, is_kernel

# The laws of numbers that are Wishart's in one dimension: its df and rate, and whether the value is inverted.
_AS_WISHART = {
    "Gamma": ("2*a, 2*r", False),
    "Exponential": ("2, 2*r", False),
    "ChiSquared": ("n, 1", False),
    "InverseGamma": ("2*a, 2*s", True),
}
_ORDER = (OnTheLine, Wishart, Dirichlet, Multinomial, Flat, Gaussian)  # the last is integrated first


class Impossible(Exception):
    """An observation has density 0."""


class NullCondition(CannotLower):
    def __init__(self) -> None:
        super().__init__("a condition has density 0")


class NotExact(CannotLower):
    """This symbol's integral has no closed form here, so the work must be done again with it left to the numerics."""

    def __init__(self, symbol: str) -> None:
        self.symbol = symbol


class Joint:
    """`known` are the symbols observed whole, and `numeric` those of gamma laws that are left to the numerics."""

    def __init__(
        self, outer: Lowering, model: Model, names: list[str], known: Mapping[str, Matrix], numeric: set[str]
    ) -> None:
        self.numbers, self.model, self._numeric = outer.numbers, model, numeric
        self.at = outer  # with each symbol in the atoms of this outcome
        self.factors: list[Factor] = []
        self.weight = ZERO  # the logarithm of the density of the observations
        self.kernels: list[t.Node] = []  # those that are improper
        self._symbols: dict[str, str] = {}  # for the first atom of each gamma law of a number, its symbol
        self._zeros: list[Scalar] = []  # values that are observed to be 0
        self._rests: dict[Scalar, Scalar] = {}  # of each value, the part for which `require_mean` has not vouched
        self.observed: list[Factor] = []  # the laws of the known symbols, other than normal ones
        self.normal_gaps: list[
            tuple[Matrix, Matrix]
        ] = []  # of each normal observation, from its centre; and its variance
        self.is_sure = True  # whether its laws, and the means that it has given, are known to exist
        for name in names:
            factor, point = self._factor(name, model.law(name)), known.get(name)
            is_late = isinstance(factor, Gaussian) and any(one.moves(*factor.parameters) for one in self._gaussians)
            if point is None or is_late:
                self._keep(factor)
            if point is not None and is_late:
                self._zeros += explicit.entries(explicit.minus(factor.value, point))
            elif point is not None:
                if (density := factor.log_density(point)) is None:
                    raise Impossible
                self.weight += density
                if isinstance(factor, Gaussian):
                    self.normal_gaps.append((explicit.minus(point, factor.centre), factor.covariance))
                else:
                    self.observed.append(factor)
                self.is_sure &= isinstance(factor, Gaussian) or factor.is_constant(point)  # or it may leave the support
            self.at = self.at.having({name: factor.value if point is None else point})
        self._sort()
        self.priors = list(self.factors)  # as they are before `observe`

    @property
    def _gaussians(self) -> list[Factor]:
        return [factor for factor in self.factors if isinstance(factor, Gaussian | Flat)]

    @property
    def dimension(self) -> int:
        return sum(len(factor.atoms) for factor in self.factors)

    def moves(self, value: Scalar) -> bool:
        return any(factor.moves(value) for factor in self.factors)

    def _keep(self, factor: Factor) -> None:
        self.factors.append(factor)
        self.numbers.typical_values |= dict(zip(factor.names, factor.typical(), strict=True))

    def _sort(self) -> None:
        self.factors.sort(key=lambda factor: _ORDER.index(type(factor)))
        for place, factor in enumerate(self.factors):
            for later in self.factors[place + 1 :]:
                if later.moves(*factor.parameters):
                    with self._blaming(later):
                        raise CannotLower("the laws are stacked in an order that cannot be integrated")

    @contextmanager
    def _blaming(self, factor: Factor) -> Iterator[None]:
        try:
            yield
        except CannotLower:
            if symbol := self._symbols.get(factor.names[0]):
                raise NotExact(symbol) from None
            raise

    def _atoms(self, symbol: str, count: int) -> list[str]:
        stem = f"{symbol}#{len(self.numbers.trees)}"  # no name in the language has a #
        return [f"{stem}#{place}" for place in range(count)]

    def _parameters(self, law: t.Law) -> dict[str, Matrix]:
        """Raises NoValue if an argument is out of range."""
        record, numbers = VECTOR_LAWS.get(law.name) or LAWS[law.name], self.numbers
        written = dict(zip(words(law.form), map(self.at.finite, law.args), strict=True))
        numbers.presume_finite(entry for value in written.values() for entry in explicit.entries(value))
        size = max(map(len, written.values()))
        typical = {key: [list(map(numbers.typical, row)) for row in value] for key, value in written.items()}
        tested = Lowering(typical | {"k": [[size * ONE]]} if law.name in VECTOR_LAWS else typical, numbers)
        for condition in map(parsed_condition, record.ranges):
            if (names := t.free_names(condition)) <= tested.values.keys():
                is_fixed = all(typical[key] == written[key] for key in names & written.keys())
                if (holds := numbers.truth(tested.statement(condition))) is False:
                    raise NoValue if is_fixed else CannotLower("an argument of a law may be out of range")
                self.is_sure &= is_fixed and holds is True
        values = map(
            Lowering(written, numbers).matrix, parsed_list(record.forms[law.form]) if record.parameters else ()
        )
        return dict(zip(words(record.parameters), values, strict=True))

    def _factor(self, name: str, law: t.Node) -> Factor:
        if not isinstance(law, t.Law) or law.name == "Truncated":
            return self._kernel(name, law) or self._on_the_line(name, law)
        numbers, values = self.numbers, self._parameters(law)
        size = max(map(len, values.values()), default=0)
        if law.name in _AS_WISHART and name not in self._numeric:
            df, rate = map(Lowering(values, numbers).matrix, parsed_list(_AS_WISHART[law.name][0]))
            return self._gamma(name, df[0][0], rate, _AS_WISHART[law.name][1])
        match law.name:
            case "Normal" | "MultivariateNormal" | "MultivariateT":
                centre, spread = values["m"] * (size // len(values["m"])), values.get("V") or values["v"]
                if law.name == "MultivariateT":
                    self._keep(mixing := self._mixing(name, values["n"][0][0]))
                    spread = explicit.scaled(spread, ONE / mixing.value[0][0])
                return Gaussian(numbers, self._atoms(name, size), centre, spread)
            case "Wishart" | "InverseWishart":
                rate = values["V"] if (inverted := law.name != "Wishart") else explicit.inverse(values["V"])[1]
                return Wishart(numbers, self._atoms(name, size * (size + 1) // 2), values["n"][0][0], rate, inverted)
            case "Dirichlet":
                return Dirichlet(numbers, self._atoms(name, size), explicit.entries(values["a"]))
            case "Multinomial":
                return Multinomial(numbers, self._atoms(name, size), values["n"][0][0], explicit.entries(values["q"]))
            case "DirichletMultinomial":
                self._keep(shares := Dirichlet(numbers, self._atoms(name, size), explicit.entries(values["a"])))
                return Multinomial(numbers, self._atoms(name, size), values["n"][0][0], shares.entries)
            case "Flat":
                self.kernels.append(law)
                return Flat(numbers, self._atoms(name, self.at.size(law.args[0])))
        return self._on_the_line(name, law)

    def _gamma(self, name: str, df: Scalar, rate: Matrix, inverted: bool) -> Factor:
        factor = Wishart(self.numbers, self._atoms(name, 1), df, rate, inverted)
        self._symbols[factor.names[0]] = name
        return factor

    def _mixing(self, name: str, df: Scalar) -> Factor:
        """A t vector is a normal one over the root of such a variable."""
        if name not in self._numeric:
            return self._gamma(name, df, [[df]], inverted=False)
        law = t.Law("Gamma", "shape, rate=", (self.numbers.tree(df / 2),) * 2)
        return OnTheLine(self.numbers, self._atoms(name, 1)[0], law, is_kernel=False)

    def _kernel(self, name: str, law: t.Node) -> Factor | None:
        """A constant on the whole line, or a power on its positive half."""
        if not (isinstance(law, t.OwnLaw) and is_kernel(law)) or self.model.parents[name] or law.hi != t.INFINITY:
            return None
        found: Factor | None = None
        if law.lo == t.MINUS_INFINITY and law.var not in t.free_names(law.body):
            found, constant = Flat(self.numbers, self._atoms(name, 1)), self.at.number(law.body)
        elif law.lo == t.number(0) and name not in self._numeric:
            probe = Wishart(self.numbers, self._atoms(name, 1), ZERO, [[ZERO]], inverted=False)
            with suppress(CannotLower), self.numbers.guarded():
                constant, (power,) = probe.as_powers(self.at.having({law.var: probe.value}).number(law.body))
                inverted = not any(map(_naming_in_precision(name), map(self.model.law, self.model.variables)))
                found = self._gamma(name, (2 * power + 2) * (-1 if inverted else 1), [[ZERO]], inverted)
        if found and self.numbers.sign(constant) > 0:
            self.weight += self.numbers.log(constant)  # as it would count if the symbol were left to the numerics
            self.kernels.append(t.substitute(t.Items((law.body, law.lo)), {law.var: t.Var("#")}))
            return found
        return None

    def _on_the_line(self, name: str, law: t.Node) -> Factor:
        if isinstance(law, t.Law) and law.name != "Truncated":
            lowered = t.map_children(law, self.at.tree)
        elif self.at.is_plain(law):
            lowered, self.is_sure = self.at.with_values(law), False  # its total has not been checked
        else:
            raise CannotLower("a law of your own has matrices in it")
        return OnTheLine(self.numbers, self._atoms(name, 1)[0], lowered, self.model.has_kernel([name]))

    def slopes(self, value: Scalar) -> tuple[Scalar, list[Scalar]] | None:
        """Its constant and its coefficients, if it is affine in the normal and flat atoms."""
        atoms = [atom for factor in self._gaussians for atom in factor.atoms]
        names = [name for factor in self._gaussians for name in factor.names]
        terms = ratios.coefficients(value, atoms) if set(self.numbers.moving(value, *names)) <= set(atoms) else None
        if terms is None or any(sum(powers) > 1 for powers in terms):
            return None
        unit = (tuple(int(i == j) for j in range(len(atoms))) for i in range(len(atoms)))
        return terms.get((0,) * len(atoms), ZERO), [terms.get(powers, ZERO) for powers in unit]

    def _as_one_vector(self) -> tuple[Matrix, Matrix, Matrix]:
        """m, F and V, where the flat and normal atoms are m + F times the flat ones + noise of variance V."""
        total = sum(len(factor.atoms) for factor in self._gaussians)
        flat = sum(len(factor.atoms) for factor in self._gaussians if isinstance(factor, Flat))
        centre, spread = explicit.filled(total, 1, lambda *_: ZERO), explicit.filled(total, total, lambda *_: ZERO)
        carried, start = explicit.filled(total, flat, lambda i, j: ONE if i == j else ZERO), flat
        for factor in self._gaussians:
            if isinstance(factor, Gaussian):
                lines = [self.slopes(entry) for entry in explicit.entries(factor.centre)]
                if None in lines or any(one.moves(*explicit.entries(factor.covariance)) for one in self._gaussians):
                    raise CannotLower("a model is not linear in its normal variables")
                own, links = range(start, start + len(lines)), [line[1] for line in lines if line]
                shift = explicit.column(line[0] for line in lines if line)
                centre[own.start : own.stop] = explicit.plus(shift, explicit.product(links, centre))
                carried[own.start : own.stop] = explicit.product(links, carried) if flat else [[]] * len(own)
                across = explicit.product(links, spread)
                inner = explicit.plus(factor.covariance, explicit.product(across, explicit.transposed(links)))
                for row, i in enumerate(own):
                    for j in range(own.stop):
                        spread[i][j] = spread[j][i] = across[row][j] if j < start else inner[row][j - start]
                start = own.stop
        return centre, carried, spread

    def observe(self, zeros: Sequence[Scalar]) -> None:
        """That these values are 0, besides what is known. It must be called once, before any mean is taken."""
        if zeros := [*self._zeros, *zeros]:
            self._observe_normal(zeros)
        for place, factor in reversed(list(enumerate(self.factors))):
            if not isinstance(factor, OnTheLine) and (factor.moves(self.weight) or not factor.is_proper):
                with self._blaming(factor):
                    self.factors[place], self.weight = factor.updated(self.weight)

    def _observe_normal(self, zeros: list[Scalar]) -> None:
        """By the bordered system, in which a flat variable is the limit of a normal one."""
        lines = [line for line in map(self.slopes, zeros) if line and any(line[1])]
        if len(lines) < len(zeros):
            raise CannotLower("an observation is not linear in the normal variables")
        (centre, carried, spread), links = self._as_one_vector(), [line[1] for line in lines]
        flat, product, turned = len(carried[0]), explicit.product, explicit.transposed
        gap = explicit.minus(explicit.column(-line[0] for line in lines), product(links, centre)) + [[ZERO]] * flat
        across = product(spread, turned(links))
        system = product(links, across)
        if flat:
            border = product(links, carried)
            system = [a + b for a, b in zip(system, border, strict=True)] + [
                row + [ZERO] * flat for row in turned(border)
            ]
            across = [a + b for a, b in zip(across, carried, strict=True)]
        determinant, inverse = explicit.inverse(system)
        if self.numbers.may_vanish(determinant):
            raise CannotLower("an observation has no density, or leaves a flat variable improper")
        self.normal_gaps.append((gap, system))
        gain, names = product(across, inverse), [name for factor in self._gaussians for name in factor.names]
        square = explicit.dot(gap, product(inverse, gap))
        self.weight += log_of_normal(self.numbers, len(lines) - flat, (-1) ** flat * determinant, square)
        centre, spread = (
            explicit.plus(centre, product(gain, gap)),
            explicit.minus(spread, product(gain, turned(across))),
        )
        self.factors[-len(self._gaussians) :] = [Gaussian(self.numbers, names, centre, spread)]

    def normal_mean(self, value: Scalar) -> Scalar:
        """Given all the other variables."""
        return reduce(lambda so_far, factor: factor.mean(so_far), reversed(self._gaussians), value)

    def is_normal(self, values: Sequence[Scalar]) -> bool:
        """Whether they are jointly normal, given all the other variables."""
        with suppress(CannotLower):
            return all(map(self.slopes, values)) and bool(self._as_one_vector())
        return False

    def _total(self, value: Scalar) -> Scalar:
        for factor in reversed(self.factors):
            if isinstance(factor, OnTheLine):
                break
            with self._blaming(factor):
                value = factor.mean(value) if factor.moves(value) else value
        return value

    def _numeric_total(self, value: Scalar) -> Scalar:
        for factor in reversed(self.factors):
            value = factor.mean(value) if isinstance(factor, OnTheLine) else value
        return value

    @property
    def _is_weighted(self) -> bool:
        return any(factor.moves(self.weight) or not factor.is_proper for factor in self.factors)

    def mean(self, value: Scalar) -> Scalar:
        """Taken over one factor after another, so that parts with no mean may cancel unseen. Raises Diverges."""
        value = self._total(value)
        if not self._is_weighted:
            return self._numeric_total(value)
        weight = self.numbers.call("exp", self.weight)
        total, self.is_sure = self.numbers.nonzero(self._numeric_total(weight)), False
        if not all(factor.is_proper for factor in self.factors):
            self.numbers.require_finite(total)
        return self._numeric_total(value * weight) / total

    def require_mean(self, values: Sequence[Scalar]) -> None:
        """The normal part of a mean vanishes, but it must exist: a t vector with one degree of freedom has no mean."""
        if len(self.factors) == len(self._gaussians) or not self.is_normal(values):
            return
        centres = list(map(self.normal_mean, values))
        spreads = [self.normal_mean(value * value) - centre**2 for value, centre in zip(values, centres, strict=True)]
        both_tails = list(map(self._has_both_tails, centres, spreads))
        spread = sum(compress(spreads, both_tails), ZERO)
        try:
            deviation = self.mean(self.numbers.call("sqrt", spread, defined=True))
            self.numbers.require_finite(deviation)
        except Diverges:
            raise NoValue from None
        except NotExact:
            raise
        except CannotLower:
            try:
                self.is_sure &= not self.numbers.may_be_infinite(self.mean(spread))
            except Diverges:
                raise CannotLower("a mean may not exist") from None
        for value, centre, own in compress(zip(values, centres, spreads, strict=True), both_tails):
            self._rests[value] = ZERO if own and not self.moves(centre**2 / own) else centre

    def _has_both_tails(self, centre: Scalar, spread: Scalar) -> bool:
        """Whether a normal value has no mean if its deviation has none. A centre that outgrows that may make it oo."""
        if not spread or not self.moves(centre**2 / spread):
            return True
        with suppress(Diverges), self.numbers.guarded():
            return not self.numbers.may_be_infinite(self.mean(centre))
        return False

    def never_fails(self, value: Scalar, nonzero: bool) -> bool:
        """Whether a guard that depends on the outcome is known to hold with probability 1."""
        name, args = self.numbers.calls.get(next(iter(ratios.atoms_in(value))), ("", ()))
        if not nonzero and name not in ("log", "sqrt", "^"):
            return False
        value = value if nonzero else args[0]
        for factor in (factor for factor in self.factors if factor.moves(value)):
            if not isinstance(factor, Wishart | Dirichlet):
                return False
            try:
                value = factor.as_powers(value)[0]
            except CannotLower:
                return False
        return type(value) is fmpq and (nonzero or value > 0)

    def at_each_outcome(self, guard: Guard) -> list[Guard]:
        """If finitely many outcomes decide it, a fixed guard that fails just if it does with a positive chance."""
        factors = self._behind(guard[0])
        if self._is_weighted or not (factors and all(isinstance(f, OnTheLine) and f.has_few_values for f in factors)):
            return []
        with self.numbers.guarded():
            total = self.mean(self.numbers.opaque(self.numbers.zero_if_met(guard)))
        # One that a binder or a derivative moves might fail only where that does not look.
        return [] if t.free_names(self.numbers.tree(total)) else [(total, False)]

    def note_mean(self, value: Scalar) -> None:
        """That its mean will be given as the value of an operator. It is sure only where no parts can cancel unseen."""
        factors = self._behind(value := self._rests.get(value, value))
        if len(factors) == 1 and factors[0].is_exact:
            return
        atoms = [atom for factor in factors for atom in factor.atoms]
        others = [
            atom for atom in ratios.atoms_in(value) if atom not in atoms and self.moves(ratios.atom_numbered(atom))
        ]
        is_polynomial = not others and ratios.coefficients(value, atoms) is not None
        is_light = all(isinstance(factor, Gaussian | Multinomial) for factor in factors)
        self.is_sure &= is_polynomial and (is_light or len(factors) == 1)
        if is_light and others:
            self._refuse_infinite_factors(value, others)

    def _behind(self, value: Scalar) -> list[Factor]:
        """The factors that it depends on, and those that their laws do."""
        found: list[Factor] = []
        for factor in reversed(self.factors):
            if factor.moves(value, *(part for one in found for part in one.parameters)):
                found.append(factor)
        return found

    def _refuse_infinite_factors(self, value: Scalar, waves: list[int]) -> None:
        """Beside an exponential whose mean is infinite, a factor whose own mean is 0 would hide that."""
        for powers in ratios.coefficients(value, waves) or ():
            wave = prod(map(pow, map(ratios.atom_numbered, waves), powers), start=ONE)
            try:
                self.mean(wave)
            except Diverges:
                if self.moves(value / wave):
                    raise CannotLower("a mean may not exist") from None

    def has_heavy_tails(self, value: Scalar) -> bool:
        """Whether its size has no mean, though its mean over the variables with light tails may be 0."""
        light = [factor for factor in self.factors if not isinstance(factor, Wishart)]
        if not light or any(type(factor) is OnTheLine for factor in light):
            return False
        try:
            with suppress(CannotLower), self.numbers.guarded():
                if any(isinstance(factor, Wishart) and factor.size == 1 for factor in self.factors):
                    square = reduce(lambda so_far, factor: factor.mean(so_far), reversed(light), value * value)
                    self.mean(self.numbers.call("sqrt", square, defined=True))
        except Diverges:
            return True
        return False

    @property
    def log_evidence(self) -> Scalar:
        """Of the density of the observations, with each kernel as it stands."""
        if not self._is_weighted:
            return self.weight
        self.is_sure = False  # the integral may be 0 or infinite
        return self.numbers.log(self._numeric_total(self.numbers.call("exp", self.weight)))


def _naming_in_precision(name: str) -> Callable[[t.Node], bool]:
    def names(law: t.Node) -> bool:
        return isinstance(law, t.Law) and any(k == "precision=" and name in t.free_names(v) for k, v in law.keyed)

    return names
