"""The degree of a tree that is a polynomial by its form."""

from verify.language import tree as t


def degree(node: t.Node, var: str) -> int | None:
    """As a polynomial in the variable."""
    if var not in t.free_names(node):
        return 0
    match node:
        case t.Var():
            return 1
        case t.Call("+" | "neg" | "*" as name, args):
            degrees = [found for arg in args if (found := degree(arg, var)) is not None]
            return None if len(degrees) < len(args) else sum(degrees) if name == "*" else max(degrees)
        case t.Call("/", (top, bottom)) if degree(bottom, var) == 0:
            return degree(top, var)
        case t.Call("^", (base, t.Num(power))) if power.denominator == 1 and (inner := degree(base, var)):
            return inner * power.numerator
        case t.Integral(body, bound, lo, hi) if t.INFINITY not in t.walk(t.Items((lo, hi))):
            match degree(body, var), degree(body, bound), degree(t.Call("+", (lo, hi)), var):
                case int(outer), int(own), int(ends):
                    return outer + (own + 1) * ends
    return None


def is_affine(node: t.Node, names: frozenset[str]) -> bool:
    """Whether the node is at most of the first degree in these symbols together."""
    one = min(names, default="")
    return degree(t.substitute(node, dict.fromkeys(names, t.Var(one))), one) in (0, 1)
