"""The joint law of some random symbols, given some observations.

The normal symbols have means and covariances, given the others, which are called *mixing* symbols.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from verify.language import tree as t
from verify.language.random_sorts import behind, is_bare
from verify.probability.integration import conjuncts
from verify.probability.model import Model
from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck
from verify.symbolic.evaluation.matrices import matrix_value
from verify.symbolic.evaluation.values import Environment
from verify.symbolic.evaluation.vectors import conjugacy
from verify.symbolic.evaluation.vectors.known_laws import (
    NORMAL,
    POWER,
    STUDENT,
    WISHART,
    Known,
    as_side_conditions,
    known_law,
    require_possible,
    with_consequences,
)
from verify.symbolic.evaluation.vectors.webs import Affine, affine, quadratic
from verify.symbolic.facts import Fact, matrix_is
from verify.symbolic.matrices import operations

Observation = tuple[t.Node, ex.Matrix]  # a random expression and its value


def symbol_of(value: Any) -> ex.Symbol:
    return next(iter(ex.named_matrices(value))) if isinstance(value, ex.Matrix) else value


def _shaped_like(observed: ex.Matrix, value: ex.Matrix) -> ex.Matrix:
    """The value at which it is observed, where the number 0 stands for the zero of any shape. Raises Stuck."""
    if value.is_zero:
        return ex.zeros(observed.rows, observed.columns)
    if (value.rows, value.columns) != (observed.rows, observed.columns):
        raise Stuck("the shapes are not known to agree")
    return value


@dataclass
class Likelihood:
    """The density of the normal observations is (2 pi scale)^(-count/2) volume^(-1/2) exp(-square/(2 scale))."""

    count: ex.Expr = ex.S.Zero
    square: ex.Expr = ex.S.Zero
    rigid: ex.Expr = ex.S.Zero  # the square with the normal priors held at their means, which is 0 only with it
    spreads: list[ex.Matrix] = field(default_factory=list)  # the volume is the product of their determinants
    gaps: list[tuple[ex.Matrix, ex.Matrix]] = field(default_factory=list)  # each less its mean, and its variance


class Outcome:
    """Raises Undefined, Split or Stuck. The observations are those of the `conditions`, if there are any."""

    def __init__(
        self,
        parts: Sequence[t.Node],
        seen: Sequence[Observation],
        names: Environment,
        context: Context,
        conditions: Sequence[t.Node] = (),
    ) -> None:
        assert context.model
        self.model: Model = context.model
        self.names, self.context, self.conditions = dict(names), context, tuple(conditions)
        self.letters: dict[ex.Symbol, ex.Matrix] = {}  # every random symbol that is not observed whole, as a matrix
        self.mean: dict[ex.Symbol, ex.Matrix] = {}
        self.cov: dict[tuple[ex.Symbol, ex.Symbol], ex.Matrix] = {}
        self.mixing: dict[ex.Symbol, Known] = {}
        self.likelihood = Likelihood()
        self.evidence: Callable[[], ex.Expr] | None = None  # the density of the observations
        self._flat: list[ex.Symbol] = []
        self._priors: dict[ex.Symbol, Known] = {}  # of the normal symbols that are held as flat ones
        self.order = self.model.behind(*parts, *(part for part, _ in seen))
        if any(self.model.variables[name].count for name in self.order):
            raise Stuck("no rule takes a random family beside random vectors")
        if not all(stands_for_itself(name, names, context) for name in self.order):
            raise Stuck("a random symbol has been given a value")
        held = {part.name for part, value in seen if isinstance(part, t.Var) and value.value == names[part.name]}
        self._drawn = frozenset(symbol_of(names[name]) for name in self.order if name not in held)
        self._outer = context
        self._shut_out_the_outer_outcome()
        with self.almost_surely():
            self._build(seen)

    def _shut_out_the_outer_outcome(self) -> None:
        """A symbol that is drawn here has the same name outside, where it means another draw, perhaps by another law.
        So no fact about it comes in, no value that names it, and no neighbourhood that depends on it."""
        context = self.context
        values = (value for name, value in self.names.items() if name not in self.order)
        centres = (variable.centre for variable in context.bound if variable.centre is not None)
        if any(self._drawn & value.free_symbols for value in (*values, *centres)):
            raise Stuck("a value depends on another draw of a random symbol")
        if len(kept := self._of_no_draw(context)) < len(context.facts):
            context = context.only(kept)
        self.context = context.drawing(*sorted(self._drawn, key=str))

    def _of_no_draw(self, context: Context) -> list[Fact]:
        return [fact for fact in context.facts if self._drawn.isdisjoint(fact.free_symbols)]

    @property
    def outside(self) -> Context:
        """The context around it, with what has been learned here that holds whatever is drawn."""
        facts = tuple(dict.fromkeys((*self._outer.facts, *self._of_no_draw(self.context))))
        inner, bound = self.context, self._outer.bound
        if (facts, bound) == (inner.facts, inner.bound):
            return inner
        return replace(inner, parameters=inner.symbols - {one.symbol for one in bound}, facts=facts, bound=bound)

    @contextmanager
    def almost_surely(self) -> Iterator[None]:
        """The claim's points cannot be split by what an outcome is."""
        try:
            yield
        except Split as split:
            random = {symbol_of(self.names[name]) for name in self.order if name in self._unknown} | {*self.letters}
            if split.fact.free_symbols & random:
                raise Stuck(split.fact) from None
            raise

    def _build(self, seen: Sequence[Observation]) -> None:
        whole = {
            part.name: _shaped_like(ex.as_matrix(self.names[part.name]), value)
            for part, value in seen
            if isinstance(part, t.Var)
        }
        if len(whole) < sum(isinstance(part, t.Var) for part, _ in seen):
            raise Stuck("a symbol is observed twice")
        self._unknown = set(self.order)
        laws: dict[ex.Symbol, Known] = {}
        for name in self.order:
            letter = ex.as_matrix(self.names[name])
            law = known_law(self.model.law(name), self.names, self.context)
            if law.name in (POWER, "Flat") and self.model.parents[name]:
                raise Stuck("a kernel that names a random symbol must be proper")
            if name in whole and law.name not in (NORMAL, STUDENT):
                if not self._may_be_taken_as_possible(name, law, whole[name]):
                    require_possible(law, whole[name], self.context)
                conjugacy.observe_whole(self, law, whole[name])
                self.names[name] = whole[name].value
                self._unknown.remove(name)
                continue
            self.context = with_consequences(law, self.context)
            self.letters[symbol := symbol_of(self.names[name])] = letter
            if law.name == STUDENT:
                law = Known.of(
                    NORMAL, law["m"], law.matrix("V") / self.hidden(Known.of(WISHART, law["n"], 1 / law["n"]))
                )
            (laws if law.name in (NORMAL, "Flat") else self.mixing)[symbol] = law
        if any(law.has(*laws) for law in self.mixing.values()):
            raise Stuck("a law that is not normal depends on a normal symbol")
        seen = [(part, value) for part, value in seen if not isinstance(part, t.Var) or part.name in self._unknown]
        scale = conjugacy.common_scale(self, laws) if seen else ex.S.One
        direct = {symbol_of(self.names[name]) for part, _ in seen for name in self.model.random_in(part)}
        regression = bool(seen) and self._prefers_precision(laws, direct)
        for symbol, law in laws.items():
            self._add(symbol, law, scale, regression and symbol not in direct and not law.has(*laws))
        for part, value in seen:
            self._observe(matrix_value(part, self.names, self.context), value, scale)
        self._integrate_flat(scale)
        self.cov = {pair: value * scale for pair, value in self.cov.items()}
        if seen:
            self.evidence = conjugacy.observe_normal(self, scale)
        if seen and scale != 1:
            kernel = scale ** (-self.likelihood.count / 2) * ex.exp(-self.likelihood.square / (2 * scale))
            self.context.trace.remark(common_scale=scale if scale.is_Symbol else 1 / scale, scale_likelihood=kernel)
        if any(law.name == POWER for law in self.mixing.values()):
            raise Stuck("a law is improper")

    def _may_be_taken_as_possible(self, name: str, law: Known, value: ex.Matrix) -> bool:
        """Whether the observation surely is, or else leaves out a point of the claim. For that, it must depend on the
        point alone: where it varies with a binder or an outer outcome, an impossible one makes a term undefined."""
        used = {symbol for part in (value, *law.values.values()) for symbol in part.free_symbols} - self.letters.keys()
        if any(variable.symbol in used and variable.kind != "outcome" for variable in self.context.bound):
            return False
        conditions = list(conjuncts(*self.conditions))
        if all(map(is_bare, conditions)) or (t.Var(name) in conditions and not self.model.parents[name]):
            return True  # the outer outcome was drawn by this law
        names = {symbol.name for symbol in used}
        written = t.free_names(t.Items(self.conditions))  # in a short sum, only these show the index
        return names.isdisjoint(self.model.variables) and names | written <= self.context.declared

    def _prefers_precision(self, laws: dict[ex.Symbol, Known], direct: set[ex.Symbol]) -> bool:
        """Where a prior is flat, or is written by its precision, a posterior is written so too."""
        priors = [law for symbol, law in laws.items() if symbol not in direct and not law.has(*laws)]
        is_matrix_mixing = any(law.size != 1 for law in self.mixing.values())
        return not is_matrix_mixing and any(law.name == "Flat" or law.matrix("V").has(ex.Inverse) for law in priors)

    def hidden(self, law: Known) -> ex.Symbol:
        """A new positive random number, independent of the rest."""
        symbol = self.context.fresh("w", positive=True)
        self.context = self.context.drawing(symbol)
        self.letters[symbol], self.mixing[symbol] = ex.as_matrix(symbol), law
        return symbol

    def tidied(self, value: Any) -> ex.Matrix:
        return ex.as_matrix(operations.tidied(ex.as_matrix(value).value, self.context))

    def inverse(self, matrix: ex.Matrix) -> ex.Matrix:
        """Of a variance or a precision, which must be positive definite."""
        with as_side_conditions(self.context):
            self.context.require(matrix_is(matrix, "positive definite"))
        return ex.as_matrix(operations.inverse(matrix, self.context))

    def _add(self, symbol: ex.Symbol, law: Known, scale: ex.Expr, as_flat: bool) -> None:
        letter = self.letters[symbol]
        if law.name == NORMAL:
            law = Known.of(NORMAL, law["m"], law.matrix("V") / scale)
            with as_side_conditions(self.context):
                as_flat = as_flat and self.context.establishes(matrix_is(law.matrix("V"), "positive definite"))
        if law.name == "Flat" or as_flat:
            self._flat.append(symbol)
            self._priors |= {symbol: law} if law.name == NORMAL else {}
            law, centre = Known.of(NORMAL, letter, ex.zeros(letter.rows, letter.rows)), Affine(letter, {})
        elif law.matrix("V").has(*self.mean, symbol):
            raise Stuck("a variance depends on a normal symbol")
        else:
            centre = self.affine(law.matrix("m"))
        for other in self.mean:
            self.cov[symbol, other] = self.covariance(centre, self._alone(other))
            self.cov[other, symbol] = self.cov[symbol, other].T
        self.cov[symbol, symbol] = self.covariance(centre, centre) + law.matrix("V")
        self.mean[symbol] = self.centre(centre)

    def _alone(self, symbol: ex.Symbol) -> Affine:
        size = self.letters[symbol].rows
        return Affine(ex.zeros(size, 1), {symbol: ex.eye(size)})

    def affine(self, value: ex.Matrix) -> Affine:
        """In the normal symbols. Raises Stuck."""
        return affine(value, self.mean) if self.mean else Affine(value, {})

    def centre(self, value: Affine) -> ex.Matrix:
        terms = (slope @ self.mean[symbol] for symbol, slope in value.slopes.items())
        return ex.sum_of((value.level, *terms), value.level.rows, ex.S.One)

    def covariance(self, first: Affine, second: Affine) -> ex.Matrix:
        pairs = product(first.slopes.items(), second.slopes.items())
        terms = (left @ self.cov[a, b] @ right.T for (a, left), (b, right) in pairs)
        return ex.sum_of(terms, first.level.rows, second.level.rows)

    def _observe(self, observed: ex.Matrix, value: ex.Matrix, scale: ex.Expr) -> None:
        """The Gaussian conditional, given the flat symbols. Each variance is held without its factor `scale`."""
        form = self.affine(observed)
        if not value.free_symbols.isdisjoint((*self._flat, *self.mixing)):
            raise Stuck("an observed value depends on what is not observed")
        spread = self.tidied(self.covariance(form, form))
        gap = _shaped_like(observed, value) - self.centre(form)
        precision = self._note_normal(gap, spread)
        across = {symbol: self.covariance(self._alone(symbol), form) for symbol in self.mean}
        remark = self.context.trace.remark
        remark(observed=observed.value, its_mean=self.centre(form).value, its_variance=(spread * scale).value)
        for a in self.mean:
            if self.letters[a] != observed and a not in self._flat:
                remark(unobserved=self.letters[a].value, covariance=(across[a] * scale).value)
            self.mean[a] = self.tidied(self.mean[a] + across[a] @ precision @ gap)
        for a, b in self.cov:
            self.cov[a, b] = self.tidied(self.cov[a, b] - across[a] @ precision @ across[b].T)

    def _note_normal(self, gap: ex.Matrix, spread: ex.Matrix) -> ex.Matrix:
        precision, found = self.inverse(spread), self.likelihood
        found.count, found.square = found.count + gap.rows, found.square + (gap.T @ precision @ gap).value
        found.spreads.append(spread)
        found.gaps.append((gap, spread))
        return precision

    def _completed(self, square: ex.Expr, symbol: ex.Symbol) -> tuple[ex.Matrix, ex.Matrix, ex.Matrix, ex.Expr]:
        """A, its inverse, b and the least value, for the square x.T*A*x + 2*b.T*x + c."""
        if not (form := quadratic(square, [symbol])).curvature:
            raise Stuck("a law is improper")
        spread = self.inverse(curvature := self.tidied(form.curvature[symbol, symbol]))
        slope = self.tidied(form.slopes.get(symbol, ex.zeros(spread.rows, 1)))
        return curvature, spread, slope, self.tidied(form.level - (slope.T @ spread @ slope).value).value

    def _integrate_flat(self, scale: ex.Expr) -> None:
        """Each by completing the square. Given those that remain, it is then normal."""
        found = self.likelihood
        if any(law.name == POWER for law in self.mixing.values()):
            found.rigid = found.square.xreplace({symbol: prior["m"] for symbol, prior in self._priors.items()})
            for symbol in (symbol for symbol in self._flat if symbol not in self._priors):
                found.rigid = self._completed(found.rigid, symbol)[-1]
        for symbol, prior in self._priors.items():
            self._note_normal(self.letters[symbol] - prior.matrix("m"), prior.matrix("V"))
        for symbol in self._flat:
            curvature, spread, slope, found.square = self._completed(found.square, symbol)
            found.count -= (size := self.letters[symbol].rows)
            found.spreads.append(curvature)
            peak, precision = -spread @ slope, curvature / scale
            self.context.trace.remark(completed=self.letters[symbol].value, precision=precision.value, peak=peak.value)
            forms = {a: affine(mean, [symbol]) for a, mean in self.mean.items()}
            slopes = {a: one.slopes.get(symbol, ex.zeros(one.level.rows, size)) for a, one in forms.items()}
            self.mean = {a: self.tidied(one.level - slopes[a] @ spread @ slope) for a, one in forms.items()}
            self.cov = {(a, b): self.tidied(c + slopes[a] @ spread @ slopes[b].T) for (a, b), c in self.cov.items()}

    def can_state(self, *nodes: t.Node) -> bool:
        """Whether each symbol behind these trees still stands for itself, so that a step can name it."""
        named = behind(t.free_names(t.Items((*nodes, *self.conditions))), self.model.variables)
        given = {name for name in self.order if name not in self._unknown}
        return all(stands_for_itself(name, self.names, self.context) for name in named - given)


