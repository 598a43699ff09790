"""The ranges of free symbols, and the set of points that a claim speaks of."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from verify.language import tree as t
from verify.language.errors import InputError
from verify.language.expand import expand
from verify.language.grammar import read
from verify.language.matrix_domains import MatrixDomain, parse_matrix_domain
from verify.language.parser import parse_expression
from verify.language.rational import rational_value
from verify.language.scope import Scope, Sort
from verify.memo import cached_property

# An irrational coordinate, such as exp(-2), is a tree with no free symbol.
Point = Mapping[str, Fraction | t.Node]

_SHAPE = re.compile(
    r"(?P<sign>(?:strictly ?|non[- ]?)?(?:positive|negative))? ?"
    r"(?:(?P<integer>integers?|int|whole(?= number)|z|ℤ)|reals?|r|ℝ|float|numeric)? ?(?:numbers?)? ?(?:in |∈ ?)?"
    r"(?:(?P<left>[\[(])(?P<ends>.*)(?P<right>[\])])|(?P<op>[<>]=?)(?P<end>.+))?",
    re.IGNORECASE,
)
_LATEX_RANGE = re.compile(r"\$ ?(?:\\left)?([\[(])([^,$]+),([^,$]+?)(?:\\right)?([\])]) ?\$\s*$")
_SIGNS = {"positive": "> 0", "negative": "< 0", "nonnegative": ">= 0", "nonpositive": "<= 0"}
_HALF_LINES = {
    ">": "({}, oo)",
    ">=": "[{}, oo)",
    "≥": "[{}, oo)",
    "<": "(-oo, {})",
    "<=": "(-oo, {}]",
    "≤": "(-oo, {}]",
}
_DISPUTED = {
    r"naturals?( numbers?)?|n|ℕ": '"integer [0, oo)" or "integer [1, oo)"',
    r"whole numbers?": '"integer", "integer [0, oo)" or "integer [1, oo)"',
    r"probability|proportion|unit( interval)?": '"[0, 1]" or "(0, 1)"',
    r"[rℝ][_^]?[+₊⁺]": '"[0, oo)" or "(0, oo)"',
}
_EXAMPLES = 'Write a range such as "(0, 1]", "integer [1, oo)", "positive" or "real", or "vector(n)" or "matrix(n, p)".'


@dataclass(frozen=True)
class Domain:
    lo: t.Node = t.MINUS_INFINITY
    hi: t.Node = t.INFINITY
    lo_closed: bool = False
    hi_closed: bool = False
    integer: bool = False
    count: t.Node | None = None  # for a family p[1], ..., p[k]: the k; for w[k, m], its `TwoIndices`
    law: t.Node | None = None  # for a random symbol; the ends say more only where that is an `AnyLaw`
    matrix: MatrixDomain | None = None  # for a vector or a matrix, which has no ends

    @cached_property
    def sort(self) -> Sort:
        if self.matrix:
            return Sort.MATRIX | (Sort.RANDOM if self.law else Sort.NUMBER)
        sort = (Sort.INTEGER if self.integer else Sort.NUMBER) | (Sort.FAMILY if self.count else Sort.NUMBER)
        if isinstance(self.count, t.TwoIndices):
            sort |= Sort.TWO_INDICES
        if self.law:
            sort |= Sort.RANDOM | (Sort.EVENT if self.law == t.AnyLaw("event") else Sort.NUMBER)
        return sort

    @cached_property
    def names(self) -> frozenset[str]:
        """The other symbols that it speaks of."""
        sizes = self.matrix.sizes if self.matrix else ()
        return t.free_names(t.Items((self.lo, self.hi, *sizes, *filter(None, (self.count, self.law)))))

    def __str__(self) -> str:
        if self.law:
            values = replace(self, law=None, count=None)
            is_ranged = values != Domain() and isinstance(self.law, t.AnyLaw) and self.law.kind != "event"
            return f"{self.law} {values}" if is_ranged else str(self.law)
        if self.matrix:
            return str(self.matrix)
        span = f"{'[' if self.lo_closed else '('}{self.lo}, {self.hi}{']' if self.hi_closed else ')'}"
        return f"integer {span}" if self.integer else span

    def conditions(self, symbol: t.Node) -> tuple[t.Compare, ...]:
        """What the finite ends say of the symbol."""
        lower = t.compare(symbol, ">=" if self.lo_closed else ">", self.lo)
        upper = t.compare(symbol, "<=" if self.hi_closed else "<", self.hi)
        return tuple(bound for bound in (lower, upper) if bound.sides[1] not in (t.INFINITY, t.MINUS_INFINITY))


@dataclass(frozen=True)
class Space:
    """The admissible points: domains whose ends are constants, and core assumptions."""

    domains: Mapping[str, Domain]
    assumptions: tuple[t.Node, ...] = ()


def parse_domain(text: str, scope: Scope | None = None) -> Domain:
    if matrix := parse_matrix_domain(text, scope):
        return Domain(matrix=matrix)
    words = " ".join(_with_plain_brackets(text).split()).replace("≥", ">=").replace("≤", "<=")
    for pattern, choices in _DISPUTED.items():
        if re.fullmatch(pattern, words, re.IGNORECASE):
            raise InputError("books disagree on whether this domain has its ends", f"Write {choices}.", text)
    shape = _SHAPE.fullmatch(words)
    if not shape or not words or (shape["sign"] and (shape["left"] or shape["op"])):
        raise InputError("this is not a domain", _EXAMPLES, text)
    integer = bool(shape["integer"])
    if shape["sign"]:
        domain = parse_domain(_SIGNS[re.sub("strictly|[- ]", "", shape["sign"].lower())])
    elif shape["op"]:
        domain = parse_domain(_HALF_LINES[shape["op"]].format(shape["end"]), scope)
    else:
        domain = _range(shape["left"], shape["ends"], shape["right"], text, scope) if shape["left"] else Domain()
    return replace(domain, integer=integer)


def _with_plain_brackets(text: str) -> str:
    """`$(0, \\infty)$` as `($0$, $\\infty$)`."""
    return _LATEX_RANGE.sub(r"\1$\2$, $\3$\4", text)


def _range(left: str, inside: str, right: str, text: str, scope: Scope | None) -> Domain:
    listed = f"[{inside}]"
    pair = read(listed, scope)
    if pair.data != "group" or len(pair.children) != 2:
        raise InputError("a domain has two ends", _EXAMPLES, text)
    lo, hi = (parse_expression(listed[end.meta.start_pos : end.meta.end_pos], scope) for end in pair.children)
    if (left == "[" and lo == t.MINUS_INFINITY) or (right == "]" and hi == t.INFINITY):
        raise InputError("an infinite end is open", "Write a round bracket beside oo.", text)
    low, high = rational_value(lo), rational_value(hi)
    if lo == t.INFINITY or hi == t.MINUS_INFINITY or (low is not None and high is not None and low > high):
        raise InputError("the lower end lies above the upper one", "Write the smaller end first.", text)
    return Domain(lo, hi, left == "[", right == "]")


def _coordinate_text(value: Fraction | t.Node) -> str:
    if not isinstance(value, Fraction):
        return str(value)
    # A long terminating fraction reads better as a decimal: 1e-30, not 1/1e30.
    if value.denominator > 10_000 and pow(10, value.denominator.bit_length(), value.denominator) == 0:
        return ("-" if value < 0 else "") + str(t.Num(abs(value)))
    return str(t.number(value))


def point_text(point: Point) -> dict[str, str]:
    return {name: _coordinate_text(value) for name, value in point.items()}


def parse_point(texts: Mapping[str, str]) -> dict[str, Fraction | t.Node]:
    trees = {name: expand(parse_expression(text, Scope())) for name, text in texts.items()}
    return {name: node if (value := rational_value(node)) is None else value for name, node in trees.items()}
