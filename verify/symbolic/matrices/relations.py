"""The relations among some letters at a context's points, and the normal form of a matrix or a trace under them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product
from typing import Any

from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Step
from verify.symbolic.facts import eq, ne
from verify.symbolic.matrices.certificates import Multiple, Terms, certificate_text
from verify.symbolic.matrices.completion import Field, Rule, System, add_to, in_given_relations
from verify.symbolic.matrices.known import known, knows

FIRST_OVERLAPS = 60  # enough for the inverses of a textbook identity, in a few milliseconds
_MOST_TRACES = 150
_MOST_LINES = 8  # of the relations that a step lists


@lru_cache(maxsize=4096)
def weight_of(letter: ex.Letter) -> int:
    """Heavy letters are rewritten away first. Vectors weigh nothing, so that a word with a number in it stays."""
    if isinstance(letter, ex.Inverse) and letter.inner.letter is None:
        return 1 + max((sum(map(weight_of, word)) for word in letter.inner.terms), default=0)
    return int(not isinstance(letter, ex.Slot) and 1 not in (letter.rows, letter.columns))


def trace_order(trace: ex.Trace) -> tuple:
    return sum(map(weight_of, trace.word)), *ex.word_order(trace.word)


@lru_cache(maxsize=20_000)
def _letters_in(part: ex.Node) -> frozenset[ex.Letter]:
    """But not those under an operator, which nothing here rewrites, and which need a value only on its range."""
    if isinstance(part, ex.Binder):
        return frozenset()
    own = frozenset([part] if isinstance(part, ex.Letter) else [])
    return own.union(*map(_letters_in, part.args)) if part.has(ex.Letter) else own


def _alphabet(values: tuple[ex.Node, ...], context: Context) -> frozenset[ex.Letter]:
    letters = {letter for value in values for letter in _letters_in(value)}
    letters = {letter for letter in letters if letter.free_symbols <= context.symbols}
    for slot in [letter for letter in letters if isinstance(letter, ex.Slot)]:
        letters.update(one.letter for one in ex.slots(slot.sizes) if one.letter)
    return frozenset({*letters, *(letter.T for letter in letters)})


def _given(letters: list[ex.Letter], context: Context) -> Iterator[tuple[str, Terms]]:
    """What is known to be 0, each with the reason. The words are left just as they are put together."""
    minus_one = ex.S.NegativeOne
    for matrix in known(context).zero:
        for one in dict.fromkeys((matrix, matrix.T)):
            yield "an assumption", list(one.terms.items())
    for letter in letters:
        if isinstance(letter, ex.Inverse):
            terms = letter.inner.terms.items()
            yield "the inverse", [*(((*word, letter), c) for word, c in terms), ((), minus_one)]
            yield "the inverse", [*(((letter, *word), c) for word, c in terms), ((), minus_one)]
        elif isinstance(letter, ex.Slot) and letter.place == 0 and not letter.is_turned:
            parts = [slot.letter for slot in ex.slots(letter.sizes)]
            yield "blocks of the identity", [*(((part, part.T), ex.S.One) for part in parts if part), ((), minus_one)]
    for first, second in product(letters, repeat=2):
        if first.columns == second.rows and (joined := ex.joined(first, second)) is not None:
            yield "a product of two factors", [((first, second), minus_one), *joined.terms.items()]
    for first, second in combinations([letter for letter in letters if letter.is_known("diagonal")], 2):
        if first.rows == second.rows:
            yield "diagonal matrices commute", [((first, second), ex.S.One), ((second, first), minus_one)]


class Relations:
    """For the letters of some values, and of the context's equations."""

    def __init__(self, alphabet: frozenset[ex.Letter], context: Context) -> None:
        self.context = context
        letters = sorted(alphabet, key=ex.simplest_first)
        self._code = {letter: chr(0x100 + place) for place, letter in enumerate(letters)}
        self._letter = {code: letter for letter, code in self._code.items()}
        weights = {code: weight_of(letter) for code, letter in self._letter.items()}
        given = [pair for pair in _given(letters, context) if all(set(word) <= alphabet for word, _ in pair[1])]
        self.field = Field(c for _, terms in given for _, c in terms)
        rules = []
        for reason, terms in given:
            rules.append(rule := Rule({}, reason=reason))
            for word, c in terms:
                add_to(rule.zero, self._encoded(word), self.field.element(c))
        self.system = System(
            [rule for rule in rules if rule.zero],
            self.field.one,
            lambda word: sum(map(weights.__getitem__, word)),
            lambda c: knows(ne(self.field.expression(c)), context),
        )
        self.system.complete(FIRST_OVERLAPS)
        self._solved: dict[ex.Expr, ex.Expr] = {}
        self._examined: set[ex.Expr] = set()
        self._balances = list(known(context).balances)

    @staticmethod
    def among(context: Context, *values: ex.Node) -> Relations:
        facts = known(context)
        key = (Relations, alphabet := _alphabet((*values, *facts.zero, *facts.balances), context))
        if key not in context.memo:
            context.trace.spend()
            context.memo[key] = Relations(alphabet, context)
        return context.memo[key]

    def deepen(self, overlaps: int) -> bool:
        """Whether there was more to find."""
        if self.system.is_complete or self.system.overlaps_tried >= overlaps:
            return False
        self.system.complete(overlaps)
        self._examined = set()
        return True

    def split_on_doubts(self) -> None:
        """Ask for a case of its own if a relation could not be used because its leading coefficient may be 0."""
        for coefficient in map(self.field.expression, self.system.doubtful):
            if not ex.has_matrices(coefficient) and not knows(eq(coefficient), self.context):
                raise Split(ne(coefficient))

    def _encoded(self, word: ex.Word) -> str:
        return "".join(map(self._code.__getitem__, word))

    def _decoded(self, word: str) -> ex.Word:
        return tuple(map(self._letter.__getitem__, word))

    def _rewritten(self, word: ex.Word) -> Terms:
        if not self._code.keys() >= set(word):  # a law of two neighbours has made a new letter
            return [(word, ex.S.One)]
        rest, _ = self.system.reduced(self._encoded(word))
        return [(self._decoded(text), self.field.expression(c)) for text, c in rest.items()]

    def matrix(self, matrix: ex.Matrix) -> ex.Matrix:
        """In normal form, and so are the traces in its coefficients."""
        terms = ((new, scale * c) for word, scale in matrix.terms.items() for new, c in self._rewritten(word))
        reduced = ex.polynomial(matrix.rows, matrix.columns, terms) if self.system.rules else matrix
        if not reduced.has(ex.Trace):
            return reduced
        return reduced.with_terms((word, self.number(c)) for word, c in reduced.terms.items())

    def number(self, expr: ex.Expr) -> ex.Expr:
        """With each trace in normal form, but for those inside a matrix."""
        if not expr.has(ex.Trace) or not (self.system.rules or self._balances or self._solved):
            return expr
        pending = [*_traces(expr), *(trace for balance in self._balances for trace in _traces(balance))]
        while pending and len(self._examined) < _MOST_TRACES:
            if (trace := pending.pop()) not in self._examined:
                self._examined.add(trace)
                for value in self._other_forms(trace):
                    pending += _traces(value)
                    self._equate(trace - value)
        while self._balances:
            self._equate(self._balances.pop())
        return self._substituted(expr)

    def _other_forms(self, trace: ex.Trace) -> Iterator[ex.Expr]:
        word = trace.word
        forms = [word, ex.transposed(word)] if trace.matrix.is_number else ex.rotations(word)
        rewritten = [(form, terms) for form in forms if (terms := self._rewritten(form)) != [(form, 1)]]
        yield from dict.fromkeys(ex.Trace(ex.polynomial(w[0].rows, w[0].rows, terms)) for w, terms in rewritten)

    def _substituted(self, expr: ex.Expr) -> ex.Expr:
        def value(part: Any) -> Any:
            if part in self._solved:
                self._solved[part] = self._substituted(self._solved[part])
            return self._solved.get(part, part if ex.is_collective(part) or not part.has(ex.Trace) else None)

        return expr.rewritten(value)

    def _equate(self, zero: ex.Expr) -> None:
        """Solve for the greatest trace, so that no chain of substitutions can go round."""
        zero = ex.multiplied_out(self._substituted(zero))
        if traces := _traces(zero):
            greatest = max(traces, key=trace_order)
            line = ex.linear_parts(zero, greatest)
            if line and not ex.has_matrices(line[0]) and knows(ne(slope := ex.cancel(line[0])), self.context):
                self._solved[greatest] = ex.multiplied_out(-line[1] / slope)

    def record(self, before: ex.Matrix) -> None:
        """Record the certificate of a matrix's reduction, and the relations that it rests on."""
        combination: dict[tuple[str, Rule, str], ex.Expr] = {}
        used: dict[Rule, None] = {}
        for word, scale in before.terms.items():
            if self._code.keys() >= set(word):
                _, multiples = self.system.reduced(self._encoded(word))
                for place, c in in_given_relations(multiples, self.field.one).items():
                    combination[place] = combination.get(place, 0) + scale * self.field.expression(c)
                used |= dict.fromkeys(rule for _, _, rule, _ in multiples)
        for rule in list(used)[:_MOST_LINES]:
            self._record_rule(rule)
        parts = [
            Multiple(scale, self._decoded(left), self._relation(rule), self._decoded(right))
            for (left, rule, right), total in combination.items()
            if (scale := ex.cancel(total)) != 0
        ]
        if text := certificate_text(parts):
            self.context.trace.note_arguments(certificate=text)

    def _relation(self, rule: Rule) -> Terms:
        return [(self._decoded(word), self.field.expression(c)) for word, c in rule.zero.items()]

    def _record_rule(self, rule: Rule) -> None:
        left = ex.product_of(self._decoded(rule.lead))
        terms = ((self._decoded(word), -self.field.expression(c)) for word, c in rule.zero.items() if word != rule.lead)
        right = ex.polynomial(left.rows, left.columns, terms)
        given = {source.reason for _, source, _ in rule.certificate(self.field.one)}
        if left != right and not left.has(ex.Slot) and not right.has(ex.Slot):
            name = "from the assumptions" if "an assumption" in given else "an inverse cancels"
            name = name if given & {"an assumption", "the inverse"} else min(given)
            self.context.trace.record(Step(name, "", left.value, self.context, right.value))


def _traces(expr: ex.Expr) -> list[ex.Trace]:
    return [part for part in ex.collectives(expr) if isinstance(part, ex.Trace)]


def normal(value: Any, context: Context) -> Any:
    """A matrix or a number in normal form."""
    relations = Relations.among(context, value)
    return relations.matrix(value) if isinstance(value, ex.Matrix) else relations.number(value)


def shortened(value: Any, context: Context) -> Any:
    """The normal form, if that is shorter and no less symmetric."""
    if not ex.has_matrices(value):
        return value
    other = normal(value, context)
    if isinstance(value, ex.Matrix):
        other = (other + other.T) / 2 if value == value.T and other != other.T else other
    return other if other.size < value.size else value


def is_plainly_zero(matrix: ex.Matrix, context: Context) -> bool:
    """Whether its normal form is 0. Nothing is recorded."""
    if matrix.is_zero:
        return True
    return all(c.free_symbols and _is_zero(c, context) for c in normal(matrix, context).terms.values())


def _is_zero(coefficient: ex.Expr, context: Context) -> bool:
    return ex.cancel(coefficient) == 0 or (not coefficient.is_nonzero and knows(eq(coefficient), context))