def stands_for_itself(name: str, names: Environment, context: Context) -> bool:
    value = names.get(name)
    if value is None or not isinstance(value.letter if isinstance(value, ex.Matrix) else value, ex.Named | ex.Symbol):
        return False
    drawn = {variable.symbol for variable in context.bound if variable.kind == "outcome"}
    return ex.to_tree(value) == t.Var(name) and symbol_of(value) in context.parameters | drawn


def observations(conditions: Iterable[t.Node], names: Environment, context: Context) -> list[Observation]:
    """A bare condition is observed at its own value, which the result may then name."""
    assert context.model
    found = []
    for part in conjuncts(*conditions):
        if is_bare(part):
            found.append((part, matrix_value(part, names, context)))
        elif isinstance(part, t.Compare) and part.ops == ("==",):
            left, right = part.sides if context.model.random_in(part.sides[0]) else part.sides[::-1]
            if context.model.random_in(right):
                left, right = t.Call("+", (left, t.Call("neg", (right,)))), t.number(0)
            found.append((left, matrix_value(right, names, context)))
        else:
            raise Stuck("beside random vectors, a condition must be an observation")
    return found


def outcome_given(
    parts: Sequence[t.Node], conditions: Sequence[t.Node], names: Environment, context: Context
) -> Outcome:
    return Outcome(parts, observations(conditions, names, context), names, context, conditions)
