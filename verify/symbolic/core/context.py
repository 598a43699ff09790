"""What is known at a point of a derivation, and the questions that rules may put to it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from verify.language.tree import Node, fresh_name
from verify.memo import cached_property
from verify.probability.model import Model
from verify.symbolic import expressions as ex
from verify.symbolic.bounds.members import facts_about, subjects
from verify.symbolic.bounds.samples import context_span, is_plausible
from verify.symbolic.bounds.signs import structural_signs
from verify.symbolic.bounds.solver import Problem
from verify.symbolic.core.chance import Chance
from verify.symbolic.core.derivation import Argument, Bound, Origin, Split, Statement, Step, Stuck, Trace
from verify.symbolic.core.registry import apply_rules, service
from verify.symbolic.facts import ANY_SIGN, SIGNS, Fact, Signs, eq, ge, gt, is_infinite, lt, ne

EFFORT = 6000
_FAR = 1000
_SAMPLES = 7  # before the solver is asked: they catch 19 in 20 of the false facts that all the samples would


@dataclass(frozen=True)
class Family:
    """The members symbol[1], ..., symbol[count]. Its `ends` bound each by constants, with the symbol for the member."""

    symbol: ex.Symbol
    count: ex.Expr
    ends: tuple[Fact, ...]
    columns: ex.Expr | None = None  # the second count, if it has two indices

    @property
    def counts(self) -> tuple[ex.Expr, ...]:
        return (self.count,) if self.columns is None else (self.count, self.columns)

    def subs(self, values: dict[ex.Expr, ex.Expr]) -> Family:
        count, *columns = (one.xreplace(values) for one in self.counts)
        return Family(self.symbol, count, tuple(end.subs(values) for end in self.ends), *columns)


@dataclass(frozen=True, eq=False)
class Context:
    """A set of points: those at which all `facts` hold. It may be empty, and then anything is provable.

    With a "large" or "near" variable, a fact counts as true if it holds on some neighbourhood. That neighbourhood
    may depend on the variables introduced earlier, never on those introduced later.
    """

    parameters: frozenset[ex.Symbol] = frozenset()
    facts: tuple[Fact, ...] = ()
    bound: tuple[Bound, ...] = ()  # outermost first
    trace: Trace = field(default_factory=lambda: Trace(EFFORT))
    families: tuple[Family, ...] = ()
    matrices: tuple[ex.Matrix, ...] = ()  # the symbols that are matrices, each with its shape and properties
    model: Model | None = None  # the laws of its random symbols, in a claim about random vectors
    declared: frozenset[str] = frozenset()  # the names of the claim's own symbols, which no operator introduced
    chance: Chance | None = None  # what is known of the symbols with any law, if there are some

    @cached_property
    def symbols(self) -> frozenset[ex.Symbol]:
        return self.parameters | {variable.symbol for variable in self.bound}

    @cached_property
    def letters(self) -> dict[ex.Symbol, ex.Matrix]:
        """The matrix for which each of those symbols stands that is no number."""
        return {symbol: letter.matrix for symbol, letter in ex.named_matrices(*self.matrices).items()}

    @property
    def names(self) -> dict[str, Any]:
        """The environment of a tree that is written in its own symbols."""
        return {symbol.name: self.letters.get(symbol, symbol) for symbol in self.symbols}

    @cached_property
    def memo(self) -> dict:
        """Answers that hold for this context alone, under keys of the caller's choice."""
        return {}

    @cached_property
    def speaks_of_members(self) -> bool:
        return any(fact.expr.has(ex.Collective) for fact in self.facts)

    @cached_property
    def of_indices(self) -> Context:
        """What it says of whole numbers alone: for questions about indices, on which the use of other facts turns."""
        whole = frozenset(x for x in self.symbols if x.is_integer and self.family(x) is None)
        facts = tuple(fact for fact in self.facts if fact.free_symbols <= whole and not fact.expr.has(ex.Collective))
        return self.trace.contexts.setdefault((whole, facts), Context(whole, facts, trace=self.trace))

    @cached_property
    def almost_surely(self) -> Context:
        """Without the facts that hold only at the outcome in hand, of which a mean knows nothing.

        A mean is over all outcomes at once, so they come after each neighbourhood: X < t does not hold for large t.
        """
        sure = self.chance.sure if self.chance else ()
        kept = [fact for fact in self.facts if fact in sure or not ex.is_random(fact)]
        context = self if len(kept) == len(self.facts) else self.only(kept)
        places = [place for place, variable in enumerate(self.bound) if variable.kind in ("large", "near")]
        if not (self.chance and places) or any(one.kind == "outcome" for one in self.bound[places[-1] :]):
            return context
        return context.drawing(*ex.random_symbols(ex.Tuple(*self.symbols)))

    def drawing(self, *symbols: ex.Symbol) -> Context:
        """With these random symbols over all their outcomes at once, so that no neighbourhood may depend on them."""
        if not self._has_a_neighbourhood:
            return self if self.symbols.issuperset(symbols) else self.having(*symbols)
        others = (variable for variable in self.bound if variable.symbol not in symbols)
        bound = (*others, *(Bound(x, "outcome") for x in symbols))
        return replace(self, parameters=self.parameters.difference(symbols), bound=bound)

    @cached_property
    def of_outcomes(self) -> Context:
        """The same, and without the facts on means: for questions about a mean's body, on which those turn."""
        return self.only([fact for fact in self.almost_surely.facts if not fact.expr.has(ex.Mean)])

    def facts_on_means(self, parts: list[ex.Expr]) -> list[Fact]:
        return service("facts on means")(parts, self) if self.chance else []

    def only(self, facts: list[Fact]) -> Context:
        """With just these of its facts."""
        key = (self.parameters, tuple(facts), self.bound, self.families, self.matrices, self.chance)
        return self.trace.contexts.setdefault(key, replace(self, facts=tuple(facts)))

    def family(self, symbol: ex.Expr) -> Family | None:
        return next((family for family in self.families if family.symbol == symbol), None)

    def assume(self, *facts: Fact) -> Context:
        return replace(self, facts=(*self.facts, *(fact for fact in facts if fact not in self.facts)))

    def having(self, *symbols: ex.Symbol) -> Context:
        """With more symbols, each over its whole domain at once, so that no neighbourhood may depend on them."""
        if not self._has_a_neighbourhood:
            return self.fixing(*symbols)
        new = sorted(set(symbols) - self.symbols, key=str)
        return replace(self, bound=(*self.bound, *(Bound(x, "whole") for x in new)))

    def fixing(self, *symbols: ex.Symbol) -> Context:
        """With more symbols that are fixed first, so that what holds near a limit does so only point by point."""
        return replace(self, parameters=self.parameters.union(symbols))

    @property
    def _has_a_neighbourhood(self) -> bool:
        return any(variable.kind in ("large", "near") for variable in self.bound)

    def unused(self, name: str) -> str:
        return fresh_name(name, {symbol.name for symbol in self.symbols})

    def fresh(self, name: str, **domain: bool) -> ex.Symbol:
        return ex.Symbol(self.unused(name), **domain)

    def inside(self, name: str, lo: ex.Expr, hi: ex.Expr, integer: bool = False) -> tuple[ex.Symbol, Context]:
        """A new variable over the open range (lo, hi), or over the integers of [lo, hi]; and the context with it."""
        lo, hi = ex.S(lo), ex.S(hi)
        above = ge if integer else gt
        from_zero = lo != -ex.oo and self.knows(ge(lo))
        positive = from_zero and (not integer or self.knows(gt(lo)))
        negative = not from_zero and not integer and hi != ex.oo and self.knows(ge(-hi))
        x = self.fresh(name, integer=integer, nonnegative=from_zero, positive=positive, negative=negative)
        ends = [above(high, low) for low, high in ((lo, x), (x, hi)) if not is_infinite(low) and not is_infinite(high)]
        return x, self.binding(Bound(x, "index" if integer else "range")).assume(*ends)

    def each(self, lo: ex.Expr, hi: ex.Expr, name: str = "i") -> tuple[ex.Symbol, Context]:
        """An index over the integers of a finite range, and the context with it.

        A neighbourhood may depend on the index, unless the range depends on its variable: the least of finitely many
        serves for all.
        """
        if (key := ("each", lo, hi, name)) not in self.memo:
            i, used = self.fresh(name, integer=True, positive=lo.is_positive), lo.free_symbols | hi.free_symbols
            place = max((n + 1 for n, variable in enumerate(self.bound) if variable.symbol in used), default=0)
            bound = (*self.bound[:place], Bound(i, "index", width=hi - lo), *self.bound[place:])
            self.memo[key] = i, replace(self, bound=bound).assume(ge(i, lo), ge(hi, i))
        return self.memo[key]

    def members_inside(self, name: str, lo: ex.Expr, hi: ex.Expr, count: ex.Expr) -> tuple[ex.Symbol, Context]:
        """A new family of variables, each over the open range (lo, hi); and the context with it."""
        x, inside = self.inside(name, lo, hi)
        steady, moving = ex.sift(inside.facts[len(self.facts) :], lambda end: end.free_symbols == {x})
        i = ex.Dummy("i", integer=True, positive=True)
        each = (gt(ex.All(end.expr.xreplace({x: ex.Member(x, i)}), i, 1, count, end.op)) for end in moving)
        return x, replace(
            inside, facts=(*self.facts, *each), families=(*self.families, Family(x, count, tuple(steady)))
        )

    def with_matrix(self, name: str, rows: ex.Expr, columns: ex.Expr) -> tuple[ex.Matrix, Context]:
        """A new variable over all matrices of a shape, and the context with it."""
        matrix = ex.Named.of(symbol := self.fresh(name), rows, columns)
        return matrix, replace(self.binding(Bound(symbol, "whole")), matrices=(*self.matrices, matrix))

    def about_matrices(self, service_name: str, subject: Any) -> Any:
        """The algebra of matrices lies above the bounds that need it."""
        return service(service_name)(subject, self)

    def large(self, name: str, integer: bool = False, origin: Origin | None = None) -> tuple[ex.Symbol, Context]:
        """A new variable that tends to +oo, and the context of what holds eventually."""
        x = self.fresh(name, positive=True, integer=integer)
        return x, self.binding(Bound(x, "large", origin=origin)).assume(gt(x, _FAR))

    def near(self, name: str, centre: ex.Expr) -> tuple[ex.Symbol, Context]:
        """A new variable on a neighbourhood of `centre`, and the context with it."""
        x = self.fresh(name, positive=self.knows(gt(centre)), negative=self.knows(lt(centre)))
        return x, self.binding(Bound(x, "near", centre))

    def binding(self, variable: Bound) -> Context:
        return replace(self, bound=(*self.bound, variable))

    def innermost(self, expr: ex.Node | Fact) -> Bound | None:
        """The last-introduced variable that the expression depends on, if any."""
        used = expr.free_symbols if self.bound else ()
        return next((variable for variable in reversed(self.bound) if variable.symbol in used), None)

    def can_judge(self, fact: Fact) -> bool:
        """Whether the fact is about real, finite values at this context's points. No other is shown or split on."""
        return fact.free_symbols <= self.symbols and not fact.expr.has(ex.nan, ex.I) and not is_infinite(fact.expr)

    def knows(self, fact: Fact) -> bool:
        """Whether arithmetic shows the fact. Nothing is recorded: for choosing a route."""
        return self._reason(fact) is not None

    def proves(self, *facts: Fact) -> bool:
        """Whether arithmetic shows all the facts, which are then recorded as side conditions."""
        if not all(map(self.knows, facts)):
            return False
        for fact in facts:
            self.trace.note(fact, self._reason(fact) or "", self)
        return True

    def establishes(self, fact: Fact, max_cost: int = 100) -> bool:
        """Whether arithmetic or, failing that, the identity and inequality rules show the fact. It never splits."""
        if self.proves(fact):
            return True
        if fact.op not in SIGNS or self.memo.get(("failed", fact), -1) >= max_cost or self.knows(fact.negated):
            return False
        try:
            if self.derives(fact, max_cost):
                return True
        except Split:
            pass
        self.memo["failed", fact] = max_cost
        return False

    def derives(self, fact: Fact, max_cost: int = 100) -> bool:
        """Whether the identity and inequality rules show the fact. They may ask for a split."""
        family = "identity" if fact.op == "==" else "inequality"
        return self.can_judge(fact) and bool(apply_rules(family, fact, self, max_cost))

    def require(self, *facts: Fact) -> None:
        """Side conditions: the rule declines unless all are established."""
        for fact in facts:
            if not self.establishes(fact):
                raise Stuck(fact)

    def decide(self, fact: Fact) -> bool:
        """Whether the fact holds throughout or fails throughout; if neither, raise `Split`."""
        if not self.can_judge(fact):
            raise Stuck(fact)
        for candidate in (fact, fact.negated):
            if self.proves(candidate):
                return candidate is fact
        moving = self.innermost(fact)
        if moving and moving.kind == "large":
            with suppress(Stuck):  # a split that the expansion asks for is cheaper than a search among the rules
                self._holds_nearby(fact, moving)
        if (not fact.expr.is_rational_function() or not fact.free_symbols) and not isinstance(fact.expr, ex.All):
            for candidate in (fact, fact.negated):
                if self.establishes(candidate):
                    return candidate is fact
        if moving and moving.kind in ("large", "near"):
            holds = self._holds_nearby(fact, moving)
            self.trace.note(fact if holds else fact.negated, "on a neighbourhood", self)
            return holds
        if not fact.free_symbols:
            raise Stuck(fact)
        raise self.split_on(fact)

    def split_on(self, fact: Fact) -> Split:
        """A split leaves the scope of each index that it does not mention, and may have no meaning where that index
        has no value. So it waits until such a range is known not to be empty."""
        absent = [one for one in self.bound if one.width is not None and one.symbol not in fact.free_symbols]
        if absent and (fact.expr.has(ex.Collective, ex.Binder) or not fact.expr.is_polynomial()):
            for place, variable in enumerate(absent):
                gone = {one.symbol for one in absent[place:]}
                outside = self.only([known for known in self.facts if not known.free_symbols & gone])
                if not outside.knows(ge(variable.width)):
                    return Split(ge(variable.width))
        return Split(fact)

    def sign(self, expr: ex.Expr) -> int:
        """The one sign that the expression has throughout; if there is none, raise `Split`."""
        if is_infinite(expr):
            return 1 if expr == ex.oo else -1
        return 1 if self.decide(gt(expr)) else -1 if self.decide(lt(expr)) else 0

    def signs(self, expr: ex.Expr) -> Signs:
        """The signs that arithmetic cannot rule out."""
        for sign in (1, -1):
            if self.knows(ge(sign * expr)):
                return frozenset({sign} if self.knows(gt(sign * expr)) else {0, sign})
        return ANY_SIGN

    def is_empty(self) -> bool:
        return self.problem().is_contradictory()

    def example(self) -> dict[ex.Expr, ex.Expr] | None:
        """A guess at a point of the context."""
        problem = self.problem()
        for symbol in sorted(self.symbols, key=str):
            problem.term(symbol)
        return problem.example()

    def problem(self, *goals: Fact) -> Problem:
        """The goals with the facts that bear on them, for the solver; with no goal, all the facts."""
        chosen = list(self.facts)
        if goals:
            linked = set().union(*(goal.free_symbols for goal in goals))
            chosen = []
            while more := [fact for fact in self.facts if fact not in chosen and subjects(fact) & linked]:
                chosen += more
                linked.update(*(fact.free_symbols for fact in more))
            chosen += self._neighbourhood(goals[0])
        chosen = [fact for fact in chosen if not fact.about_matrix]
        if about_members := [fact.expr for fact in (*chosen, *goals) if fact.expr.has(ex.Collective)]:
            chosen += facts_about(about_members, self)
        self.trace.spend()
        return Problem([*chosen, *goals], self)

    def note_step(
        self,
        rule: str,
        reference: str,
        before: ex.Expr | Statement | Node,
        after: ex.Expr | bool | None,
        **arguments: Argument,
    ) -> None:
        """Record a step that is not the whole of a registered rule. It is cross-checked like any other."""
        self.trace.record(Step(rule, reference, before, self, after, arguments=dict(arguments)))

    def _reason(self, fact: Fact) -> str | None:
        if fact not in self.memo:
            self.memo[fact] = None  # a question that leads back to itself gets no answer
            try:
                with self.trace.collecting(Step("", "", fact, self)):
                    self.memo[fact] = self._find_reason(fact)
            except BaseException:
                del self.memo[fact]
                raise
        return self.memo[fact]

    def _find_reason(self, fact: Fact) -> str | None:
        if not self.can_judge(fact):
            return None
        if fact in self.facts:
            return "assumed"
        if fact.about_matrix:
            return None
        if fact.op not in SIGNS:
            constant, rest = fact.expr.as_coeff_Add()
            if rest.is_integer:
                return "arithmetic" if constant.is_Integer == (fact.op == "integer") else None
            part = ex.Add(*(term for term in ex.Add.make_args(fact.expr) if not term.is_integer))
            if fact.op == "fraction" and _lies_between_integers(part, self):
                return "arithmetic"
            fractions = (known.expr for known in self.facts if known.op == fact.op == "fraction")
            if any(_is_whole_multiple(known, fact.expr) for known in fractions):
                return "arithmetic"
        else:
            possible = structural_signs(fact.expr, self)
            if possible <= SIGNS[fact.op]:
                return "signs of its parts"
            if not possible & SIGNS[fact.op]:
                return None
            if fact.op == "!=" and any(known.op == "fraction" for known in self.facts):
                bases = (part.base if part.is_Pow else part for part in ex.Mul.make_args(fact.expr))
                if all(base.is_nonzero or self.knows(Fact(base, "fraction")) for base in bases):
                    return "arithmetic"
            simpler = self._without_signed_factors(fact)
            if simpler != fact:
                return self._reason(simpler)
            if fact.op == ">=" and fact.expr.has(ex.Mean) and service("mean of a square")(fact.expr, self):
                return "the mean of a square"
        if is_plausible(fact, self, _SAMPLES) and self.problem(fact.negated).is_contradictory():
            return "real arithmetic (z3)"
        moving = self.innermost(fact)
        try:
            if moving and moving.kind in ("large", "near") and self._holds_nearby(fact, moving):
                return "on a neighbourhood"
        except (Split, Stuck):
            pass
        return None

    def _without_signed_factors(self, fact: Fact) -> Fact:
        if not (fact.expr.is_Mul or fact.expr.is_Pow):
            return fact
        kept = ex.S.One
        for factor in ex.Mul.make_args(fact.expr):
            base, exponent = factor.as_base_exp()
            signs = structural_signs(factor, self)
            if len(signs) > 1 and exponent.is_Integer and factor != fact.expr and -factor != fact.expr:
                signs = self.signs(factor)
            if signs in ({1}, {-1}):
                kept *= min(signs)
            elif exponent.is_Integer and (exponent > 0 or self.knows(ne(base))):
                kept *= base if exponent % 2 else base**2
            else:
                kept *= factor
        return Fact(kept, fact.op)

    def _neighbourhood(self, goal: Fact) -> list[Fact]:
        """True statements of how large a large variable is, for a goal in a variable introduced after it."""
        used, found = goal.free_symbols, []
        earlier = sorted(self.parameters & used, key=str)
        for variable in self.bound:
            x = variable.symbol
            if x not in used or variable is self.innermost(goal):
                continue
            if variable.kind == "large":
                for other in earlier:
                    found += [gt(x, _FAR * other), gt(x, -_FAR * other)]
                    found += [gt(x * gap, _FAR) for gap in (other, 1 - other) if self.knows(gt(gap))]
            elif variable.centre is not None:
                found += [gt(x, variable.centre - ex.Rational(1, _FAR)), lt(x, variable.centre + ex.Rational(1, _FAR))]
                for end in (0, 1, -1, *earlier):
                    found += [side(x, end) for side in (gt, lt) if self.knows(side(variable.centre, end))]
            earlier.append(x)
        return found

    def _holds_nearby(self, fact: Fact, moving: Bound) -> bool:
        if moving.centre is None:
            if fact.op not in SIGNS:
                raise Stuck(fact)
            return service("eventual sign")(fact.expr, moving.symbol, self) in SIGNS[fact.op]
        if ex.may_jump(fact.expr, moving.symbol):
            raise Stuck(fact)
        # By continuity, a strict relation at the centre holds around it.
        at_centre = fact.subs({moving.symbol: moving.centre})
        if self.decide(eq(at_centre.expr) if fact.op in SIGNS else Fact(at_centre.expr, "integer")):
            raise Stuck(fact)
        return self.decide(at_centre)


def _is_whole_multiple(value: ex.Expr, unit: ex.Expr) -> bool:
    """Whether the value is evidently an integer times the unit, plus an integer."""
    for x in unit.free_symbols:
        ours, theirs = ex.linear_parts(value, x), ex.linear_parts(unit, x)
        count = ours[0] / theirs[0] if ours and theirs and theirs[0].is_nonzero else ex.nan
        if count.is_integer and ex.expand_mul(value - count * unit).is_integer:
            return True
    return False


def _lies_between_integers(value: ex.Expr, context: Context) -> bool:
    ball = context_span(value, context).ball
    if ball.is_finite() and not ball.contains_integer():
        return True
    shifted = (fact.expr for fact in context.facts if fact.op == ">" and fact.expr.is_Add)
    return any(((u - value).is_integer or (u + value).is_integer) and context.knows(lt(u, 1)) for u in shifted)
