"""Facts as real and integer arithmetic for z3. A term that is not polynomial becomes an unknown with true bounds."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import flint
import z3

from verify import setbacks
from verify.budget import cpu_seconds
from verify.functions import Function
from verify.symbolic import expressions as ex
from verify.symbolic.bounds.balls import as_fraction, constant_bounds
from verify.symbolic.bounds.conditions import alternatives
from verify.symbolic.bounds.samples import context_span
from verify.symbolic.bounds.signs import structural_signs
from verify.symbolic.facts import Fact, ge, gt, integer

if TYPE_CHECKING:
    from verify.symbolic.core.context import Context

STEPS = 60_000
_BACKSTOP_SECONDS = 1.5  # of CPU time, for the work that z3 does not count
_LONG = 2500
# z3 multiplies out and factors before it counts a step: the product of ten sums of two terms takes it a gigabyte.
_FEW_SYMBOLS, _MOST_TERMS = 6, 400
_MAX_DEGREE = 24
_MAX_ROOT = 6
_SIGN_TESTS = {-1: "<", 0: "=", 1: ">"}
_MOST_COMPARED = 4
_MODELS_KEPT = 3
_LARGEST_COEFFICIENT = 10**4


class _Query(NamedTuple):
    text: str  # formulas about v0, v1, ...
    unknowns: int
    nonlinear: bool
    steps: int


class _Session:
    """What one claim's problems share, since z3 takes longer to set these up than to solve most problems.

    No assertion passes from a problem to the next.
    """

    def __init__(self) -> None:
        self.context = z3.Context()
        self._over_reals = z3.Tactic("qfnra-nlsat", self.context).solver()
        self._general: z3.Solver | None = None
        self._parsers: dict[int, z3.ParserContext] = {}
        self._models: deque[z3.ModelRef] = deque(maxlen=_MODELS_KEPT)

    def has_solution(self, problem: z3.BoolRef) -> bool:
        """Whether that of a recent problem is one: questions about one context differ only in their last facts."""
        return any(z3.is_true(model.eval(problem, model_completion=True)) for model in self._models)

    def keep(self, model: z3.ModelRef) -> None:
        if "root-obj" not in (text := model.sexpr()) and len(text) < _LONG:  # or it may be slow to try
            self._models.appendleft(model)

    def check(self, query: _Query, problem: z3.BoolRef, seconds: float) -> tuple[z3.CheckSatResult, z3.Solver]:
        if query.nonlinear:
            (solver := self._over_reals).reset()
        else:
            solver = self._emptied()
        solver.set(rlimit=query.steps, timeout=int(1000 * seconds), ctrl_c=False)
        solver.add(problem)
        status = solver.check()
        if not query.nonlinear and status != z3.unknown:  # one that was stopped halfway is not used again
            self._general = solver
        return status, solver

    def _emptied(self) -> z3.Solver:
        solver, self._general = self._general, None
        if solver is None:
            (solver := z3.SimpleSolver(self.context)).set("smt.string_solver", "none")
        else:
            solver.pop()
        solver.push()
        return solver

    def parsed(self, query: _Query) -> z3.BoolRef:
        declared = 1 << max(query.unknowns.bit_length(), 4)
        # A parser that fails keeps what it has read for the next text, so only one that succeeds is put back.
        if (parser := self._parsers.pop(declared, None)) is None:
            parser = z3.ParserContext(self.context)
            parser.from_string("".join(f"(declare-const v{place} Real)" for place in range(declared)))
        (parsed,) = parser.from_string(f"(assert (and true {query.text}))")
        self._parsers[declared] = parser
        return parsed


_session = cache(_Session)


def reset() -> None:
    """Forget all state, so that one claim's answers do not depend on the claims before it."""
    _session.cache_clear()
    _status.cache_clear()


def _numeral(value: ex.Expr | Fraction) -> str:
    # Python refuses to print an integer of more than 4300 digits.
    top, bottom = value.numerator, value.denominator
    text = f"{flint.fmpz(abs(top))}.0"
    text = text if bottom == 1 else f"(/ {text} {flint.fmpz(bottom)}.0)"
    return f"(- {text})" if top < 0 else text


