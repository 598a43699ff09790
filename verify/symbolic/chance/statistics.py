"""Parts of a tree that are better read as variables of their own: a function of each member, and order statistics."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from verify.language import tree as t
from verify.probability import definitions as d
from verify.probability.building import ONE, TRUE, ZERO, formula, minus, plus, times
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import is_zero
from verify.symbolic.chance.draws import INDEX, Draw, Variable
from verify.symbolic.chance.extremes import swapped, with_sums_parted
from verify.symbolic.chance.laws import Curve, Image, Named, holding, tidied, tree_of
from verify.symbolic.chance.pieces import pieces_of
from verify.symbolic.chance.reading import Reader
from verify.symbolic.chance.reduction import law_of, named_if_possible, slopes_of
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.evaluation.values import evaluate
from verify.symbolic.facts import eq, ge, gt, integer, le, lt

_OVER_MEMBERS = (t.Sum, t.Product, t.Extreme, t.All, t.Exists)
_MAY_SKIP_PARTS = (t.Piecewise, t.And, t.Or, t.Sum, t.Product, t.All, t.Exists)
_ROW = "@row"  # the index in a function of one member of each family

# The density of the k-th least of n, where one has the density f and the distribution function F.
_RANKED = "gamma(n + 1)/(gamma(k)*gamma(n - k + 1))*F^(k - 1)*(1 - F)^(n - k)*f"


@dataclass(frozen=True)
class _Row(t.Node):
    """A function of the members at an index. No walk of a tree enters that function."""

    index: t.Node
    number: int  # of the function, among those found


class Statistics:
    """It rewrites trees in a reader's held variables, and adds variables to the reader's draw."""

    def __init__(self, reader: Reader, kept: t.Node, eager: bool) -> None:
        """Unless `eager`, a function of each member becomes a family only if it is an indicator or is ranked."""
        self.eager = eager
        self.reader, self.kept = reader, t.free_names(kept)  # the families that must stay as they are

    def _families(self, node: t.Node) -> dict[str, Variable]:
        variables = {one.symbol: one for one in self.reader.draw.variables if one.count is not None}
        return {name: variables[x] for name in t.free_names(node) if (x := self.reader.names.get(name)) in variables}

    def _with_latent(self, families: dict[str, Variable]) -> dict[str, Variable]:
        """With the families that their laws lead to, which a new family's law averages out."""
        behind = self.reader.draw.behind(*(one.symbol for one in families.values()))
        every = self._families(t.Items(tuple(map(t.Var, self.reader.names))))
        return {name: one for name, one in every.items() if one in behind}

    def _is_free(self, families: dict[str, Variable]) -> bool:
        """Whether nothing else depends on them."""
        others = (one for one in self.reader.draw.variables if one not in families.values())
        symbols = {one.symbol for one in families.values()}
        return not (self.kept & families.keys() or any(symbols & one.law.free_symbols for one in others))

    def with_rows(self, node: t.Node) -> t.Node:
        """With a new family wherever some families enter through one function of their members alone."""
        rows: list[t.Node] = []
        marked = self._marked(node, None, rows)
        ranked, changed = t.contains(node, t.Extreme), False
        for place, row in enumerate(rows):
            families = self._families(row)
            elsewhere = t.free_names(t.Items((marked, *rows[:place], *rows[place + 1 :])))
            wanted = (self.eager or ranked or t.contains(row, t.Piecewise)) and not isinstance(row, t.Indexed)
            if wanted and elsewhere.isdisjoint(gone := self._with_latent(families)) and self._is_free(gone):
                with suppress(Stuck, Undefined):
                    rows[place], changed = self._row_variable(row, families, named=not ranked), True
        return _filled(marked, rows) if changed else node

    def _marked(self, node: t.Node, index: str | None, rows: list[t.Node]) -> t.Node:
        """With each largest function of the members at one index as a `_Row`."""
        if not self._families(node):
            return node
        if index and self._is_row(node, index):
            if (row := t.substitute(node, {index: t.Var(_ROW)})) not in rows:
                rows.append(row)
            return _Row(t.Var(index), rows.index(row))
        if isinstance(node, t.Product) and self._is_positive_row(node):
            node = t.Call("exp", (t.Sum(t.Call("log", (node.body,)), node.var, node.lo, node.hi),))
        if isinstance(node, _OVER_MEMBERS):
            return replace(node, body=self._marked(node.body, node.var, rows))
        if index and isinstance(node, t.Call) and node.name in ("+", "*"):
            own = tuple(part for part in node.args if self._families(part) and self._is_row(part, index))
            if len(own) > 1:
                node = t.Call(node.name, (t.Call(node.name, own), *(part for part in node.args if part not in own)))
        return t.map_children(node, lambda part: self._marked(part, index, rows))

    def _is_row(self, node: t.Node, index: str) -> bool:
        if isinstance(node, t.STATEMENTS) or not t.free_names(node) <= {index, *self.reader.names}:
            return False
        families = self._families(node)
        own = (part for part in t.walk(node) if isinstance(part, t.Indexed | t.Var) and part.name in families)
        return all(part == t.Indexed(part.name, t.Var(index)) for part in own)

    def _is_positive_row(self, product: t.Product) -> bool:
        """Whether it is a product whose logarithm may have a named law."""
        body = product.body
        variable = self._families(body).get(body.name) if isinstance(body, t.Indexed) else None
        return variable is not None and self.eager and not variable.law.discrete and variable.symbol.is_positive

    def _row_variable(self, row: t.Node, families: dict[str, Variable], named: bool) -> t.Node:
        """The row as a tree in a new family."""
        reader = self.reader
        count, *others = (one.size for one in families.values())
        if any(other != count for other in others):
            raise Stuck("families of different lengths")
        members = ex.Tuple(*(ex.Member(one.symbol, INDEX) for one in families.values()))
        i, draw = reader.draw.row(ex.S.One, count, *members)
        scalars = Reader((), reader.model, {**reader.names, _ROW: i}, draw.context)
        scalars.draw = draw
        plain = _without_index(row, families)
        try:
            image = _law_of_row(plain, scalars)
        except Split as split:
            raise (split if split.fact.free_symbols <= reader.draw.context.symbols else Stuck(split.fact)) from None
        if named and not isinstance(image.law, Named):
            raise Stuck("the terms have no named law")
        variable = reader.draw.new_variable("W", image.law.subs({i: INDEX}), count)
        member = t.Indexed(reader.hold("W", variable), t.Var(_ROW))
        slope, shift = (self._in_row(part, i) for part in (image.slope, image.shift))
        return member if image.is_plain else plus(t.Call("*", (slope, member)), shift)

    def _in_row(self, value: ex.Expr, i: ex.Symbol) -> t.Node:
        names = {x.name: t.Var(_ROW if x == i else self._alias(x)) for x in value.free_symbols}
        return t.substitute(tree_of(value), names)

    def _alias(self, x: ex.Symbol) -> str:
        self.reader.names[alias := f"@{x.name}"] = x
        return alias

    def with_ranks(self, node: t.Node) -> t.Node:
        """With a variable for each order statistic of a family that enters through at most two of them."""
        try:
            return self._with_ranks(node)
        except Undefined as error:  # the part that has no value may never be reached
            raise (Stuck(error) if t.contains(node, *_MAY_SKIP_PARTS) else error) from None

    def _with_ranks(self, node: t.Node) -> t.Node:
        found: dict[str, dict[t.Node, t.Node]] = {}
        for part in t.walk(node):
            if ranked := self._ranked(part):
                found.setdefault(ranked[0], {})[part] = ranked[1]
        for name, parts in found.items():
            families = self._families(t.Var(name))
            if self._is_free(families) and name not in t.free_names(swapped(node, dict.fromkeys(parts, ZERO))):
                ranks = {
                    part: evaluate(rank, self.reader.names, self.reader.draw.context) for part, rank in parts.items()
                }
                variables = self._order_statistics(families[name], list(dict.fromkeys(ranks.values())))
                node = swapped(node, {part: variables[rank] for part, rank in ranks.items()})
            elif self._is_free(families) and len(set(parts.values())) == 1:
                with suppress(Stuck):
                    node = self._with_extreme_apart(node, name, parts)
        return node

    def _with_extreme_apart(self, node: t.Node, name: str, parts: dict[t.Node, t.Node]) -> t.Node:
        reader, (rank, *_) = self.reader, parts.values()
        family, context = self._families(t.Var(name))[name], reader.draw.context
        counts = {part.hi for part in t.walk(node) if isinstance(part, t.Sum) and name in t.free_names(part)}
        if len(counts) != 1 or not t.free_names(count := counts.pop()) <= reader.names.keys():
            raise Stuck("no one range of sums")
        plain = family.is_identical and not family.law.discrete and not reader.draw.is_random(family.law)
        if not (plain and rank in (ONE, count) and reader.value(count) == family.count):
            raise Stuck("ties, members with different laws, or an inner rank")
        with_sums_parted(swapped(node, dict.fromkeys(parts, ZERO)), name, count, ZERO, None)  # before the draw changes
        (extreme,) = self._order_statistics(family, [reader.value(rank)]).values()
        node = swapped(node, dict.fromkeys(parts, extreme))
        if not context.decide(gt(family.size, 1)):
            return with_sums_parted(node, name, count, extreme, None)
        held = reader.draw.given_the_rest([family]).context
        x, one = Draw((), (), held).with_image("X", Image(family.law))
        try:
            image = law_of(
                one.of(x), t.compare(tree_of(x), ">" if rank == ONE else "<", tree_of(reader.value(extreme)))
            )
        except Split as split:
            raise (split if split.fact.free_symbols <= context.symbols else Stuck(split.fact)) from None
        others = reader.hold("W", reader.draw.new_variable("W", image.law, family.size - 1))
        slope, shift = (self._in_row(part, INDEX) for part in (image.slope, image.shift))
        return with_sums_parted(node, name, count, extreme, lambda i: plus(times(slope, t.Indexed(others, i)), shift))

    def _ranked(self, node: t.Node) -> tuple[str, t.Node] | None:
        """The family and the rank."""
        match node:
            case t.OrderStatistic(t.Family(t.Var(name)), rank) if self._families(t.Var(name)):
                return (name, rank) if t.free_names(rank) <= self.reader.names.keys() else None
            case t.Extreme(t.Indexed(name, t.Var(index)), var, lo, hi, kind) if index == var and lo == ONE:
                family, reader = self._families(t.Var(name)).get(name), self.reader
                if family and t.free_names(hi) <= reader.names.keys() and reader.value(hi) == family.count:
                    return name, hi if kind == "Max" else ONE
        return None

    def _order_statistics(self, family: Variable, ranks: list[ex.Expr]) -> dict[ex.Expr, t.Node]:
        reader, context, n = self.reader, self.reader.draw.context, family.count
        if len(ranks) > 2 or any(reader.draw.is_random(rank) for rank in ranks):
            raise Stuck("more than two order statistics")
        for rank in ranks:
            if not all(map(context.decide, (integer(rank), ge(rank, 1), le(rank, n)))):
                raise Undefined("there is no such order statistic")
        if len(ranks) == 2 and context.decide(eq(*ranks)):
            raise Stuck("two ranks are the same")
        first, *second = ranks if len(ranks) == 1 or context.decide(lt(*ranks)) else ranks[::-1]
        held = reader.draw.given_the_rest([family]).context
        try:
            image = _ranked_law(family, first, held)
            lower, reader.draw = reader.draw.with_image("M", image)
            found = {first: lower}
            for rank in second:  # given the lower one, those above it are a sample from the law cut off there
                held = reader.draw.given_the_rest([family]).context
                x, one = Draw((), (), held).with_image("X", Image(family.law))
                if family.law.discrete or not family.is_identical:
                    raise Stuck("ties, or members with different laws")
                above = law_of(one.of(x), t.compare(tree_of(x), ">", tree_of(lower))).whole(held)
                image = _ranked_law(Variable(family.symbol, above, n - first), rank - first, held)
                found[rank], reader.draw = reader.draw.with_image("M", image)
        except Split as split:
            raise (split if split.fact.free_symbols <= context.symbols else Stuck(split.fact)) from None
        return {rank: self._in_row(value, INDEX) for rank, value in found.items()}


