"""From a tree as written to its core: macros and shorthand spelled out, and bound variables named apart."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from verify.functions import FUNCTIONS, Function
from verify.language import tree as t
from verify.language.errors import MAX_DEPTH, MAX_EXPANDED_NODES, InputError
from verify.language.parser import parse_expression
from verify.language.rational import rational_value
from verify.language.scope import Scope, Sort
from verify.language.shorthand import without_shorthand


@dataclass(frozen=True)
class Definition:
    parameters: tuple[str, ...]
    body: t.Node
    uses: frozenset[str] = frozenset()  # the declared symbols in its body, and in the macros that this calls


def expand(node: t.Node) -> t.Node:
    """The core of a tree that has no macro."""
    return Expander({}, Scope()).core(node, frozenset())


@cache
def _meaning(function: Function) -> Definition:
    return Definition(tuple(function.parameters.split()), parse_expression(function.meaning))


@dataclass(frozen=True)
class _Place:
    """Where a node stands: in the statement's own text, or in a macro's."""

    taken: frozenset[str]  # the names that a bound variable must avoid
    own: Mapping[str, t.Node] = field(default_factory=dict)  # what this text's parameters and bound variables became
    shared: Mapping[str, t.Node] = field(default_factory=dict)  # the same for declared symbols that the statement binds
    unshared: frozenset[str] = frozenset()  # declared symbols' names that enclosing macros bind
    macro: str = ""


class Expander:
    """Where the statement binds one of the scope's symbols, it binds it in the macros below too."""

    def __init__(self, macros: Mapping[str, Definition], scope: Scope, keeps_functions: bool = False) -> None:
        self.macros, self.scope = macros, scope
        self.keeps_functions = keeps_functions  # no function is then replaced by its meaning
        self.used_meaning = False
        self.in_laws: frozenset[str] = frozenset()  # random symbols and their parameters, see `_inside`
        self.varied: dict[str, set[str]] = defaultdict(set)  # for each macro, its symbols that the statement binds
        self.held: dict[str, set[str]] = defaultdict(set)  # and those that stay free under another macro's binder
        self.renamed_limits: list[tuple[str, t.Node]] = []  # each one's variable as it was written, and its body
        self.on_limit: Callable[[str, t.Node], None] | None = None  # told of each one with no last argument
        self._nodes = 0

    def core(self, node: t.Node, symbols: frozenset[str]) -> t.Node:
        """No bound variable in it is named like one of these symbols, or like a bound variable that its body uses."""
        self._nodes = 0
        core = self._visit(node, _Place(symbols | t.free_names(node)), 0)
        rational_value(core)  # refuses a tower of powers
        return core

    def _charge(self, depth: int) -> None:
        self._nodes += 1
        if self._nodes > MAX_EXPANDED_NODES:
            raise InputError(f"with its macros expanded this passes the limit of {MAX_EXPANDED_NODES:,} terms")
        if depth > MAX_DEPTH:
            raise InputError(f"with its macros expanded this is nested deeper than the limit of {MAX_DEPTH} levels")

    def _charge_copy(self, node: t.Node, depth: int) -> None:
        self._charge(depth)
        for part in t.children(node):
            self._charge_copy(part, depth + 1)

    def _definition(self, node: t.Macro | t.Call) -> Definition | None:
        if isinstance(node, t.Macro):
            return self.macros[node.name]
        function = FUNCTIONS.get((node.name, len(node.args)))
        if self.keeps_functions or not (function and function.meaning):
            return None
        self.used_meaning = True
        return _meaning(function)

    def _value(self, name: str, place: _Place) -> t.Node | None:
        if name in place.own:
            return place.own[name]
        if name in place.unshared:
            self.held[place.macro].add(name)
        if name in place.shared:
            self.varied[place.macro].add(name)
        return place.shared.get(name)

    def _visit(self, node: t.Node, place: _Place, depth: int) -> t.Node:
        def same_place(part: t.Node) -> t.Node:
            return self._visit(part, place, depth + 1)

        self._charge(depth)
        node = without_shorthand(node)
        if isinstance(node, t.Var) and (value := self._value(node.name, place)):
            self._charge_copy(value, depth)
            return value
        if isinstance(node, t.Indexed) and isinstance(renamed := self._value(node.name, place), t.Var):
            return t.Indexed(renamed.name, same_place(node.index))
        if isinstance(node, t.Macro | t.Call) and (definition := self._definition(node)):
            arguments = dict(zip(definition.parameters, map(same_place, node.args), strict=True))
            return self._visit(definition.body, replace(place, own=arguments, macro=node.name), depth + 1)
        if isinstance(node, t.Binder):
            if isinstance(node, t.Approach) and not node.side and self.on_limit:
                self.on_limit(node.var, same_place(node.point))
            if isinstance(node, t.Approach) and node.side == "+-":
                node = replace(node, side="")
            inside = self._inside(node, place)
            names = (str(inside.own[name]) for name in node.variables)
            body = self._visit(node.body, inside, depth + 1)
            self._refuse_matrix_as_number(node, body, inside)
            if isinstance(node, t.Approach) and inside.own[node.var] != t.Var(node.var):
                self.renamed_limits.append((node.var, body))
            return t.map_scopes(node, same_place, body, *names)
        core = t.map_children(node, same_place)
        if isinstance(core, t.Derivative) and not isinstance(core.by, t.Var | t.Indexed):
            raise InputError(f"a macro takes a derivative by '{core.by}', which is not a symbol")
        return core

    def _refuse_matrix_as_number(self, binder: t.Binder, body: t.Node, inside: _Place) -> None:
        """A 1 × 1 matrix is a number, so `Integral(exp(-x.T*x), (x, -oo, oo))` would pass for one over a line."""

        def is_matrix(name: str) -> bool:
            return name in self.scope.symbols and self.scope.has(name, Sort.MATRIX)

        if not self.scope.typed or (inside.macro and inside.macro not in self.macros):
            return
        for name in filter(is_matrix, t.bound_as_numbers(binder)):
            used, own = t.free_names(body), str(inside.own[name])
            if own in used and (any(map(is_matrix, used - {own})) or any(map(t.is_matrix_form, t.walk(body)))):
                cause = f"'{name}' is declared as a vector or a matrix, but here it would range over numbers"
                raise InputError(cause, f"Write ({name}, vector(n)) for all vectors, or give a number another name.")

    def _inside(self, binder: t.Binder, place: _Place) -> _Place:
        for name in binder.variables:
            # The statement's own binder keeps a name that a law uses, so that it is seen to bind it there too.
            new = name if name in self.in_laws and not place.macro else t.fresh_name(name, place.taken)
            place = replace(place, taken=place.taken | {new}, own={**place.own, name: t.Var(new)})
            if name in self.scope.symbols and self.scope.has(name, Sort.FAMILY) == binder.binds_families:
                if place.macro:
                    place = replace(place, unshared=place.unshared | {name})
                else:
                    place = replace(place, shared={**place.shared, name: t.Var(new)})
        return place
