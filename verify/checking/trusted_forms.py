"""The forms with chance or matrices on which a proof or a refutation is trusted.

Each operator is checked well on its own. Where they nest, a route can miss an infinite part, a null condition or a law
that moves, and the derivation and the numerics can miss it alike. Papers seldom nest so, and such a form is doubted.
"""

from collections.abc import Iterator

from verify.checking.observed_ends import may_meet_an_end
from verify.checking.places import Place, operator_of, places_in
from verify.language import tree as t
from verify.language.claim import Formula
from verify.language.random_sorts import behind, equations_within, has_any_law, is_bare, is_random
from verify.language.shapes import has_matrices, written_sizes
from verify.laws import LAWS
from verify.probability.existence import has_all_moments
from verify.probability.model import Model

_MEANS = ("E", "Var", "Cov", "Corr", "P")
# Functions of something random: those that a law may have, those beside named random vectors, and those elsewhere.
_IN_LAWS = {"+", "*", "neg", "/", "^", "exp", "log", "sqrt", "Abs", "erf", "erfc", "tanh", "cosh"}
_IN_LAWS |= {"gamma", "loggamma", "polygamma", "beta", "binomial", "rf"}
_OF_VECTORS = _IN_LAWS | {"Min", "Max"}
_OF_NUMBERS = _OF_VECTORS | {"sign", "floor", "ceiling", "erfinv"}
_OF_NUMBERS |= {"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "atanh"}
_BROKEN_LAW = "a law that has cases, steps or waves in a continuous variable that it names"


def doubted_form(formula: Formula) -> str:
    """The first such form in it, in words; empty if it has none."""
    if not (is_random(formula) or has_matrices(formula.core, formula.space)):
        return ""
    return next(_Forms(formula).doubts(), "")


class _Forms:
    def __init__(self, formula: Formula) -> None:
        self.formula, self.model = formula, Model.of(formula.space)
        self.any_law = has_any_law(formula.space)
        self.matrices = has_matrices(formula.core, formula.space)
        self.named_vectors = self.matrices and not self.any_law
        self.functions = _OF_VECTORS if self.named_vectors else _OF_NUMBERS

    def doubts(self) -> Iterator[str]:
        if self.matrices:
            yield from self._of_sizes()
        for place in places_in(self.formula):
            if place.is_chance:
                yield from self._of_chance(place)
            elif operator_of(place.node):
                yield from self._of_operator(place)
            else:
                yield from self._of_value(place)

    def _of_sizes(self) -> Iterator[str]:
        formula = self.formula
        sizes = tuple(written_sizes(formula.core, formula.space))
        # In the core, a bound variable is renamed apart from the symbols.
        if t.free_names(t.Items(sizes)) & t.bound_within(t.Items((formula.written, *formula.assume, formula.core))):
            yield "a size that is also a bound variable"
        if set(sizes) != set(written_sizes(formula.core, formula.space, guarded=False)):
            yield "a size that a Piecewise guards"

    def _of_chance(self, place: Place) -> Iterator[str]:
        node, is_mean = place.node, isinstance(place.node, t.Functional)
        is_plain = is_mean and not place.events and not self.named_vectors
        if place.is_in_a_law:
            yield "a mean or a marginal law inside a law"
        if place.origin == "assumption" and not (is_plain or self.any_law):
            yield "an assumption on a posterior, on a whole law or on named random vectors"
        if place.is_under(t.Piecewise, t.Or, t.Implies) and not is_plain:
            yield "a condition, a statement about laws or a random vector in a branch or an alternative"
        if place.chances_above and not self._is_plainly_nested(place):
            yield "a mean or a law inside another, other than a finite moment with no event as a condition"
        if place.operators_above:
            yield from self._of_varied_chance(place)
        is_alone = is_mean and not (place.operators_above or place.conditions or self.matrices)
        if self.any_law and self.model.variables and not is_alone:
            yield "a named law beside any law, other than in a plain mean of numbers"
        if isinstance(node, t.Tends) and (place.conditions or self._varies_own_law(place, node.var)):
            yield "a limit of a posterior, or of a law of your own"
        if self.named_vectors:
            yield from self._of_named_vectors(place)
        if not all(self._is_plain_condition(place, condition) for condition in place.conditions):
            yield "an observation that is not linear in its continuous variables"
        elif any(may_meet_an_end(one, self.formula.space) for event in place.events for one in equations_within(event)):
            yield "an observation that may put a continuous variable at an end of its range"

    def _of_named_vectors(self, place: Place) -> Iterator[str]:
        if not all(map(_is_equation, place.events)):
            yield "an event as a condition, beside named random vectors"
        if place.conditions and place.is_under(t.Ranged, t.Derivative):
            yield "a condition under a binder or a derivative, beside named random vectors"
        if any(operator_of(one) in ("limit", "series") for one in place.operators_above):
            yield "a mean of named random vectors under a limit or in a series"

    def _is_plainly_nested(self, place: Place) -> bool:
        node, outer = place.node, place.chances_above
        if not (isinstance(node, t.Functional) and node.name in _MEANS) or place.events or place.operators_above:
            return False
        for other in outer:
            if other.events or any(t.contains(condition, t.Functional) for condition in other.conditions):
                return False
            is_mean = isinstance(other.node, t.Functional) and other.node.name in _MEANS
            if not is_mean and (other.conditions or (node.conditions and isinstance(other.node, t.Tends))):
                return False
        if self.any_law:  # its written means are finite
            return not self.model.variables
        if self.matrices:
            is_normal = (getattr(law, "name", "") == "MultivariateNormal" for law in place.laws_behind(node))
            return all(is_normal) and all(self._is_linear(place, part) for part in node.args)
        return node.name == "P" or all(has_all_moments(part, self.model) for part in node.args)

    def _of_varied_chance(self, place: Place) -> Iterator[str]:
        operators = place.operators_above
        if len(set(map(operator_of, operators))) > 1:
            yield "a mean or a law under two kinds of operator"
        if not isinstance(place.node, t.Functional):
            yield "a statement about laws under a limit or an infinite range"
        if self._varies_own_law(place, *place.varied):
            yield "a law of your own that a limit or a derivative varies"
        lengths = t.free_names(t.Items(tuple(one.count for one in place.domains.values() if one.count and one.law)))
        for operator in operators if self.any_law else ():
            is_of_a_sample = isinstance(operator, t.Limit) and operator.var in lengths
            if operator_of(operator) in ("limit", "derivative") and not is_of_a_sample:
                yield "a mean of any law under a derivative, or under a limit in other than a sample's size"

    def _varies_own_law(self, place: Place, *varied: str) -> bool:
        laws = (law for law in place.laws_behind(place.node) if isinstance(law, t.OwnLaw))
        return any(not behind(t.free_names(law), place.domains).isdisjoint(varied) for law in laws)

    def _is_plain_condition(self, place: Place, condition: t.Node) -> bool:
        sides = [side for equation in equations_within(condition) for side in equation.sides]
        observed = [condition] if is_bare(condition) else sides
        return all(self._is_linear(place, part) or self._is_discrete(place, part) for part in observed)

    def _is_discrete(self, place: Place, node: t.Node) -> bool:
        def takes_integers(name: str) -> bool:
            law = law.body if isinstance(law := place.domains[name].law, t.EachLaw) else law
            record = LAWS.get(law.name) if isinstance(law, t.Law) else None
            return place.domains[name].integer or bool(record and record.discrete)

        if not (names := place.random_in(node)):
            return True
        return not self.matrices and (isinstance(node, t.Indicator) or all(map(takes_integers, names)))

    def _is_linear(self, place: Place, node: t.Node) -> bool:
        """In random symbols, their members and their order statistics."""
        random = [part for part in t.children(node) if place.random_in(part)]
        match node:
            case _ if not random:
                return True
            case t.Call("*"):
                is_linear = len(random) == 1
            case t.Call("/", (_, bottom)):
                is_linear = not place.random_in(bottom)
            case t.Sum(body) | t.Extreme(body) | t.OrderStatistic(body) | t.MatrixCall("entry", (body, *_)):
                is_linear = random == [body]
            case t.Call("+" | "neg") | t.MatrixCall("transpose") | t.Blocks() | t.Items() | t.Family():
                is_linear = True
            case _:
                is_linear = False
        return is_linear and all(self._is_linear(place, part) for part in random)

    def _of_operator(self, place: Place) -> Iterator[str]:
        kind, outer = operator_of(place.node), place.chances_above
        is_score = kind == "derivative" and not self.any_law and all(self._is_plain_mean(other) for other in outer)
        if place.is_in_a_law or (place.is_under(t.Functional, t.Tends) or outer) and not is_score:
            yield "a limit, an integral, a series or an optimum inside a random expression or a law"
        if not self.matrices:
            return
        if any(operator_of(other) != kind for other in place.operators_above):
            yield "two kinds of operator, one inside the other, beside matrices"
        is_over_vectors = kind == "derivative" or isinstance(place.node, t.Optimiser | t.OverVectors)
        if not is_over_vectors and any(one.is_matrix for one in (place, *place.above())):
            yield "a limit, an integral or a series as part of a matrix"

    @staticmethod
    def _is_plain_mean(place: Place) -> bool:
        return isinstance(place.node, t.Functional) and place.node.name in _MEANS and not place.conditions

    def _of_value(self, place: Place) -> Iterator[str]:
        match node := place.node:
            case t.INFINITY if not self._may_be_infinite(place):
                yield "oo as a number in a random expression, in a law or beside matrices"
            case t.Call(name) if name not in self.functions and self._moves(place):
                yield f"'{name}' of something random, or of a bound vector"
            case t.Piecewise() if self.matrices and (self._moves(place) or place.is_matrix):
                yield "a Piecewise of matrices, or of what is random beside them"
            case t.Piecewise() | t.Indicator() | t.Extreme() | t.OrderStatistic() if self._breaks_a_law(place):
                yield _BROKEN_LAW
            case t.Call(name) if name not in _IN_LAWS and self._breaks_a_law(place):
                yield _BROKEN_LAW
            case t.OwnLaw() | t.Law("Truncated") if self.matrices and not _is_power_kernel(node):
                yield "a law of your own beside matrices, other than a kernel that is a power"
            case t.Ranged() | t.Indexed() if self.matrices or self.any_law:
                ends = t.outside(node) if isinstance(node, t.Ranged) else [node.index]
                if place.random_in(t.Items(tuple(ends))):
                    yield "a random index or range, beside matrices or any law"

    def _breaks_a_law(self, place: Place) -> bool:
        return place.origin == "law" and not self._is_discrete(place, t.Items(t.children(place.node)))

    def _moves(self, place: Place) -> bool:
        """Whether it depends on an outcome, or on the vector of an integral or an optimum."""
        binders = (one.node for one in place.above() if isinstance(one.node, t.Binder) and t.is_matrix_form(one.node))
        return bool(place.random_in(place.node)) or any(t.bound_by(one) & t.free_names(place.node) for one in binders)

    def _may_be_infinite(self, place: Place) -> bool:
        if place.parent and t.is_call(place.parent.node, "neg"):
            place = place.parent
        if not (parent := place.parent):
            return True
        match parent.node:
            case t.Binder(body):
                return place.node is not body
            case t.Law("Truncated"):
                return True
            case t.Items() if parent.parent and isinstance(parent.parent.node, t.Optimiser):
                return True
            case t.Items((_, limit)) if parent.parent and isinstance(parent.parent.node, t.Tends):
                return place.node is limit
            case t.Compare() | t.Functional("cdf") if not (self.matrices or place.is_in_a_law):
                return True
        if place.is_in_a_law or place.is_under(*t.LOWERED_NODES):
            return False
        return not self.matrices or isinstance(parent.node, t.Compare)


def _is_equation(event: t.Node) -> bool:
    if isinstance(event, t.And):
        return all(map(_is_equation, event.args))
    return isinstance(event, t.Compare) and event.ops == ("==",)


def _is_power_kernel(law: t.Node) -> bool:
    def is_power(node: t.Node, var: str) -> bool:
        match node:
            case t.Call("^", (base, exponent)) if var not in t.free_names(exponent):
                return is_power(base, var)
            case t.Call("*" | "/" | "sqrt", parts):
                return all(is_power(part, var) for part in parts)
        return node == t.Var(var) or var not in t.free_names(node)

    return isinstance(law, t.OwnLaw) and law.kind == "Kernel" and is_power(law.body, law.var)
