"""The engine's steps, written as records in which each step and side condition is a claim of its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from verify.language import tree as t
from verify.language.domains import Domain, Point, Space
from verify.language.errors import MAX_EXPRESSION_CHARACTERS, InputError
from verify.language.matrix_domains import MatrixDomain
from verify.probability.improper import is_constant
from verify.probability.model import RANDOM_PARTS
from verify.steps.chain import shape
from verify.steps.claims import Hypotheses, Neighbourhood, Premise, plain_names
from verify.steps.records import Condition, StepClaim, StepRecord
from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context, Family
from verify.symbolic.core.derivation import Random, Relation, Statement, Step
from verify.symbolic.facts import Fact

Item = ex.Node | Statement | t.Node


class CannotState(Exception):
    """The language has no claim for a step. The message says why."""


def space_at(space: Space, point: Point) -> Space:
    """The space of that one point."""
    ends = {name: t.number(value) if isinstance(value, Fraction) else value for name, value in point.items()}
    return Space({name: Domain(end, end, True, True, space.domains[name].integer) for name, end in ends.items()})


class StepWriter:
    """`space` is that of the claim whose steps these are."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.written: dict[t.Node, t.Node] = {}  # the claim's sides as their author wrote them
        self.spell: Callable[[t.Node], str] = str  # beside a symbol `pi`, the constant needs another name
        self.checked: dict[int, bool | None] = {}  # by the id of the step
        self._trees: dict[Item, t.Node] = {}
        self._premises: dict[Fact, Premise] = {}
        self._hypotheses: dict[Context | tuple[Fact, ...], Hypotheses] = {}
        self._claims: dict[tuple, StepClaim] = {}
        self.statements: dict[int, t.Node] = {}  # the tree of each of those, by its id

    def tree(self, item: Item) -> t.Node:
        if isinstance(item, t.Node):
            return item
        if item not in self._trees:
            try:
                self._trees[item] = item.tree() if isinstance(item, Statement) else ex.to_tree(item)
            except InputError as error:
                raise CannotState(error.cause) from None
        return self._trees[item]

    def write_as(self, value: ex.Expr, tree: t.Node) -> None:
        self._trees[value] = tree

    def text(self, item: Item | bool | str | None) -> str:
        if item is None or isinstance(item, bool | str):
            return "undefined" if item is None else str(item)
        try:
            return self.spell(self.written.get(item, item) if isinstance(item, t.Node) else self.tree(item))
        except CannotState:
            return str(item.expr if isinstance(item, Fact) else item)

    def claim(self, step: Step) -> StepClaim:
        """Raises CannotState."""
        if step.after is None:
            raise CannotState("the language cannot say that no value exists")
        if step.after is False:
            raise CannotState("the language cannot deny a statement about a neighbourhood")
        return self._claim(step.before, step.after, step.context if step.when is None else step.when)

    def denied(self, step: Step) -> StepClaim:
        """What a step that ends in no value, or in False, says is true nowhere. Raises CannotState."""
        where = step.context if step.when is None else step.when
        if step.after is False:
            return self._claim(step.before, True, where)
        has_value = t.compare(self.tree(step.before), "<=", t.INFINITY)
        return self._under(where, [step.before]).claim(has_value)

    def records(self, *roots: Step) -> list[StepRecord]:
        """The steps below the roots, after one that lists what the roots themselves needed."""
        records = self._records([step for root in roots for step in root.steps])
        if conditions := [condition for root in roots for condition in self._conditions(root)]:
            records.insert(0, StepRecord("side conditions", "", "True", "True", conditions, reason="it is a heading"))
        return records

    def _statement(self, before: Item, after: ex.Expr | bool) -> t.Node:
        left = self.tree(before)
        if isinstance(after, bool):
            return left
        right = self.tree(after)
        if isinstance(after, ex.Matrix) or (ex.has_matrices(after) and left != right):  # their factors do not commute
            return t.compare(left, "==", right)
        if left == right or (isinstance(before, t.Node) and shape(left) == shape(right)):
            return t.Compare((t.MINUS_INFINITY, left, t.INFINITY), ("<", "<"))
        return t.compare(left, "==", right)

    def _claim(self, before: Item, after: ex.Expr | bool, where: Context | tuple[Fact, ...] | None) -> StepClaim:
        if (key := (before, after, where)) not in self._claims:
            claim, tree = self._under(where, [before, after]).claim_and_tree(self._statement(before, after))
            if max(map(len, (claim.statement, *claim.assume))) > MAX_EXPRESSION_CHARACTERS:
                raise CannotState("it is longer than a claim may be")
            self._claims[key], self.statements[id(claim)] = claim, tree
        return self._claims[key]

    def _under(self, where: Context | tuple[Fact, ...] | None, items: Sequence[Item | bool]) -> Hypotheses:
        if where is None:
            raise CannotState("its hypotheses were not kept")
        has_constant = any(is_constant(x.name) for item in items for x in getattr(item, "free_symbols", ()))
        trees = (item.node if isinstance(item, Random) else item for item in items)
        if has_constant and any(isinstance(tree, t.Node) and t.contains(tree, *RANDOM_PARTS) for tree in trees):
            raise CannotState("it holds up to the constant of an improper law")
        if random := next((item for item in items if isinstance(item, Random)), None):
            others = self._under(random.context, [])
            return replace(others, domains={**others.domains, **dict(random.laws)})
        if where not in self._hypotheses:
            self._hypotheses[where] = self._of_case(where) if isinstance(where, tuple) else self._of_context(where)
        hypotheses = self._hypotheses[where]
        if isinstance(where, tuple):
            return hypotheses
        if where.model and any(isinstance(item, t.Node) and t.contains(item, *RANDOM_PARTS) for item in items):
            laws = where.model.variables  # which are plain symbols in the steps that take no mean
            premises = [premise for premise in hypotheses.premises if premise.names.isdisjoint(laws)]
            hypotheses = replace(hypotheses, domains={**hypotheses.domains, **laws}, premises=premises)
        # A rule may speak of a variable of its own, about which the context knows nothing.
        own = {x for item in items for x in getattr(item, "free_symbols", ())} - where.symbols
        return replace(hypotheses, domains=_domains(own, hypotheses.domains)) if own else hypotheses

    def _of_case(self, when: tuple[Fact, ...]) -> Hypotheses:
        return Hypotheses(self.space.domains, [*map(Premise, self.space.assumptions), *map(self._premise, when)])

    def _of_context(self, context: Context) -> Hypotheses:
        near = [
            Neighbourhood(variable.symbol.name, self.tree(variable.centre))
            if variable.centre is not None
            else Neighbourhood(variable.symbol.name, t.INFINITY, "integer" if variable.symbol.is_integer else "")
            for variable in context.bound
            if variable.kind in ("large", "near")
        ]
        symbols = context.symbols.union(*(fact.free_symbols for fact in context.facts))
        domains, facts = _domains(symbols, {}), list(context.facts)
        for symbol, matrix in ex.named_matrices(*context.matrices).items():
            sizes = (matrix.rows,) if matrix.columns == 1 else (matrix.rows, matrix.columns)
            domains[symbol.name] = Domain(matrix=MatrixDomain(tuple(map(self.tree, sizes)), matrix.declared))
        for family in context.families:
            x = family.symbol
            counts = list(map(self.tree, family.counts))
            domains[x.name] = replace(domains[x.name], count=t.TwoIndices(*counts) if len(counts) > 1 else counts[0])
            for end in family.ends:  # a rational end goes into the domain
                facts.append(end if end.expr.xreplace({x: 0}).is_Rational else _of_each_member(end, family))
        stated = context.chance.stated if context.chance else ()
        for name in (random.name for random in context.chance.kinds) if context.chance else ():
            declared = self.space.domains[name]
            own = declared if replace(declared, count=None).names <= domains.keys() else domains[name]
            domains[name] = replace(own, count=domains[name].count, law=declared.law)
        return Hypotheses(domains, [*map(Premise, stated), *map(self._premise, facts)], near).tightened()

    def _premise(self, fact: Fact) -> Premise:
        if fact not in self._premises:
            self._premises[fact] = Premise(self.tree(fact))
        return self._premises[fact]

    def _conditions(self, step: Step) -> list[Condition]:
        found: list[Condition] = []
        for (fact, context), how in step.conditions.items():
            condition = Condition(self.text(fact), how)
            try:
                condition.claim = self._claim(fact, True, context)
            except CannotState as error:
                condition.reason = str(error)
            found.append(condition)
        return _distinct(found)

    def _records(self, steps: Sequence[Step]) -> list[StepRecord]:
        found: dict[object, StepRecord] = {}
        for step in steps:
            if not self.is_idle(step, steps):
                record = self._record(step)
                said = record.claim.key if record.claim else (record.before, record.after)
                found.setdefault((record.rule, said), record)
        return list(found.values())

    def _changes(self, step: Step) -> bool:
        """Whether a step took one of the claim's own trees to a value that is written differently."""
        if not isinstance(step.before, t.Node) or not isinstance(step.after, ex.Node):
            return False
        try:
            if ex.has_matrices(step.after):
                return step.before != self.tree(step.after)
            return shape(step.before) != shape(self.tree(step.after))
        except CannotState:
            return True

    def is_idle(self, step: Step, siblings: Sequence[Step] = ()) -> bool:
        """Whether it would only say `a == a`."""
        match step.before:
            case t.Node() if step.rule == "evaluation" and step.after is not None:
                return not (step.steps or step.conditions or self._changes(step))
            case Relation(left, "==" | "<=" | ">=", right) if left == right:
                return any(other.after == left and self._changes(other) for other in siblings)
        return False

    def _stand_ins(self, context: Context | None) -> dict[str, str]:
        found = {}
        for variable in context.bound if context else ():
            if origin := variable.origin:
                side = "" if ex.is_infinite(origin.point) else "+" if origin.side == 1 else "-"
                found[variable.symbol.name] = f"{origin.name} -> {self.text(origin.point)}{side}"
            elif variable.centre is not None and variable.centre.is_Symbol:
                found[variable.symbol.name] = variable.centre.name
        return found

    def _record(self, step: Step) -> StepRecord:
        arguments = {name.replace("_", " "): self.text(value) for name, value in step.arguments.items()}
        remarks = dict.fromkeys(tuple((name, self.text(one[name])) for name in one) for one in step.remarks)
        for number, remark in enumerate(remarks, 1):
            arguments |= {f"{name.replace('_', ' ')} #{number}": text for name, text in remark}
        record = StepRecord(step.rule, step.reference, self.text(step.before), self.text(step.after))
        record.conditions, record.steps = self._conditions(step), self._records(step.steps)
        record.checked, record.arguments = self.checked.get(id(step)), arguments
        record.stand_ins = self._stand_ins(step.context)
        try:
            record.claim = self.claim(step)
        except CannotState as error:
            record.reason = str(error)
        record.stand_ins |= _spelled_plainly(record, step.context)
        if record.claim and isinstance(step.after, ex.Expr):
            statement = self._statement(step.before, step.after)
            if isinstance(statement, t.Compare) and statement.ops != ("==",):
                record.rule = "defined" if record.rule == "evaluation" else record.rule
                record.before, record.after = f"-oo < {record.before} < oo", "True"
        return _without_repeats(record) if step.when is not None else record