def _ranked_law(family: Variable, rank: ex.Expr, context: Context) -> Image:
    """Of an order statistic."""
    law, n = family.law, family.count
    assert n is not None
    is_last = is_zero(rank - n, context)
    moving = any(end.has(INDEX) for end in law.ends)
    ends: tuple[ex.Expr, ex.Expr] = (-ex.oo, ex.oo) if moving else law.ends
    x, inside = holding("x", *ends, law.discrete, context)
    i, each = inside.each(ex.S.One, n)
    member, draw = Draw((), (), each).with_image(family.symbol.name, Image(law.subs({INDEX: i})))
    at = t.Var(x.name)
    below = draw.lowered(d.cdf(tree_of(member), at))
    if family.is_identical and not law.discrete:
        density = draw.weight(t.compare(tree_of(member), "==", at))
        body = formula(_RANKED, n=tree_of(n), k=tree_of(rank), F=below, f=density)
        pieces = pieces_of(body, x.name, ends, False, context)
    elif is_last or rank == 1:
        term, count = below if is_last else minus(ONE, below), tree_of(n)
        every = t.Call("^", (term, count)) if family.is_identical else t.Product(term, i.name, ONE, count)
        cdf = every if is_last else minus(ONE, every)
        if law.discrete:
            before = t.substitute(cdf, {x.name: minus(at, ONE)})
            body = minus(cdf, t.Piecewise((before, ZERO), (t.compare(at, ">", tree_of(ends[0])), TRUE)))
            pieces = pieces_of(body, x.name, ends, True, context)
        else:
            pieces = slopes_of(cdf, x.name, ends, context)
    else:
        raise Stuck("an inner order statistic with ties, or of members with different laws")
    image = named_if_possible(Curve(pieces, law.discrete), context)
    whole = Draw((), (family,), context)
    ranked = t.OrderStatistic(t.Family(t.Var(family.symbol.name)), tree_of(rank))
    standard = (
        ranked if image.is_plain else formula("(x - d)/c", x=ranked, c=tree_of(image.slope), d=tree_of(image.shift))
    )
    context.note_step("law of an order statistic", "", whole.about(t.Distributed(standard, image.law.tree())), True)
    return image


def _law_of_row(row: t.Node, reader: Reader) -> Image:
    match row:
        case t.Piecewise((yes, no), (event, otherwise)) if (yes, no, otherwise) == (ONE, ZERO, TRUE):
            # All names change at once: one of the claim's may be that of another symbol in the draw.
            own = {name: tree_of(reader.names[name]) for name in t.free_names(event)}
            chance = reader.draw.integrated(d.chance(t.substitute(event, own)))
            return Image(Named.of("Bernoulli", tidied(chance, reader.draw.context)))
    value = reader.value(row)
    return law_of(reader.draw.of(value))


def _without_index(row: t.Node, families: dict[str, Variable]) -> t.Node:
    if isinstance(row, t.Indexed) and row.name in families:
        return t.Var(row.name)
    return t.map_children(row, lambda part: _without_index(part, families))


def _filled(node: t.Node, rows: list[t.Node]) -> t.Node:
    if isinstance(node, _Row):
        return t.substitute(rows[node.number], {_ROW: node.index})
    return t.map_children(node, lambda part: _filled(part, rows))
