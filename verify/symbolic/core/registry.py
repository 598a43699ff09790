"""The rule table, and the loop that tries a family of rules on a problem."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pkgutil import walk_packages
from typing import TYPE_CHECKING, Any

from verify import setbacks
from verify.symbolic import expressions as ex
from verify.symbolic.core.constants import Constants, with_fixed_values
from verify.symbolic.core.definedness import require_defined
from verify.symbolic.core.derivation import Split, Step, Stuck, Undefined
from verify.symbolic.facts import Fact

if TYPE_CHECKING:
    from verify.symbolic.core.context import Context

MAX_NESTING = 14
VALUE_FAMILIES = ("integral", "sum", "product", "limit", "supremum", "multiple integral")
_WITH_MATRICES = ("matrix", "vector law")
FAMILIES: tuple[str, ...] = (
    *VALUE_FAMILIES,
    "convergence",
    "equivalent",
    "rewrite",
    "identity",
    "inequality",
    *_WITH_MATRICES,
)
FAMILIES += ("law", "mean")
# The only goals that a family's rules are given. They reason about signs, which say nothing of being an integer.
_RELATIONS = {"identity": ("==",), "inequality": (">", ">=", "!=")}


@dataclass(frozen=True)
class Rule:
    name: str
    family: str
    reference: str
    cost: int
    apply: Callable[[Any, Context], Any]
    members: bool = False  # it takes the problems with members of families, which the other rules never see

    @property
    def statement(self) -> str:
        return " ".join((inspect.getdoc(self.apply) or "").split("\n\n")[0].split())

    @cached_property
    def by_user(self) -> bool:
        return not self.apply.__module__.startswith("verify.")


_RULES: dict[str, Rule] = {}
SERVICES: dict[str, Callable] = {}


def add_rules(rules: list[Rule]) -> None:
    """The table is kept in the order in which its rules are tried."""
    merged = _RULES | {known.name: known for known in rules}
    _RULES.clear()
    _RULES.update(sorted(merged.items(), key=lambda pair: (pair[1].cost, pair[0])))


def rule(
    name: str, family: str, reference: str = "", cost: int = 50, members: bool = False
) -> Callable[[Callable], Callable]:
    """Register `apply(problem, context)`, whose docstring states the rule. Cheaper rules are tried first.

    | family | problem | answer |
    |---|---|---|
    | integral, sum, product | `Integral`, `Sum` or `Product` over one variable | its value |
    | multiple integral | a `MultipleIntegral`, or integrals and sums directly nested | its value |
    | limit | `Lim(body, x)` or `LimSup(body, x)` as x -> oo | its value |
    | supremum | `Sup(body, x, lo, hi)`, for a body that is continuous there | its value |
    | convergence | an integral, sum or product | itself if it converges, else `oo` or `-oo` |
    | equivalent | a `Sought`: an integral or sum, and its large variable | an `Equivalent` |
    | rewrite | a call of a special function | a simpler equal expression |
    | identity, inequality | a `Fact` with `==`; one with `>`, `>=` or `!=` | True |
    | law, mean | a `Draw`; for the built-in rules only | a `Change` that keeps its law; its value's mean |
    | matrix | a `Fact` with matrices in it; for the built-in rules only | True |
    | vector law | a `Subject`: an expression in random vectors; for the built-in rules only | its `Known` law |

    A rule of your own gets and gives SymPy's expressions, and the built-in ones those of `symbolic.expressions`.
    A rule declines by returning None or raising `Stuck`, and raises `Undefined` where it shows that no value exists.
    """
    if family not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}, not {family!r}")

    def register(apply: Callable) -> Callable:
        new = Rule(name, family, reference, cost, apply, members)
        if new.by_user and family in _WITH_MATRICES:
            raise ValueError("a rule of your own is written with SymPy, and is given no matrices")
        if new.by_user and family in ("law", "mean"):
            raise ValueError("a rule of your own is written with SymPy, and is given no random variables")
        if new.by_user:
            _load_built_in_rules()
        if name in _RULES and not _RULES[name].by_user:
            raise ValueError(f"a built-in rule is already named {name!r}")
        add_rules([new])
        return apply

    return register


@cache
def _load_built_in_rules() -> None:
    package = import_module("verify.symbolic.rules")
    for module in walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)


def all_rules() -> list[Rule]:
    _load_built_in_rules()
    return list(_RULES.values())


def service(name: str) -> Callable:
    """What a layer above has put into `SERVICES` for the core's use."""
    _load_built_in_rules()
    return SERVICES[name]


def user_rules() -> list[Rule]:
    return [known for known in _RULES.values() if known.by_user]


def _converted(item: Any, convert: Callable[[Any], Any]) -> Any:
    """A problem or an answer of any family, with each expression in it converted."""
    if isinstance(item, Fact):
        return Fact(convert(item.expr), item.op)
    if isinstance(item, tuple):
        return type(item)._make(part if isinstance(part, int) else _converted(part, convert) for part in item)  # type: ignore[attr-defined]
    return item if item is None or isinstance(item, bool) else convert(item)


