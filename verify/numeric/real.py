"""The algebra of extended reals, in which every core tree can be evaluated."""

from collections.abc import Callable
from operator import truediv

from flint import arb, fmpq

from verify.functions import PRIMITIVES
from verify.functions.arithmetic import divide, power
from verify.functions.scalars import Infinite, Scalar, Unknown, difference, sign
from verify.language import tree as t
from verify.numeric.calls import SCALAR_FUNCTIONS
from verify.numeric.climbing import Climber
from verify.numeric.compiler import Algebra, exact_ratio, is_ratio
from verify.numeric.derivative import Differentiator
from verify.numeric.integral import compile_integral
from verify.numeric.integral_forms import compile_special
from verify.numeric.limits import compile_limit
from verify.numeric.mixture import compile_mixture, gamma_mixture
from verify.numeric.optimisers import Locator
from verify.numeric.run import Env, Evaluator
from verify.numeric.slopes import in_half_turns
from verify.numeric.sums import Multiplier, compile_sum
from verify.numeric.supremum import Maximiser

# On a ball, Arb's method is finite only where the function is real, so no further check is needed.
_SELF_CHECKING = {record.name: record.method for record in PRIMITIVES if record.method}
_SELF_CHECKING |= {"expm1": "expm1", "log1p": "log1p"}
_SHORT_BITS = 10  # exact at any working precision


def _stable_form(node: t.Call) -> t.Node | None:
    """The same value, by a function that loses no digits or that is exact more often."""
    match node.name, node.args:
        case "log", (t.Call("+", (t.Num(1), rest) | (rest, t.Num(1))),):
            return t.Call("log1p", (rest,))
        case "+", (t.Call("exp", args), t.Call("neg", (t.Num(1),))):
            return t.Call("expm1", args)
        case "+", (t.Num(1), t.Call("neg", (t.Call("exp", args),))):
            return t.Call("neg", (t.Call("expm1", args),))
        case "^", (t.Const("E"), exponent):
            return t.Call("exp", (exponent,))
        case "log", (t.Const("E"),):
            return t.number(1)
    return in_half_turns(node)


def _unary(method: Callable[[arb], arb], careful: Callable[[Scalar], Scalar], f: Evaluator) -> Evaluator:
    def evaluate(env: Env) -> Scalar:
        x = f(env)
        return y if type(x) is arb and (y := method(x)).is_finite() else careful(x)

    return evaluate


def _quotient(f: Evaluator, g: Evaluator) -> Evaluator:
    def evaluate(env: Env) -> Scalar:
        x, y = f(env), g(env)
        on_balls = type(y) is not Infinite if type(x) is arb else type(y) is arb and type(x) is fmpq
        return z if on_balls and (z := x / y).is_finite() else divide(x, y)

    return evaluate


def _power(f: Evaluator, g: Evaluator) -> Evaluator:
    def evaluate(env: Env) -> Scalar:
        x, y = f(env), g(env)
        return z if type(x) is arb and type(y) is not Infinite and (z := x**y).is_finite() else power(x, y)

    return evaluate


def _by_constant(name: str, f: Evaluator, y: fmpq) -> Evaluator:
    """A quotient or a power. A ball holds most such constants exactly, and then none is converted at each point."""
    operate: Callable = truediv if name == "/" else pow
    careful = divide if name == "/" else power
    ball = arb(y) if y.height_bits() < _SHORT_BITS and y.q & (y.q - 1) == 0 else y

    def evaluate(env: Env) -> Scalar:
        x = f(env)
        return z if type(x) is arb and (z := operate(x, ball)).is_finite() else careful(x, y)

    return evaluate


def _supremum(real: Algebra, node: t.Supremum) -> Evaluator:
    """One within another takes the square of the samples, so a smooth top in several variables is sought first."""
    one_by_one, whole = Maximiser(real, node), t.as_optimiser(node)
    if not whole.others:
        return one_by_one
    together = Climber(real, whole)

    def evaluate(env: Env) -> Scalar:
        try:
            return together.supremum(env)
        except Unknown:
            return one_by_one(env)

    return evaluate


def _operator(real: Algebra, node: t.Operator) -> Evaluator | None:
    match node:
        case t.Integral() if mixture := gamma_mixture(node):
            return compile_mixture(real, mixture, lambda: compile_integral(real, node))
        case t.Integral():
            return compile_integral(real, node)
        case t.Sum():
            return compile_sum(real, node)
        case t.Product():
            return Multiplier(real, node)
        case t.Limit():
            return compile_limit(real, node)
        case t.Supremum():
            return _supremum(real, node)
        case t.Optimiser(body, var, (), (t.Items((lo, hi)),), operator):
            return Locator(real, t.Supremum(body if operator == "ArgMax" else t.Call("neg", (body,)), var, lo, hi))
        case t.Optimiser() if node.is_number:
            return Climber(real, node).place
        case t.Derivative():
            return Differentiator(real, node)
    return None


def _extension(real: Algebra, node: t.Node) -> Evaluator | None:
    if not isinstance(node, t.Call):
        return _operator(real, node) if isinstance(node, t.Operator) else None
    if stable := _stable_form(node):
        return real.compile(stable)
    if node.name in _SELF_CHECKING and len(node.args) == 1:
        return _unary(getattr(arb, _SELF_CHECKING[node.name]), real.functions[node.name], real.compile(node.args[0]))
    if node.name in ("/", "^") and not is_ratio(node):
        if (y := exact_ratio(node.args[1])) is not None:
            return _by_constant(node.name, real.compile(node.args[0]), y)
        return (_quotient if node.name == "/" else _power)(*map(real.compile, node.args))
    return compile_special(real, node)


REAL = Algebra(SCALAR_FUNCTIONS, lambda x, y: sign(difference(x, y)), _extension)
