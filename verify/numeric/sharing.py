"""Values that serve again within one claim, whose steps share their sides, their integrals and their points.

A shared value is charged its effort again, so sharing saves time and leaves the counted effort as it was.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from flint import arb, fmpq

from verify.functions.scalars import Infinite, NoValue, Scalar, Unknown, accuracy
from verify.language import tree as t
from verify.numeric.compiler import Algebra
from verify.numeric.run import RUN, Env, Evaluator

FINISHED: ContextVar[dict[Hashable, Any] | None] = ContextVar("finished", default=None)


@contextmanager
def sharing_values() -> Iterator[None]:
    """Within the block, a value that reached its accuracy serves again under any effort that covers its cost."""
    outer = FINISHED.get()
    token = FINISHED.set({} if outer is None else outer)
    try:
        yield
    finally:
        FINISHED.reset(token)


class _Estimate(NamedTuple):
    value: arb
    scale: int
    evaluations: float


def _terms(node: t.Node, name: str) -> Iterator[t.Node]:
    if isinstance(node, t.Call) and node.name == name:
        for part in node.args:
            yield from _terms(part, name)
    else:
        yield node


def _form(real: Algebra, node: t.Node, var: str) -> Callable[[Env], Hashable]:
    """The same for two formulas that differ only in the order of terms and factors, and in how they spell a rational.

    It raises NoValue where a constant is not exact.
    """
    if var not in t.free_names(node) and not isinstance(node, t.Items):
        constant = real.compile(node)

        def exact(env: Env) -> Hashable:
            if type(value := constant(env)) is not fmpq and type(value) is not Infinite:
                raise Unknown
            return str(value)

        return exact
    match node:
        case t.Call("+" | "*" as name):
            parts = [_form(real, part, var) for part in _terms(node, name)]
            return lambda env: (name, frozenset(Counter([part(env) for part in parts]).items()))
        case t.Call() | t.Items():
            head, parts = getattr(node, "name", ""), [_form(real, part, var) for part in t.children(node)]
            return lambda env: (head, *[part(env) for part in parts])
    return lambda _: None  # the variable


def shared_integral(real: Algebra, node: t.Integral, evaluate: Evaluator, cost: float) -> Evaluator:
    """The steps of a limit sample the same integrals at the same places, each time spelled a little differently.

    `cost` is the effort for one value of the integrand.
    """
    parts = t.Items((node.body, node.lo, node.hi))
    moving = (part for part in t.walk(node.body) if node.var in t.free_names(part))
    if t.contains(parts, t.Operator) or not all(isinstance(part, t.Call | t.Items | t.Var) for part in moving):
        return evaluate
    forms = [_form(real, node.body, node.var), _form(real, node.lo, ""), _form(real, node.hi, "")]

    def shared(env: Env) -> Scalar:
        finished, run = FINISHED.get(), env[RUN]
        if finished is None or run.rigorous or run.depth > 1:
            return evaluate(env)
        try:
            key = (run.bits, run.depth, *[form(env) for form in forms])
        except NoValue:
            return evaluate(env)
        if (known := finished.get(key)) and known.scale >= run.scale:
            run.estimated = True
            run.spend(min(known.evaluations * cost, run.work + 1))  # no further than the evaluations would have got
            return known.value
        work, value = run.work, evaluate(env)
        if type(value) is arb and accuracy(value) >= run.bits:
            finished[key] = _Estimate(value, run.scale, (work - run.work) / cost)
        return value

    return shared