def _ask_in_sympy(chosen: Rule, problem: Any, context: Context) -> Any:
    """A user's rule is written with SymPy."""
    return _converted(chosen.apply(_converted(problem, ex.to_sympy), context), ex.S)


def apply_rule(chosen: Rule, problem: Any, context: Context, max_cost: int = 100) -> Any:
    """The rule's answer, recorded as a step; None if it declines."""
    trace = context.trace
    step = Step(chosen.name, chosen.reference, problem, context, by_user=chosen.by_user, max_cost=max_cost)
    try:
        with trace.collecting(step):
            step.after = _ask_in_sympy(chosen, problem, context) if chosen.by_user else chosen.apply(problem, context)
            if step.after is None or step.after is False:
                return None
            if chosen.family in VALUE_FAMILIES:
                require_defined(step.after, context)
    except Split as split:
        if split.fact.free_symbols <= context.symbols:
            raise
        return None  # the condition is on a variable of the rule's own
    except Undefined:
        if chosen.family not in (*VALUE_FAMILIES, "convergence", "mean"):
            return None
        if chosen.family == "mean":
            step.before, step.after = problem.stated(None)
        trace.record(step)
        raise
    except Stuck:
        return None
    except Exception as error:  # one faulty rule must not cost what the others can show
        setbacks.note_fault(f"the rule '{chosen.name}'", error)
        return None
    answer = step.after
    if chosen.family == "equivalent":  # recorded as what can be checked: the quotient tends to 1
        step.before, step.after = ex.Lim(problem.operator / answer.approximation, problem.x), ex.S.One
        step.arguments |= {"of": problem.operator, "order": answer.approximation}
    if chosen.family in ("law", "mean"):
        step.before, step.after = problem.stated(answer)
    trace.record(step)
    return answer


def apply_rules(family: str, problem: Any, context: Context, max_cost: int = 100) -> Any:
    """The answer of the first rule that has one; None if all decline."""
    trace = context.trace
    if len(trace.open) > MAX_NESTING or (family in _RELATIONS and problem.op not in _RELATIONS[family]):
        return None
    trace.spend()
    expr = problem.expr if isinstance(problem, Fact) else problem[0] if isinstance(problem, tuple) else problem
    members = family == "multiple integral" or expr.has(ex.Collective)
    hidden = family != "multiple integral" and (members or context.speaks_of_members)
    suited = [one for one in all_rules() if one.family == family and one.members == members and (members or not hidden)]
    if ex.has_matrices(expr):
        suited = suited if any(not isinstance(part, ex.Measure) for part in ex.collectives(expr)) else []
        suited[:0] = [one for one in all_rules() if one.family == "matrix" and isinstance(problem, Fact)]
    for known in suited:
        if known.cost > max_cost or any(step.rule == known.name and step.before == problem for step in trace.open):
            continue
        answer = apply_rule(known, problem, context, max_cost)
        if answer is not None:
            return answer
    # Nothing would be left of a problem that is one such part.
    whole = bool(problem.about_matrix) if isinstance(problem, Fact) else ex.is_collective(expr)
    return _with_constants(family, problem, expr, context, max_cost) if hidden and not whole else None


def in_closed_forms(expr: ex.Expr, context: Context) -> ex.Expr:
    """With each integral over members replaced by what a "rewrite" rule gives for it."""
    parts = [part for part in ex.collectives(expr) if isinstance(part, ex.BetaMoment | ex.TiltedMean)]
    forms = {part: form for part in parts if (form := apply_rules("rewrite", part, context)) is not None}
    return expr.xreplace(forms) if forms else expr


def _with_constants(family: str, problem: Any, expr: ex.Expr, context: Context, max_cost: int) -> Any:
    """The ordinary rules' answer, with each member and each sum over members as a plain symbol."""
    if isinstance(problem, Fact):
        problem = Fact(expr := with_fixed_values(in_closed_forms(expr, context), context), problem.op)
    constants = Constants.of([expr], context)
    plain, large = constants.hidden(expr), getattr(problem, "x", expr.variable if isinstance(expr, ex.Lim) else None)
    if plain.has(ex.Collective, ex.nan) or (large is not None and constants.moves_with(plain, large)):
        return None
    problem = _converted(problem, constants.hidden)
    try:
        with context.trace.aside() as work:
            known = isinstance(problem, Fact) and constants.context.proves(problem)
            answer = known or apply_rules(family, problem, constants.context, max_cost)
    except Split as split:
        raise context.split_on(Fact(constants.shown(split.fact.expr), split.fact.op)) from None
    except Undefined:
        context.trace.adopt(work)
        raise
    if answer is not None:
        context.trace.adopt(work)
        context.trace.open[-1].arguments |= constants.glossary(plain)
    return _converted(answer, constants.shown)
