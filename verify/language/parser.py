"""From text to a tree, with every name resolved and every call checked."""

import unicodedata
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

from lark import Token, Tree

from verify.functions import CONSTANTS, FUNCTION_NAMES
from verify.language import matrix_calls, spellings
from verify.language import tree as t
from verify.language.errors import MAX_DEPTH, MAX_DIGITS
from verify.language.grammar import SUPERSCRIPTS, column_of, plain_name, read
from verify.language.random_calls import RandomReader, is_bar
from verify.language.scope import Scope, Sort
from verify.language.two_readings import refuse_hidden_factorial, refuse_two_readings, refuse_unclear_reach

_RELATION_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "=": "=="}
_EQUIVALENCES = {"<=>", "<==>", "⇔", "⟺"}
_DIGITS = str.maketrans(SUPERSCRIPTS, "0123456789", "_L")


def parse(text: str, scope: Scope | None = None) -> t.Node:
    """An expression or a statement. With no scope, any name is a symbol and any unknown function a macro."""
    return _parse(_Builder.build, text, scope)


def parse_expression(text: str, scope: Scope | None = None) -> t.Node:
    return _parse(_Builder.value, text, scope)


def parse_statement(text: str, scope: Scope | None = None) -> t.Node:
    return _parse(_Builder.statement, text, scope)


def parse_law(text: str, scope: Scope) -> t.Node:
    """A law, or a macro that may stand for one."""
    return _parse(_Builder.subject, text, scope)


def parse_claim(text: str, scope: Scope) -> t.Node:
    """A statement that is claimed, and not merely assumed."""
    return _parse(_Builder.statement, text, scope, claimed=True)


def parse_printed(text: str, scope: Scope | None = None) -> t.Node:
    """For text that a tree has printed. An error may point to the wrong place in it."""
    return _Builder(text, scope).build(read(text, scope, positions=False))


def _parse(
    build: Callable[["_Builder", Tree], t.Node], text: str, scope: Scope | None, claimed: bool = False
) -> t.Node:
    whole = read(text, scope)
    if not (scope and scope.typed):
        return build(_Builder(text, scope), whole)
    refuse_two_readings(whole, text, scope)
    node = build(_Builder(text, scope), whole)  # which bounds the depth for the checks below
    if claimed and "!=" in text:
        refuse_hidden_factorial(whole, text, scope)
    if "as" in text:
        refuse_unclear_reach(whole, text, scope)
    return node


