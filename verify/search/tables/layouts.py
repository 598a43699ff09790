"""Which random symbols are drawn together and which apart, so that what is declared independent is so."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from verify.language import tree as t
from verify.language.domains import Space
from verify.language.tables import symbol_of
from verify.search.intervals import Dice
from verify.search.region import conjuncts

_ROWS = (2, 2, 3, 3, 4, 1, 4, 5, 6, 8)  # of a block, as often as each is wanted
_FEW_OUTCOMES = 36  # blocks get more than two rows only up to this product


@dataclass(frozen=True)
class Block:
    """A small table, of which there are independent copies. In each copy its columns go by other names."""

    copies: tuple[tuple[str, ...], ...]
    rows: int = 2
    turns: bool = False  # all columns hold the first one's values, each starting a row later: so they have one law


@dataclass(frozen=True)
class Layout:
    blocks: tuple[Block, ...]
    followers: tuple[str, ...] = ()  # these have a value of their own at each joint outcome of the blocks
    twisted: bool = False  # three of the copies are independent only in pairs
    signs_only: bool = False  # values differ only in sign where they can, so that even functions of them are constant

    @property
    def outcomes(self) -> int:
        return math.prod(block.rows ** len(block.copies) for block in self.blocks)


class Layouts:
    """`columns` has the names of each random symbol's numbers: its own, or those of its members or entries."""

    def __init__(self, space: Space, columns: Mapping[str, Sequence[str]], loose: bool = False) -> None:
        self.columns = {name: tuple(own) for name, own in columns.items() if own}
        self.kinds = {name: getattr(space.domains[name].law, "kind", "") for name in self.columns}
        self.apart: set[frozenset[str]] = set()
        inside = [part for assumption in space.assumptions for part in conjuncts(assumption)]
        self.stated = [one for part in inside for one in t.walk(part) if isinstance(one, t.Independent)]
        of_wholes = [one for one in self.stated if all(isinstance(part, t.Var | t.Family) for part in one.args)]
        of_parts = [one for one in self.stated if one not in of_wholes or one not in inside]
        # What is stated of some entries, of a function or as an alternative leaves some freedom, so such symbols are
        # also drawn together.
        self.loosened = Layouts(space, columns, loose=True) if of_parts and not loose else None
        for independent in (one for one in self.stated if not (loose and one in of_parts)):
            groups = [t.free_names(part) & self.columns.keys() for part in independent.args]
            for first, second in itertools.combinations(groups * 2 if len(groups) == 1 else groups, 2):
                self.apart.update(frozenset(pair) for pair in itertools.product(first, second))

    def draw(self, dice: Dice) -> Layout:
        if self.loosened and dice.pick(3) == 2:
            return replace(self.loosened.draw(dice), signs_only=dice.pick(3) == 2)
        blocks: list[Block] = []
        followers: list[str] = []
        tied = [name for name in self.columns if self._is_tied(name)]
        for name in tied:
            self._add(name, self._blocks_of(name, dice), blocks, together=dice.pick(2) == 1, dice=dice)
        for name in (name for name in self.columns if name not in tied):
            if tied and dice.pick(3):
                followers += self.columns[name]
            else:
                self._add(name, self._blocks_of(name, dice), blocks, together=dice.pick(5) < 4, dice=dice)
        if followers and dice.pick(2):
            blocks.append(Block(((),)))  # chance of their own
        sized: list[Block] = []
        for place, block in enumerate(blocks):
            rows = len(block.copies[0]) if block.turns else dice.choice(_ROWS)
            others = Layout((*sized, *blocks[place + 1 :])).outcomes
            fits = block.turns or rows <= 2 or others * rows ** len(block.copies) <= _FEW_OUTCOMES
            sized.append(Block(block.copies, rows if fits else 2, block.turns))
        pairwise = len(self.stated) > 1 or any(t.contains(one, t.Indexed) for one in self.stated)
        return Layout(tuple(sized), tuple(followers), pairwise and dice.pick(3) == 2)

    def _is_tied(self, name: str) -> bool:
        return self.kinds[name] in ("iid random", "independent random") or any(name in pair for pair in self.apart)

    def _blocks_of(self, name: str, dice: Dice) -> list[Block]:
        """Members with any joint law are also tried in the ways that give them equal means, or no correlation."""
        own, kind = self.columns[name], self.kinds[name]
        copies, separate = [Block(tuple((one,) for one in own))], [Block(((one,),)) for one in own]
        if len(own) == 1 or kind == "iid random":
            return copies
        if kind == "independent random" or frozenset({name}) in self.apart:
            return dice.choice((separate, separate, copies))
        together = [Block((own,))]
        return dice.choice((together, together, together, [Block((own,), turns=True)], copies, separate))

    def _add(self, name: str, new: list[Block], blocks: list[Block], together: bool, dice: Dice) -> None:
        """Each new block is joined to an earlier one, if that is wanted and nothing forbids it."""
        earlier = list(range(len(blocks) if together else 0))
        for block in new:
            place = next((k for k in earlier if self._may_join(name, block, blocks[k])), None)
            if place is None:
                blocks.append(block)
                continue
            # X[i] may as well depend on Y[i + 1], at every index or at all but the first.
            own, way = block.copies, dice.pick(min(len(block.copies), 3)) if len(block.copies) > 1 else 0
            partners = (own, own[1:] + own[:1], own[:1] + own[2:] + own[1:2])[way]
            pairs = zip(blocks[place].copies, partners, strict=True)
            blocks[place] = Block(tuple(old + added for old, added in pairs))
            earlier.remove(place)

    def _may_join(self, name: str, block: Block, other: Block) -> bool:
        forbidden = any(frozenset({name, symbol_of(one)}) in self.apart for one in other.copies[0])
        return len(block.copies) == len(other.copies) and not (forbidden or block.turns or other.turns)
