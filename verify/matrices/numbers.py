"""Arithmetic on the entries of matrices that remembers where each result is defined, though factors cancel."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from flint import fmpq

from verify.language import tree as t
from verify.language.degrees import is_affine
from verify.language.errors import MAX_DIGITS
from verify.language.rational import RELATIONS, rational_value
from verify.matrices import ratios
from verify.matrices.ratios import ONE, ZERO, Atoms, CannotLower, Ratio, Scalar

Guard = tuple[Scalar, bool]  # a value that must exist, and whether it must also differ from 0

ANY_FAILURE = frozenset({"undefined", "values"})
HIGHEST_POWER = 64  # that is multiplied out

_INFINITE = (t.INFINITY, t.MINUS_INFINITY)
_SINGLE_VALUED = ("+", "neg", "*", "/", "exp", "tanh", "erf", "erfc")  # what is built of these has finitely many zeros
_BRANCHED = ("sqrt", "^", "log")
_OF_FINITE_PARTS = (t.Num, t.Const, t.Var, t.Call, t.Items, t.Derivative)  # are finite, wherever they have a value


class NoValue(Exception):
    """The expression is undefined, as the inverse of a singular matrix is."""


class Numbers(Atoms):
    def __init__(self, sign_of: Callable[[t.Node], int | None] = lambda _: None) -> None:
        super().__init__()
        self._sign_of = sign_of  # of a tree with no free symbol; None where it is not established
        self.calls: dict[int, tuple[str, tuple[Scalar, ...]]] = {}  # the atoms that are a function's value
        self.guards: list[Guard] = []
        self.typical_values: dict[str, Scalar] = {}  # of the variables by which a value will be taken apart
        self.discrete: dict[str, Scalar | None] = {}  # those of which each value counts, with the least if it is known
        self.doubted: set[str] = set()  # the kinds of failure that may be the lowering's own, and not the statement's
        self._unsure: dict[int, bool] = {}  # whether an atom may be infinite

    @contextmanager
    def guarded(self) -> Iterator[list[Guard]]:
        """Collects the guards of the work in the block, apart from those outside it."""
        outer, self.guards = self.guards, []
        try:
            yield self.guards
        finally:
            self.guards = outer

    def tree(self, value: Scalar) -> t.Node:
        if any(ratios.terms_with(value, atom) > 1 for atom in ratios.atoms_in(value) if self._is_unsure(atom)):
            self.doubted.add("undefined")  # it is multiplied out, and 2*oo - oo has no value
        return super().tree(value)

    def with_guards(self, value: Scalar, guards: list[Guard]) -> t.Node:
        """A tree that is undefined wherever one of the guards fails."""
        return ratios.added([self.tree(value), *map(self.zero_if_met, self.unmet([value], guards))])

    def unmet(self, values: list[Scalar], guards: list[Guard]) -> list[Guard]:
        """Those that may fail though each of the values exists."""
        present, below = set().union(*map(self.atoms_within, values)), list(map(ratios.denominator, values))

        def is_met(part: Scalar, nonzero: bool) -> bool:
            if nonzero:
                return any(ratios.denominator(one / part) == ONE for one in below)
            return ratios.atoms_in(part)[0] in present

        return [guard for guard in dict.fromkeys(guards) if not is_met(*guard)]

    def zero_if_met(self, guard: Guard) -> t.Node:
        part, nonzero = guard
        tree = self.tree(part)
        if not nonzero and self.may_be_infinite(part):  # oo is a value, though 0*oo is none
            tree = t.Call("atan", (tree,))
        return t.Call("/" if nonzero else "*", (t.number(0), tree))

    def require_finite(self, value: Scalar) -> None:
        if self.may_be_infinite(value):
            self.opaque(t.Call("*", (t.number(0), self.tree(value))))

    def presume_finite(self, values: Iterable[Scalar]) -> None:
        """Call it on whatever is multiplied out. Where that is infinite, the result has no value and tells nothing."""
        for atom in sorted({atom for value in values for atom in ratios.atoms_in(value) if self._is_unsure(atom)}):
            self.doubted.add("undefined")
            if atom in self.calls and t.free_names(self.trees[atom]):
                self.presume_finite(self.calls[atom][1])
            else:
                self.require_finite(ratios.atom_numbered(atom))

    def doubts(self, lowered: t.Node, failure: str | None) -> bool:
        """Whether this failure of a lowered statement says nothing. That of an `or` tells of just one of its parts."""
        return (failure or "values") in self.doubted or (bool(self.doubted) and t.contains(lowered, t.Or))

    def atoms_within(self, value: Scalar) -> set[int]:
        """Its own, and those of their arguments: it is undefined wherever one of them is."""
        own = ratios.atoms_in(value)
        return set(own).union(*(self.atoms_within(part) for atom in own for part in self.calls.get(atom, ("", ()))[1]))

    def may_be_infinite(self, value: Scalar) -> bool:
        """As an integral, a sum or a limit may. Otherwise it is known to be finite wherever it has a value."""
        return any(map(self._is_unsure, ratios.atoms_in(value)))

    def _is_unsure(self, atom: int) -> bool:
        if atom not in self._unsure:
            self._unsure[atom] = not _is_finite(self.trees[atom])
        return self._unsure[atom]

    def may_vanish(self, value: Scalar) -> bool:
        """Whether it may be 0 with positive probability, or at one index of a sum."""
        if type(value) is fmpq or not self.is_uneven(self.tree(value)):
            return not self.sign(self.typical(value))  # an analytic function is 0 almost nowhere, or everywhere
        atoms = ratios.atoms_in(value)
        least = [self.discrete.get(str(self.trees[atom])) for atom in atoms]
        if any(lo is None for lo in least) or ratios.denominator(value) != ONE:
            return True
        from_zero = {atom: ratios.atom_numbered(atom) + lo for atom, lo in zip(atoms, least, strict=True)}
        terms = ratios.coefficients(ratios.replaced(value, from_zero), atoms) or {}
        return (0,) * len(atoms) not in terms or min(terms.values()) < 0

    def is_uneven(self, tree: t.Node) -> bool:
        """Whether it has a discrete variable, or a function of a variable that may be constant on an interval."""
        if isinstance(tree, t.Var):
            return tree.name in self.discrete
        if not isinstance(tree, t.Call):
            return bool(t.free_names(tree))
        if tree.name == "^" and (_is_whole(tree.args[1]) or (rational_value(tree.args[0]) or 0) > 0):
            is_analytic = True
        elif tree.name == "^" and t.free_names(tree.args[1]):  # (-1)^n takes whole powers, and 0^x jumps
            is_analytic = not t.free_names(tree.args[0]) and self._sign_of(tree.args[0]) == 1
        elif tree.name in _BRANCHED:  # its domain must be of one piece: exp(log(x^2)/2) + x is 0 on half the line
            is_analytic = _is_affine_or_reciprocal(tree.args[0]) and tree.args[0] != t.number(0)
        elif tree.name == "atan":  # which jumps at a pole of its argument
            is_analytic = _is_affine(tree.args[0])
        else:
            is_analytic = tree.name in _SINGLE_VALUED
        return any(map(self.is_uneven, tree.args)) if is_analytic else bool(t.free_names(tree))

    def opaque(self, tree: t.Node) -> Ratio:
        value = self.atom(tree)
        if not isinstance(tree, t.Var | t.Const) and tree not in _INFINITE:
            self.guards.append((value, False))
        return value

    def infinity(self, sign: int) -> Ratio:
        if not sign:
            raise CannotLower("an infinite value has no sign")
        return self.atom(_INFINITE[sign < 0])

    def infinite_sign(self, value: Scalar) -> int:
        if type(value) is fmpq or self.numbers.keys().isdisjoint(_INFINITE):
            return 0
        return 1 if value == self.infinity(1) else -1 if value == self.infinity(-1) else 0

    def sign(self, value: Scalar) -> int:
        if isinstance(value, fmpq):
            return (value > 0) - (value < 0)
        if t.free_names(tree := self.tree(value)) or (sign := self._sign_of(tree)) is None:
            raise CannotLower("the sign of an irrational number is needed")
        return sign

    def truth(self, statement: t.Node) -> bool | None:
        """Of a lowered conjunction of relations; None where it is not established."""
        match statement:
            case t.Truth(value):
                return value
            case t.And(parts):
                truths = set(map(self.truth, parts))
                return False if False in truths else None if None in truths else True
            case t.Compare((left, right), (op,)) if not t.free_names(statement):
                if (sign := self._sign_of(ratios.added([left, ratios.negative(right)]))) is not None:
                    return RELATIONS[op](sign, 0)
        return None

    def nonzero(self, value: Scalar) -> Scalar:
        if not value:
            raise NoValue
        if isinstance(value, Ratio):
            self.guards.append((value, True))
        return value

    def power(self, base: Scalar, exponent: Scalar) -> Scalar:
        whole = ratios.whole_number(exponent)
        if whole is None or abs(whole) > HIGHEST_POWER or not (base or whole):
            return self.call("^", base, exponent)
        if isinstance(base, fmpq) and base.height_bits() * abs(whole) > MAX_DIGITS:
            raise CannotLower("a number is too long")
        return (base if whole >= 0 else self.nonzero(base)) ** whole

    def call(self, name: str, *args: Scalar, defined: bool = False) -> Scalar:
        if all(isinstance(part, fmpq) for part in args) and (value := _exact_call(name, args)) is not None:
            return value
        tree = t.Call(name, tuple(map(self.tree, args)))
        value = self.atom(tree) if defined or name == "exp" else self.opaque(tree)
        self.calls[self.numbers[tree]] = name, args
        return value

    def log(self, value: Scalar) -> Scalar:
        """Of what is known to be positive, as is the argument of `log_gamma`."""
        return ZERO if value == ONE else self.call("log", value, defined=True)

    def log_gamma(self, value: Scalar) -> Scalar:
        return ZERO if value == ONE else self.call("loggamma", value, defined=True)

    def at_zero(self, value: Scalar, step: str) -> Scalar:
        return self.at(value, {step: ZERO})

    def at(self, value: Scalar, point: Mapping[str, Scalar]) -> Scalar:
        """With these numbers for some of its variables."""
        values = {}
        for atom in self.moving(value, *point):
            if atom in self.calls:
                name, args = self.calls[atom]
                values[atom] = self.call(name, *(self.at(part, point) for part in args))
            elif isinstance(tree := self.trees[atom], t.Var):
                values[atom] = point[tree.name]
            else:
                values[atom] = self.opaque(t.substitute(tree, {name: self.tree(x) for name, x in point.items()}))
        try:
            return ratios.replaced(value, values)
        except ZeroDivisionError:
            raise NoValue from None

    def typical(self, value: Scalar) -> Scalar:
        """At one outcome of the random atoms, with 0 for the step of a derivative and 1 for other bound variables."""
        if type(value) is fmpq:
            return value
        names = frozenset().union(*(t.free_names(self.trees[atom]) for atom in ratios.atoms_in(value)))
        try:
            with self.guarded():
                return self.at(value, {name: self.typical_values.get(name, ONE) for name in names})
        except NoValue:
            raise CannotLower("an argument of a law may be undefined") from None

    def derivative(self, value: Scalar, step: str) -> Scalar:
        """Near the value 0 of the variable, by the chain rule."""
        if not self.is_smooth(value, step):
            # The whole may have a derivative where a part has none, as x*Abs(x) has.
            return self.atom(t.Derivative(self.tree(value), t.Var(step)))
        return sum((ratios.slope(value, atom) * self._rate(atom, step) for atom in self.moving(value, step)), ZERO)

    def is_smooth(self, value: Scalar, step: str) -> bool:
        return all(self._is_smooth(atom, step) for atom in self.moving(value, step))

    def _is_smooth(self, atom: int, step: str) -> bool:
        if atom not in self.calls:
            return self.trees[atom] == t.Var(step)
        name, (inner, *rest) = self.calls[atom]
        if any(self.moving(part, step) for part in rest):
            return False
        if not self.is_smooth(inner, step):
            return False
        if name in ("sqrt", "^", "Abs"):
            with suppress(CannotLower):
                return self.sign(self.at_zero(inner, step)) in ((1, -1) if name == "Abs" else (1,))
        return name in ("log", "exp")

    def _rate(self, atom: int, step: str) -> Scalar:
        if atom not in self.calls:
            return ONE
        name, (inner, *rest) = self.calls[atom]
        own, slope = ratios.atom_numbered(atom), self.derivative(inner, step)
        if name in ("log", "exp"):
            return slope * (own if name == "exp" else ONE / inner)
        return slope * own / inner * (rest[0] if rest else ONE / 2 if name == "sqrt" else ONE)


def _is_finite(node: t.Node) -> bool:
    if isinstance(node, t.Piecewise):
        return all(map(_is_finite, node.values))
    return isinstance(node, _OF_FINITE_PARTS) and node not in _INFINITE and all(map(_is_finite, t.children(node)))


def _is_whole(node: t.Node) -> bool:
    return (value := rational_value(node)) is not None and value.denominator == 1


def _is_affine(node: t.Node) -> bool:
    return is_affine(node, t.free_names(node))


def _is_affine_or_reciprocal(node: t.Node) -> bool:
    if isinstance(node, t.Call) and node.name == "/":
        return all(map(_is_affine, node.args)) and not all(map(t.free_names, node.args))
    return _is_affine(node)


def _exact_call(name: str, args: tuple[fmpq, ...]) -> fmpq | None:
    match name, args:
        case "Abs", (value,):
            return abs(value)
        case "floor" | "ceiling", (value,):
            return fmpq(value.floor() if name == "floor" else value.ceil())
        case "sqrt", (value,):
            return ratios.rational_root(value)
        case "log", (value,) if value <= 0:
            raise NoValue
        case "Max" | "Min", _:
            return max(args) if name == "Max" else min(args)
    return None