def _of_each_member(end: Fact, family: Family) -> Fact:
    indices = [ex.Dummy(name, integer=True) for name in "ij"[: len(family.counts)]]
    fact = end.subs({family.symbol: (ex.Member if family.columns is None else ex.Cell)(family.symbol, *indices)})
    for i, count in zip(indices, family.counts, strict=True):
        fact = Fact(ex.All(fact.expr, i, 1, count, fact.op), ">")
    return fact


def _spelled_plainly(record: StepRecord, context: Context | None) -> dict[str, str]:
    """The names in its claims that stand for a member or a mean, as `x_1` does for `x[1]`."""
    claims = (record.claim, *(condition.claim for condition in record.conditions))
    declared = {name for claim in claims if claim for name in claim.symbols}
    spelled = plain_names(symbol.name for symbol in context.symbols) if context else {}
    return {plain: name for name, plain in spelled.items() if plain in declared}


def _distinct(conditions: Iterable[Condition]) -> list[Condition]:
    """Without those that an earlier one states under no more hypotheses."""

    def covers(first: StepClaim | None, second: StepClaim | None) -> bool:
        if first is None or second is None:
            return first is second
        fewer = first.symbols.items() <= second.symbols.items() and set(first.assume) <= set(second.assume)
        return fewer and first.statement == second.statement

    kept: list[Condition] = []
    for condition in conditions:
        if not any(one.statement == condition.statement and covers(one.claim, condition.claim) for one in kept):
            kept.append(condition)
    return kept