class _Builder(RandomReader):
    def __init__(self, text: str, scope: Scope | None) -> None:
        super().__init__(text, scope)
        self.orders: set[int] = set()  # the identities of the calls that stand for O(...) or o(...)

    @staticmethod
    @cache
    def template(text: str, parameters: tuple[str, ...]) -> t.Node:
        return parse(text, Scope(typed=False).with_symbols(*parameters))

    def build(self, part: Any) -> t.Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error(part, f"the expression is nested deeper than the limit of {MAX_DEPTH} levels")
        node = getattr(self, f"_{part.data}")(part, *part.children)
        self.depth -= 1
        return node

    def value(self, part: Any) -> t.Node:
        node = self.build(part)
        if isinstance(node, t.STATEMENTS):
            raise self.error(part, "a value is needed here, not a relation")
        return node

    def statement(self, part: Any) -> t.Node:
        node = self.as_event(self.build(part))
        if not isinstance(node, t.STATEMENTS):
            raise self.error(part, "a relation is needed here", "Compare two sides with == != < <= > or >=.")
        return node

    def _implication(self, _: Tree, left: Any, arrow: Token, right: Any) -> t.Node:
        first, second = self.as_event(self.build(left)), self.as_event(self.build(right))
        if not (isinstance(first, t.STATEMENTS) and isinstance(second, t.STATEMENTS)):
            raise self.error(arrow, f"'{arrow}' stands between two relations", "Write >= for 'at least'.")
        forward = t.Implies(self.negatable(first, left), second)
        chained = right.data == "implication" and "(" not in self.text[arrow.end_pos : column_of(right)]
        if chained and _EQUIVALENCES & {arrow, right.children[1]}:
            raise self.error(arrow, "a chain with '<=>' reads in two ways", "Add brackets, or join pairs with 'and'.")
        if arrow not in _EQUIVALENCES:
            return forward
        return self.within_limit(arrow, t.And((forward, t.Implies(self.negatable(second, right), first))))

    def _negation(self, _: Tree, __: Token, part: Any) -> t.Node:
        return t.Not(self.negatable(self.statement(part), part))

    def _either(self, whole: Tree, *parts: Any) -> t.Node:
        return self.given((whole,)) or t.Or(tuple(self.statement(part) for part in parts if not is_bar(part)))

    def _both(self, _: Tree, *parts: Any) -> t.Node:
        return t.And(tuple(map(self.statement, parts)))

    def _chain(self, _: Tree, *parts: Any) -> t.Node:
        if len(parts) == 3 and (node := self.distributed(*parts) or self.same_members(*parts)):
            return node
        for op in parts[1::2]:
            if op == "~":
                raise self.error(op, "'~' needs a variable and a point", "Write f ~ g as x -> oo, or X ~ law.")
        ops = tuple(_RELATION_SPELLINGS.get(op, str(op)) for op in parts[1::2])
        return t.Compare(tuple(map(self.value, parts[::2])), ops)

    def approach(self, kind: Token | None, name: Token, point: Any, sign: Token | None) -> tuple[str, t.Node, t.Side]:
        var, target = plain_name(name), self.value(point)
        side: Any = {"integer": "integer", "real": "+-"}.get(kind or "", str(sign or ""))
        if kind and (sign or not side):
            raise self.error(kind, "this is no way to approach a point", "Write as x -> 0+, or as integer n -> oo.")
        self.check_side(point, target, side)
        return var, target, side

    def _tends(self, _: Tree, body: Any, limit: Any, words: Token, *arrow: Any) -> t.Node:
        var, target, side = self.approach(*arrow)
        mode: Any = words.split()[-1]
        with self.binding(var):
            pair = (self.value(body), self.value(limit) if mode == "probability" else self.subject(limit))
        return t.Tends(t.Items(pair), var, target, side, mode)

    def _near(self, _: Tree, body: Any, *arrow: Any) -> t.Node:
        var, target, side = self.approach(*arrow)
        with self.binding(var, Sort.INTEGER if side == "integer" else Sort.NUMBER):
            if body.data == "chain" and len(body.children) == 3:
                left, op, right = body.children
                if laws := self.distributed(left, op, right):
                    return t.Tends(t.Items((laws.body, laws.law)), var, target, side)
                orders = self.order_terms(right, alone=True) if op in ("=", "==") else []
                if len({order.children[0] for order in orders}) > 1:
                    raise self.error(right, "O(...) and o(...) cannot stand in one sum", "Keep the larger term.")
                if orders or op == "~":
                    self.orders.update(map(id, orders))
                    pair = t.Items((self.value(left), self.value(right)))
                    return t.Growth(pair, var, target, side, "==" if orders else "~")
            return t.Eventually(self.statement(body), var, target, side)

    def order_terms(self, part: Any, alone: bool = False) -> list[Tree]:
        """The calls of O and o that are terms of a sum, or factors of such terms."""
        if part.data == "call" and len(part.children) == 2 and (letter := part.children[0]) in ("O", "o"):
            return [part] if not self.scope.macros.get(letter) or (alone and letter == "O") else []
        if part.data in ("sum", "signed"):
            return [order for term in part.children if isinstance(term, Tree) for order in self.order_terms(term)]
        if part.data == "product":
            factors = zip(["*", *part.children[1::2]], part.children[::2], strict=True)
            return next(filter(None, (self.order_terms(factor) for op, factor in factors if op == "*")), [])
        return []

    def _sum(self, _: Tree, first: Any, *rest: Any) -> t.Node:
        others = (self._signed(_, sign, term) for sign, term in zip(rest[::2], rest[1::2], strict=True))
        return t.Call("+", (self.value(first), *others))

    def _product(self, whole: Tree, first: Any, *rest: Any) -> t.Node:
        if self.depth + 2 * sum({"*": 0, "/": 1}.get(op, 2) for op in rest[::2]) > 2 * MAX_DEPTH:
            raise self.error(whole, f"the expression is nested deeper than the limit of {MAX_DEPTH} levels")
        factors = [self.value(first)]
        for op, part in zip(rest[::2], rest[1::2], strict=True):
            factor = self.value(part)
            if op == "*":
                factors.append(factor)
            elif op == "%%":
                factors = [t.Call("Mod", (_multiplied(factors), factor))]
            else:
                quotient = t.Call("/", (_multiplied(factors), factor))
                factors = [quotient if op == "/" else t.Call("floor", (quotient,))]
        return _multiplied(factors)

    def _signed(self, _: Tree, sign: Token, part: Any) -> t.Node:
        return t.Call("neg", (self.value(part),)) if sign == "-" else self.value(part)

    def _power(self, _: Tree, base: Any, exponent: Any) -> t.Node:
        return t.Call("^", (self.value(base), self.value(exponent)))

    def _superscript(self, whole: Tree, base: Any, raised: Token) -> t.Node:
        exponent = self._number(whole, raised.lstrip("⁻"))
        return t.Call("^", (self.value(base), t.Call("neg", (exponent,)) if raised[0] == "⁻" else exponent))

    def _number(self, whole: Tree, digits: str) -> t.Node:
        if len(digits) < 4 and digits.isascii() and digits.isdigit():
            return t.number(int(digits))  # which is shared
        digits = digits.translate(_DIGITS).replace("*^", "e")
        exponent = digits.lower().partition("e")[2]
        if abs(float(exponent or 0)) > MAX_DIGITS:
            raise self.error(whole, f"the number has more digits than the limit of {MAX_DIGITS:,}")
        return t.Num(Fraction(Decimal(digits)))

    def _factorial(self, _: Tree, part: Any, sign: Token) -> t.Node:
        name = "factorial" if sign == "!" else "factorial2"
        if name not in FUNCTION_NAMES:
            advice = "Write (n!)! for the factorial of n!, and a Product for the double factorial."
            raise self.error(sign, "'!!' reads in two ways", advice)
        return t.Call(name, (self.value(part),))

    def _rule(self, whole: Tree, *_: Any) -> t.Node:
        raise self.error(whole, "an arrow cannot stand here", "Write Limit(f, x, 0), or f < g as x -> 0.")

    def _string(self, whole: Tree, _: Token) -> t.Node:
        raise self.error(whole, "quoted text belongs only in a limit's last argument")

    def _latex(self, _: Tree, token: Token) -> t.Node:
        from verify.language.dollars import read_latex  # which would slow every start

        return read_latex(self.text, column_of(token), column_of(token) + len(token), self.scope, parse)

    def _group(self, whole: Tree, *parts: Any) -> t.Node:
        if given := self.given(parts):
            return given
        raise self.error(whole, "a list cannot stand here", "Group with round brackets; decimals take a point.")

    def _transposed(self, _: Tree, part: Any) -> t.Node:
        return t.matrix_call("transpose", self.value(part))

    def _entry(self, _: Tree, matrix: Any, *indices: Any) -> t.Node:
        return matrix_calls.read_entry(self, self.value(matrix), indices)

    def _name(self, _: Tree, token: Token) -> t.Node:
        name = plain_name(token)
        if name.endswith(".T"):  # which was read as one name, like `np.pi`
            stem = Token.new_borrow_pos("QUALIFIED" if "." in name[:-2] else "NAME", name[:-2], token)
            return self._transposed(_, Tree("name", [stem]))
        if self.scope.has(name, Sort.FAMILY):
            if self.whole_families:
                return t.Family(t.Var(name))
            raise self.error(token, f"'{name}' needs an index", f"Write {name}[1].")
        if name in self.scope.symbols:
            return t.Var(name)
        if self.scope.macros.get(name) == 0:
            return t.Macro(name)
        meaning = spellings.constant_meaning(name)
        if self.open and token.type == "NAME" and meaning != name and name not in ("inf", "π"):
            return t.Var(name)
        if meaning in ("True", "False"):
            return t.Truth(meaning == "True")
        if meaning:
            return t.Const(meaning) if meaning in CONSTANTS else self.template(meaning, ())
        if name in self.scope.macros:
            raise self.error(token, f"'{name}' takes {self.scope.macros[name]} argument(s)")
        raise self.error(token, f"'{name}' is not declared", self.advice_on(token))

    def advice_on(self, token: Token) -> str:
        name = plain_name(token)
        if any(unicodedata.decomposition(letter).startswith("<super>") for letter in token):
            hint = "Write ^ for a power."
        elif name == "e":
            hint = "Write E for Euler's number."
        elif spellings.is_function(name) and len(name) > 2:
            hint = f"The function takes its argument in brackets: {name}(x)."
        elif len(name) > 1 and all(letter in self.scope.symbols for letter in name):
            hint = f"Write {'*'.join(name)} for a product."
        else:
            hint = spellings.slip_for(name, [*self.scope.symbols, *self.scope.macros, *CONSTANTS])
        return f"{hint} Free symbols are declared under [symbols].".lstrip()

    def _indexed(self, _: Tree, token: Token, *parts: Any) -> t.Node:
        name = plain_name(token)
        if matrix_calls.may_have_entries(self, name, len(parts)):
            return matrix_calls.read_entry(self, self._name(_, token), parts)
        if self.open or self.scope.has(name, Sort.FAMILY):
            if self.scope.has(name, Sort.TWO_INDICES):
                if len(parts) != 2:
                    raise self.error(token, f"'{name}' takes two indices", f"Write {name}[i, j].")
                return t.Indexed(name, t.TwoIndices(*map(self.value, parts)))
            if len(parts) > 1:
                raise self.error(parts[1], f"'{name}' takes one index")
            return t.Indexed(name, self.value(parts[0]))
        # Mathematica's functions start with a capital; beta[1] is a family that was not declared.
        is_call = self.scope.macros.get(name) or (name[0].isupper() and spellings.is_function(name))
        if is_call and not self.scope.is_value(name) and (name != "D" or len(parts) > 1):
            return self.call(token, parts, square=True)
        advice = f'Declare it as "{name}[k]", or use round brackets for a function.'
        raise self.error(token, f"'{name}' is not an indexed symbol", advice)

    def _call(self, whole: Tree, token: Token, *parts: Any) -> t.Node:
        if id(whole) in self.orders:
            return t.Order(str(token), self.value(parts[0]))
        return self.call(token, parts)


def _multiplied(factors: list[t.Node]) -> t.Node:
    return factors[0] if len(factors) == 1 else t.Call("*", tuple(factors))
