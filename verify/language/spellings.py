"""Finding what a name means: one of the language's own, or another system's spelling of it."""

import itertools
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from verify.functions import CONSTANTS, FUNCTION_NAMES, FUNCTIONS
from verify.language import tree as t
from verify.language.scope import Scope
from verify.language.spelling_table import MODULES, OTHER_THINGS, SPELLINGS

RANGED = {kind.__name__: kind for kind in (t.Integral, t.Sum, t.Product, t.Supremum, t.Infimum, t.Bounded, t.All)}
NAMED_RELATIONS = {"Eq": "==", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
OPERATORS = frozenset(
    {*RANGED, *NAMED_RELATIONS, "Limit", "LimSup", "Derivative", "Piecewise", "If", "Converges"}
    | {"And", "Or", "Not", "Implies"}
)
_USUAL_FLAGS = {"log=FALSE", "log.p=FALSE", "lower.tail=TRUE"}


@dataclass(frozen=True)
class Spelling:
    """A row of the table, for one name."""

    system: str
    name: str
    parameters: tuple[str, ...] | None  # None where any arguments are passed on
    optional: frozenset[str]
    flags: frozenset[str]
    meaning: str

    def takes(self, count: int, keywords: Collection[str], flags: Collection[str]) -> bool:
        """Whether it takes so many arguments by position, and these by name."""
        if self.parameters is None:
            return not keywords and not flags
        rest = set(self.parameters[count:])
        fits = count <= len(self.parameters) and rest - self.optional <= set(keywords) <= rest
        return fits and set(flags) - (_USUAL_FLAGS if self.system == "R" else set()) == self.flags

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.parameters or ['...'])}) is {self.meaning} in {self.system}"


@cache
def _table() -> tuple[dict[str, str], dict[str, list[Spelling]]]:
    """The constants and the functions, by name."""
    constants: dict[str, str] = {}
    functions: dict[str, list[Spelling]] = {}
    for system, rows in SPELLINGS.items():
        for head, meaning in rows.items():
            names, _, listed = head.removesuffix(")").partition("(")
            words = listed.split(", ")
            parameters = None if listed == "..." else tuple(word.rstrip("?") for word in words if "=" not in word)
            optional = frozenset(word[:-1] for word in words if word.endswith("?"))
            flags = frozenset(word for word in words if "=" in word)
            for name in names.split():
                if listed:
                    functions.setdefault(name, []).append(Spelling(system, name, parameters, optional, flags, meaning))
                else:
                    constants[name] = meaning
    return constants, functions


def without_modules(name: str) -> tuple[str, str]:
    """For `sp.special.gammaln`: `gammaln`, and the system that the modules mark, if any."""
    *path, last = re.split(r"\.|::", name)
    modules = list(itertools.takewhile(MODULES.__contains__, path))
    return ".".join([*path[len(modules) :], last]), MODULES[modules[-1]] if modules else ""


def last_module(name: str) -> str:
    """For `sp.special.gammaln`: `special`."""
    return ["", *re.split(r"\.|::", name)][-2]


def other_thing(name: str) -> str | None:
    """What a name such as `stats.gamma` is, where that is not the function that it looks like."""
    module, bare = last_module(name), without_modules(name)[0]
    rows = (row for modules, things in OTHER_THINGS.items() if module in modules.split() for row in things.items())
    return next((thing for names, thing in rows if bare in names.split()), None)


def constant_meaning(name: str) -> str | None:
    """The language's own text for a constant. A bare `e` is more often a symbol that was not declared."""
    bare, _ = without_modules(name)
    if bare in (*CONSTANTS, "True", "False"):
        return bare
    return "E" if bare == "e" != name else _table()[0].get(bare)


def is_own(name: str) -> bool:
    return name in FUNCTION_NAMES or name in OPERATORS


def is_function(name: str) -> bool:
    return is_own(name) or name in _table()[1]


def spellings_of(name: str) -> list[Spelling]:
    return _table()[1].get(name, [])


def meanings(
    name: str, system: str, count: int, keywords: Collection[str] = (), flags: Collection[str] = ()
) -> list[Spelling]:
    """What a call may mean elsewhere. Nothing where it is the language's own, and several where tools disagree."""
    rows = [row for row in spellings_of(name) if row.takes(count, keywords, flags)]
    if marked := [row for row in rows if row.system == system]:
        return marked
    if (name, count) in FUNCTIONS and not keywords and not flags:
        return []
    return list({(row.parameters, row.meaning): row for row in rows}.values())


def safe_spelling(name: str, scope: Scope) -> str:
    """A spelling of a function of one argument that none of the user's names hides: `Gamma` beside a symbol `gamma`."""
    other = name.capitalize()
    same = [row.meaning.partition("(")[0] for row in meanings(other, "", 1)] == [name]
    return other if same and other not in scope.symbols and other not in scope.macros else f"verify.{name}"


def hides_built_ins(scope: Scope) -> bool:
    return any(name in FUNCTION_NAMES or name in CONSTANTS for name in (*scope.symbols, *scope.macros))


def text_in(node: t.Node, scope: Scope) -> str:
    """The tree as text that has just this meaning when it is typed beside these symbols and macros."""
    if bound := t.bound_within(node).intersection(CONSTANTS):
        scope = scope.with_symbols(*bound)
    if not hides_built_ins(scope):
        return str(node)

    def respelled(part: t.Node) -> t.Node:
        part = t.map_children(part, respelled)
        if isinstance(part, t.Const) and scope.is_value(part.name):
            return t.Const(f"verify.{part.name}")
        if isinstance(part, t.Call) and part.name in FUNCTION_NAMES:
            if part.name in scope.symbols and len(part.args) == 1 and t.is_call(part.args[0], "+"):
                return replace(part, name=safe_spelling(part.name, scope))
            return replace(part, name=f"verify.{part.name}") if scope.macros.get(part.name) else part
        return part

    return str(respelled(node))


def function_names() -> list[str]:
    return sorted({*FUNCTION_NAMES, *OPERATORS}) + sorted(_table()[1])


def slip_for(word: str, known: Iterable[str]) -> str:
    """A suggestion where the word is a slip of the keyboard for a known name, and otherwise nothing.

    Mere likeness is not enough, because like names are different things: `lgamma`, `dgamma` and `gamma`.
    """
    meant = next((name for name in known if _is_slip(word.lower(), name.lower())), None)
    return f"Did you mean '{meant}'?" if meant else ""


def _is_slip(word: str, name: str) -> bool:
    """They differ only in case, in a doubled letter, in two swapped letters, or in the vowels inside a long name."""
    if len(name) < 3 or abs(len(word) - len(name)) > 1 or not word.isalpha():
        return word == name and len(name) > 1
    return _outline(word, len(name) > 5) == _outline(name, len(name) > 5) or name in _swaps(word)


@lru_cache(maxsize=1024)
def _swaps(word: str) -> frozenset[str]:
    return frozenset(word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(1, len(word) - 1))


@lru_cache(maxsize=4096)
def _outline(word: str, without_vowels: bool) -> str:
    return re.sub(r"(.)\1", r"\1", re.sub(r"(?<=..)[aeiou](?=.)", "", word) if without_vowels else word)