def _without_repeats(outer: StepRecord) -> StepRecord:
    """An outermost step, joined with a step or condition below it that says just the same."""
    inner = outer.steps[0] if len(outer.steps) == 1 else None
    if inner and inner.claim and outer.claim and inner.claim.statement == outer.claim.statement:
        conditions = _distinct([*outer.conditions, *inner.conditions])
        joined = replace(inner, conditions=conditions, arguments=outer.arguments | inner.arguments)
        return replace(joined, before=outer.before, claim=outer.claim, checked=outer.checked)
    if outer.rule == "arithmetic" and len(outer.conditions) == 1:
        return replace(outer, conditions=[], arguments={"method": outer.conditions[0].how})
    return outer


def _domains(symbols: Iterable[ex.Symbol], known: Mapping[str, Domain]) -> dict[str, Domain]:
    domains = dict(known)
    for symbol in symbols:
        if symbol.name in domains:
            raise CannotState(f"two of its variables are named {symbol.name}")
        lo = t.number(0) if symbol.is_nonnegative else t.MINUS_INFINITY
        hi = t.number(0) if symbol.is_negative else t.INFINITY
        closed = bool(symbol.is_nonnegative and not symbol.is_positive)
        domains[symbol.name] = Domain(lo, hi, lo_closed=closed, integer=bool(symbol.is_integer))
    return domains