class Problem:
    """A conjunction of facts, in SMT-LIB. The context tells the signs and bounds of a non-polynomial term."""

    def __init__(self, facts: list[Fact], context: Context, coarse: bool = False) -> None:
        self.context = context
        self.coarse = coarse  # then a function is tied to its argument only if that is a symbol
        self.names: dict[ex.Expr, str] = {}
        self.assertions: list[str] = []
        self.integrality: list[str] = []
        self.nonlinear = self.sprawling = False
        self.transcendental = any(fact.expr.has(ex.pi, ex.exp, ex.log, ex.erf, ex.erfc) for fact in facts)
        for fact in facts:
            self.add(fact)

    def add(self, fact: Fact, given: Iterable[Fact] = ()) -> None:
        """Assert that the fact holds wherever all of `given` do."""
        if fact.op in ("integer", "fraction"):
            whole = f"(is_int {self.term(fact.expr)})"
            claim, lines = whole if fact.op == "integer" else f"(not {whole})", self.integrality
        else:
            claim, lines = self.relation(fact), self.assertions
        premises = " ".join(map(self.relation, given))
        lines.append(f"(=> (and {premises}) {claim})" if premises else claim)

    def relation(self, fact: Fact) -> str:
        self.sprawling |= len(fact.free_symbols) > _FEW_SYMBOLS and ex.expanded_terms(fact.expr) > _MOST_TERMS
        term = self.term(fact.expr)
        if fact.op == ">" and is_integer_polynomial(fact.expr):
            return f"(>= {term} 1.0)"  # survives when integers are relaxed to reals
        return f"({ {'==': '=', '!=': 'distinct'}.get(fact.op, fact.op) } {term} 0.0)"

    def term(self, expr: ex.Expr) -> str:
        if expr.is_Rational:
            return _numeral(expr)
        if expr.is_Add or expr.is_Mul:
            self.nonlinear |= expr.is_Mul and sum(not part.is_Rational for part in expr.args) > 1
            return f"({'+' if expr.is_Add else '*'} {' '.join(map(self.term, expr.args))})"
        if expr.is_Pow and expr.exp.is_Integer and 1 < abs(expr.exp) <= _MAX_DEGREE:
            return self.power(expr.base if expr.exp > 0 else 1 / expr.base, abs(expr.exp))
        if isinstance(expr, ex.Abs | ex.sign):
            inner = self.term(expr.args[0])
            above, below = (inner, f"(- {inner})") if isinstance(expr, ex.Abs) else ("1.0", "(- 1.0)")
            return f"(ite (> {inner} 0.0) {above} (ite (< {inner} 0.0) {below} 0.0))"
        if isinstance(expr, ex.Min | ex.Max):
            best, *others = map(self.term, expr.args)
            for other in others:
                best = f"(ite ({'<' if isinstance(expr, ex.Min) else '>'} {best} {other}) {best} {other})"
            return best
        if expr not in self.names:
            self.names[expr] = f"v{len(self.names)}"
            self.describe(expr, self.names[expr])
        return self.names[expr]

    def power(self, base: ex.Expr, exponent: int) -> str:
        self.nonlinear |= exponent > 1
        return f"(* 1.0 {' '.join([self.term(base)] * exponent)})"

    def describe(self, expr: ex.Expr, name: str) -> None:
        say, kind = self.assertions.append, type(expr).__name__
        signs = sorted(structural_signs(expr, self.context))
        say(f"(or false {' '.join(f'({_SIGN_TESTS[sign]} {name} 0.0)' for sign in signs)})")
        if ((expr.is_Symbol or ex.is_collective(expr)) and expr.is_integer) or kind in ("floor", "ceiling"):
            self.integrality.append(f"(is_int {name})")
        if not expr.free_symbols and (bounds := constant_bounds(expr)):
            say(f"(<= {_numeral(bounds[0])} {name} {_numeral(bounds[1])})")
        elif not (expr.is_Symbol or (expr.is_Pow and expr.exp.is_Rational and expr.exp.q <= _MAX_ROOT)):
            self.describe_span(expr, name)
        if expr.is_Pow:
            # Exact constant roots make the solver compute with algebraic numbers, so most get only their bounds.
            if expr.free_symbols or expr.exp == -1 or (expr.base.is_Rational and not self.transcendental):
                self.describe_power(expr, name)
        elif kind in ("hyper", "lowergamma", "uppergamma"):
            self.describe_special(expr)
        elif isinstance(expr, ex.Function) and expr.record and (expr.args[-1].is_Symbol or not self.coarse):
            self.describe_call(expr, expr.record)

    def describe_call(self, call: ex.Function, record: Function) -> None:
        values = record.named(call.args) | {"f": call}
        for when, bound in record.bounds.items():
            (facts,) = alternatives(bound, values)
            for given, fact in product(alternatives(when, values), facts):
                self.add(fact, given)
        if record.arity == 1 and record.trend:
            self.compare_with_others(call, "<" if record.trend > 0 else ">")

    def describe_special(self, call: ex.Expr) -> None:
        """A series of positive terms exceeds its first, and a part of the gamma integral is less than the whole."""
        x = call.args[-1]
        if isinstance(call, ex.hyper):
            if all(self.context.knows(ge(a)) for a in call.ap) and all(self.context.knows(gt(b)) for b in call.bq):
                self.add(ge(call, 1), [ge(x)])
                self.add(gt(call, 1), [gt(x), *map(gt, call.ap)])
            self.describe_polynomial(call)
        elif (s := call.args[0]).free_symbols and self.context.knows(gt(s)):
            self.add(ge(ex.gamma(s), call), [ge(x)])
            self.add(gt(ex.gamma(s), call), [gt(x)])

    def describe_polynomial(self, call: ex.hyper) -> None:
        """The bounds on Jacobi's and Laguerre's polynomials (DLMF 18.14.1, 18.14.8)."""
        knows, x = self.context.knows, call.argument
        if len(call.bq) != 1 or len(call.ap) > 2 or not any(knows(integer(a)) and knows(ge(-a)) for a in call.ap):
            return
        c, total = call.bq[0], ex.Add(*call.ap)
        given = [ge(c, 1)] if len(call.ap) == 1 else [ge(1, x), ge(2 * c, 1), ge(2 * c, total + 1), gt(total + 1, c)]
        for side in (1, -1):
            self.add(ge(ex.exp(x / 2) if len(call.ap) == 1 else ex.S.One, side * call), [ge(x), *given])

    def describe_span(self, expr: ex.Expr, name: str) -> None:
        lo, hi = context_span(expr, self.context)
        with flint.ctx.workprec(24):
            for relation, end in ((">=", lo.lower()), ("<=", hi.upper())):
                if end.is_zero() or 1e-9 < abs(end) < 1e9:
                    self.assertions.append(f"({relation} {name} {_numeral(as_fraction(end))})")

    def compare_with_others(self, call: ex.Expr, order: str) -> None:
        """A strictly monotone function keeps or reverses the order of its arguments."""
        others = [other for other in self.names if other.func == call.func and len(other.args) == 1 and other != call]
        others = [other for other in others if other.args[0].is_Symbol or not self.coarse]
        points = [(self.term(other.args[0]), self.names[other]) for other in others[:_MOST_COMPARED]]
        if ex.E in self.names and call.func in (ex.exp, ex.log):
            points.append(("1.0", self.names[ex.E]) if call.func == ex.exp else (self.names[ex.E], "1.0"))
        u, y = self.term(call.args[0]), self.names[call]
        for v, z in points:
            self.assertions.append(f"(and (= (< {u} {v}) ({order} {y} {z})) (= (= {u} {v}) (= {y} {z})))")

    def describe_power(self, expr: ex.Expr, name: str) -> None:
        base, exponent, say = self.term(expr.base), expr.exp, self.assertions.append
        if exponent == -1:
            self.nonlinear = True
            say(f"(or (= {base} 0.0) (= (* {name} {base}) 1.0))")
        elif exponent.is_Rational and 1 < exponent.q <= _MAX_ROOT and abs(exponent.p) <= _MAX_DEGREE:
            root = ex.Pow.as_written(expr.base, ex.Rational(1, exponent.q))
            if exponent.p == 1:
                say(f"(=> (>= {base} 0.0) (and (>= {name} 0.0) (= {self.power(expr, exponent.q)} {base})))")
            elif exponent > 0:
                say(f"(=> (>= {base} 0.0) (= {name} {self.power(root, exponent.p)}))")
            else:
                self.nonlinear = True
                say(f"(=> (> {base} 0.0) (= (* {name} {self.power(root, -exponent.p)}) 1.0))")
        else:
            e = self.term(exponent)
            above = f"(or (and (> {base} 1.0) (> {e} 0.0)) (and (< {base} 1.0) (< {e} 0.0)))"
            one = f"(or (= {base} 1.0) (= {e} 0.0))"
            say(f"(=> (> {base} 0.0) (and (> {name} 0.0) (= (> {name} 1.0) {above}) (= (= {name} 1.0) {one})))")
            past = f"(or (and (> {base} 1.0) (> {e} 1.0)) (and (< {base} 1.0) (< {e} 1.0)))"
            same = f"(or (= {base} 1.0) (= {e} 1.0))"
            say(f"(=> (> {base} 0.0) (and (= (> {name} {base}) {past}) (= (= {name} {base}) {same})))")

    def text(self, integers: bool) -> str:
        lines = [*self.assertions, *(self.integrality if integers else [])]
        return "\n".join(lines)

    def solve(self, steps: int = STEPS) -> z3.CheckSatResult:
        return _status(self._last_query(steps))

    def _last_query(self, steps: int) -> _Query:
        if self.sprawling:
            return _Query("", 0, False, steps)  # with nothing asserted, any point will do
        if self.nonlinear:
            # Only over the reals is nonlinear arithmetic decidable, so that goes first.
            relaxed = _Query(self.text(integers=False), len(self.names), True, steps)
            if not self.integrality or _status(relaxed) == z3.unsat:
                return relaxed
        return _Query(self.text(integers=True), len(self.names), False, steps // 10 if self.nonlinear else steps)

    def is_contradictory(self) -> bool:
        # On a long nonlinear problem each step is slow.
        length = sum(map(len, self.assertions)) if self.nonlinear else 0
        return self.solve(STEPS if length < _LONG else STEPS * _LONG // (4 * length)) == z3.unsat

    def example(self) -> dict[ex.Expr, ex.Expr] | None:
        """Values at or near a solution of the arithmetic. The true functions may not agree: it is a guess."""
        status, solver = _run(self._last_query(STEPS))
        if status != z3.sat:
            return None
        model, values = solver.model(), {}
        for expr, name in self.names.items():
            if expr.is_Symbol:
                values[expr] = _number(model.eval(z3.Real(name, solver.ctx), model_completion=True))
        return values


def _number(value: z3.ArithRef) -> ex.Expr:
    """A short quadratic's root stays exact, since a strict inequality may fail just there. Others are rounded."""
    if not z3.is_algebraic_value(value):
        return ex.Rational(value.as_fraction())
    near = ex.Rational(value.approx(12).as_fraction())
    match [ex.Rational(coefficient.as_fraction()) for coefficient in value.poly()]:
        case [c, b, a] if max(map(abs, (c, b, a))) < _LARGEST_COEFFICIENT:
            middle = -b / (2 * a)
            return middle + ex.sign(near - middle) * ex.sqrt(middle**2 - c / a)
    return near


def is_integer_polynomial(expr: ex.Expr) -> bool:
    if expr.is_Add or expr.is_Mul:
        return all(map(is_integer_polynomial, expr.args))
    if expr.is_Pow:
        return expr.exp.is_Integer and expr.exp > 0 and is_integer_polynomial(expr.base)
    return bool((expr.is_Atom or ex.is_collective(expr)) and expr.is_integer)


@lru_cache(maxsize=2048)
def _status(query: _Query) -> z3.CheckSatResult:
    problem = _session().parsed(query)
    if _session().has_solution(problem):
        return z3.sat
    status, solver = _run(query, problem)
    if status == z3.sat and len(query.text) < 4 * _LONG:  # z3 is slow to print a number of many digits
        _session().keep(solver.model())
    return status


def _run(query: _Query, problem: z3.BoolRef | None = None) -> tuple[z3.CheckSatResult, z3.Solver]:
    """The solver's model lasts until the next run."""
    allowed, problem = _BACKSTOP_SECONDS, _session().parsed(query) if problem is None else problem
    while True:
        started, cpu_started = time.monotonic(), cpu_seconds()
        status, solver = _session().check(query, problem, allowed)
        if status != z3.unknown or time.monotonic() - started < allowed:
            return status, solver
        if (used := cpu_seconds() - cpu_started) > _BACKSTOP_SECONDS / 2:
            setbacks.note_solver_time_out()
            return status, solver
        # z3's timer runs on real time, most of which went to other processes.
        allowed *= _BACKSTOP_SECONDS / max(used, _BACKSTOP_SECONDS / 20)
