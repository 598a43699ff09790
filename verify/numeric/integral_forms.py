"""Special functions as integrals or series, for the parameters at which Arb's own methods are slow or fail."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from flint import arb, ctx

from verify.functions import FUNCTIONS
from verify.functions.hypergeometric import HYPER_INTEGRALS
from verify.functions.scalars import Imprecise, Infinite, Scalar, Undefined, Unknown
from verify.language import tree as t
from verify.numeric.calls import compiled, compiled_condition
from verify.numeric.compiler import Algebra, all_of
from verify.numeric.run import RUN, Env, Evaluator


def _evaluate(
    real: Algebra,
    forms: Mapping[str, str],
    function: Callable[..., Scalar],
    names: list[str],
    args: Evaluator,
    env: Env,
) -> Scalar:
    values: list[Any] = args(env)
    try:
        value = function(*values)
    except Unknown as error:
        value = error
    if type(value) is arb and value.rel_accuracy_bits() > ctx.prec // 4:
        env[RUN].spend(ctx.prec // 32)
        return value
    flat = [x for value in values for x in (value if isinstance(value, list) else [value])]
    large = any(type(p) is not Infinite and abs(p) > 300 for p in flat[:-1])
    env[RUN].spend(ctx.prec // (2 if large else 32))
    # With small parameters, more precision is the quicker cure.
    hopeless = type(value) is Unknown or (large and type(value) in (Imprecise, arb))
    inner = dict(zip(names, flat, strict=True)) | {RUN: env[RUN]}
    for when, form in forms.items() if hopeless else ():
        if compiled_condition(real, when)(inner):
            try:
                return compiled(real, form)(inner)
            except Undefined:
                raise Unknown from None
    if isinstance(value, Unknown):
        raise value
    return value


def compile_special(real: Algebra, node: t.Call) -> Evaluator | None:
    forms: Mapping[str, str]
    match node.name, node.args:
        case "hyper", (t.Items(upper), t.Items(lower), _):
            forms = HYPER_INTEGRALS.get((len(upper), len(lower)), {})
            names = [*(f"a{i}" for i in range(len(upper))), *(f"b{i}" for i in range(len(lower))), "z"]
        case name, args if record := FUNCTIONS.get((name, len(args))):
            forms, names = record.integrals, record.parameters.split()
        case _:
            return None
    if not forms:
        return None
    return partial(_evaluate, real, forms, real.functions[node.name], names, all_of(list(map(real.compile, node.args))))
