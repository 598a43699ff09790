"""The grammar of expressions: text in, Lark's parse tree out."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

import lark

from verify.language.errors import MAX_EXPRESSION_CHARACTERS, InputError
from verify.language.scope import Scope
from verify.language.spellings import is_function

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
NAME = rf"[^\W\d{SUPERSCRIPTS}][^\W{SUPERSCRIPTS}]*"
# A dollar sign inside \text{...} opens a formula there, and does not close this one.
LATEX = r"\$\$?(?:\\(?:text[a-z]*|mbox)\{[^{}]*\}|\\[\s\S]|[^$\\])++\$\$?"
KEYWORDS = ("and", "or", "as")

_GRAMMAR = rf"""
?start: implication
?implication: either (IMPLIES implication)?
?either: both (("or" | BAR | "||" | "∨") both)*
?both: negation (("and" | "&" | "&&" | "∧") negation)*
?negation: NOT negation | near
?near: chain | near "as" [NAME] NAME _ARROW sum [SIDE]
     | sum _ARROW sum MODE "as" [NAME] NAME _ARROW sum [SIDE] -> tends
?chain: sum (RELATION sum)*
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: SIGN signed | power
?power: atom ("**" | "^") signed | atom
?atom: NUMBER -> number
     | (NAME | QUALIFIED | INFINITY) -> name
     | STRING -> string
     | LATEX -> latex
     | (NAME | QUALIFIED) "(" _items? ")" -> call
     | NAME "[" _items "]" -> indexed
     | atom SUPERSCRIPT -> superscript
     | atom FACTORIAL -> factorial
     | atom _TRANSPOSE -> transposed
     | atom "[" _items "]" -> entry
     | "(" implication ")"
     | "(" (item "," _items?)? ")" -> group
     | "[" _items? "]" -> group
     | "{{" _items? "}}" -> group
_items: item ("," item)* ","?
?item: implication | NAME _ARROW sum -> rule

IMPLIES.2: /<==?>|==?>|[⇒⟹⇔⟺]|implies\b/
BAR: /\|(?!\|)|given\b/
MODE: /in\s+(probability|distribution)\b/
NOT: /¬|!(?!=)|~(?=\s*\()/
RELATION: /==|!=|<=|>=|[<>=≤≥≠~]/
FACTORIAL.2: /!!?(?!=)|(?<!\s)!(?===)/
SIDE.2: /[+-](?=\s*([),&|∧∨⇒⟹]|==?>|$|(and|or|as|implies)\b))/
SIGN: /\+|-(?!>)/
TIMES: /\*(?!\*)|\/\/?|%\/?%/
_TRANSPOSE: /\.T\b/
_ARROW: "->" | "→"
NUMBER: /([0-9]+(_[0-9]{{3}})*\.?[0-9]*|\.[0-9]+)(([eE]|\*\^)[+-]?[0-9]+)?(L\b)?/
QUALIFIED.2: /{NAME}((\.|::){NAME})+/
NAME: /{NAME}/
INFINITY: "∞"
STRING: /'[^']*'|"[^"]*"/
LATEX: /{LATEX}/
SUPERSCRIPT: /⁻?[{SUPERSCRIPTS}]+/
%ignore /[\s\u200b\ufeff]+/
"""

# One character for one, so that a caret still points at what was typed.
_TYPOGRAPHY = str.maketrans("−–×·⋅∗÷∕‘’“”⩽⩾∼", "--****//''\"\"≤≥~")

_ADVICE = {
    "|": "Write Abs(x) for |x|.",
    "√": "Write sqrt(x).",
    "%": "Write a %% b for a remainder, and 5/100 for 5%.",
    "\\": "LaTeX goes between dollar signs.",
    "$": "LaTeX goes between two dollar signs.",
    ",": "Decimals take a point, and several conditions are joined by 'and'.",
    ")": "This bracket closes nothing, or a term is missing before it.",
}
_RELATION = re.compile("[<>=≤≥≠~]")


def plain_name(name: str) -> str:
    """The ordinary letters behind the mathematical italics and variant Greek that a PDF gives."""
    return unicodedata.normalize("NFKC", str(name))


@cache
def _parser(positions: bool = True) -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", propagate_positions=positions)


@lru_cache(maxsize=512)
def _parsed(text: str, positions: bool) -> lark.Tree:
    """Remembered, since the steps of a derivation repeat their hypotheses."""
    return _parser(positions).parse(text)


def read(text: str, scope: Scope | None = None, positions: bool = True) -> lark.Tree:
    """The `positions` of its parts take nearly half of the time, and a printed text needs them only for its errors."""
    if len(text) > MAX_EXPRESSION_CHARACTERS:
        raise InputError(f"the expression is longer than the limit of {MAX_EXPRESSION_CHARACTERS:,} characters")
    try:
        return _parsed(_with_negations(text.translate(_TYPOGRAPHY), scope or Scope()), positions)
    except lark.UnexpectedInput as error:
        ended = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        raise _explain(text, len(text) if ended else error.pos_in_stream or 0) from None


def _with_negations(text: str, scope: Scope) -> str:
    """`not` is no keyword, because a symbol, a macro or a bound variable may have that name."""
    if "not" not in text or scope.macros.get("not"):
        return text
    is_name = scope.is_value("not") or re.search(r"\bnot\s*([,)[]|->|$)", text)
    return re.sub(r"\bnot(?=\s*\()" if is_name else r"\bnot\b", "¬  ", text)


def column_of(part: Any) -> int:
    """Where a token or a part of the parse tree starts."""
    return (part.start_pos if isinstance(part, lark.Token) else getattr(part.meta, "start_pos", 0)) or 0


def joined_lines(text: str, column: int) -> InputError:
    """The error for a relation that starts at this column, on the line after another."""
    before, after = text[:column].strip().split("\n")[-1].strip(), text[column:].split("\n")[0].strip()
    as_one = f"'{before} {after}' on one line" if after.startswith("-") else "an operator to go on with the first"
    return InputError(
        "relations stand on several lines with no operator between them, which reads in two ways",
        f"Write '{before} and {after}' for both to hold, or {as_one}.",
        text,
        column,
    )


def _explain(text: str, column: int) -> InputError:
    before, after = text[:column].rstrip(), text[column:]
    if after.strip() in ("", "+", "-"):
        advice = "A bracket is not closed." if text.count("(") > text.count(")") else "A term is missing."
        return InputError("the expression ends too early", advice, text, column)
    if re.search(r"[\w)\].!]$", before) and re.match(r"[\w(∞]", after):
        if "\n" in text[len(before) : column] and _RELATION.search(before) and _RELATION.search(after):
            return joined_lines(text, column)
        called = re.search(rf"({NAME})(\s*\^\s*\d+|[{SUPERSCRIPTS}]+)?$", before[-40:])
        if called and is_function(called[1]):
            advice = f"Write {called[1]}(x){called[2] or ''} for a function's value, and * between factors."
        elif re.match(r"(if|else|for|when|where|in|xor|iff|mod)\b", after):
            advice = "Conditions go under 'assume', before '=>' or in Piecewise, and ranges under [symbols]."
        else:
            advice = "Write * between factors, as in 2*x."
        return InputError("two terms stand side by side", advice, text, column)
    return InputError(f"unexpected '{after[0]}'", _ADVICE.get(after[0], ""), text, column)
