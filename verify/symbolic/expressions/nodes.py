"""Immutable nodes: equality, a fixed order, searching and substitution. Nothing here knows any arithmetic."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from verify.memo import built_once, cached_property, joined

_KEY, _KINDS, _FREE_SYMBOLS = attrgetter("key"), attrgetter("kinds"), attrgetter("free_symbols")


class Stuck(Exception):
    """No rule gets further. It says nothing about the truth."""


def steady_hash(name: str) -> int:
    """Python salts a string's hash in each process, and then sets of nodes would be walked in another order."""
    return zlib.crc32(name.encode())


class Node:
    is_Atom = is_Symbol = is_Rational = is_Integer = is_Add = is_Mul = is_Pow = is_Function = False
    rank: ClassVar[int] = 9  # the place of its kind in the order of nodes
    args: tuple[Any, ...] = ()
    known_tree: Any = None  # how the language writes it, once that has been asked
    _hash: int
    _kind_hash: ClassVar[int]
    _own_kind: ClassVar[frozenset[type]]

    if TYPE_CHECKING:
        # Code tells one kind of node from another by flags such as `is_Pow`, which a type checker cannot follow.
        def __getattr__(self, name: str) -> Any: ...

        __lt__ = __le__ = __gt__ = __ge__ = __abs__ = __index__ = __int__ = cast(Any, None)
        __mod__ = __floordiv__ = __divmod__ = __floor__ = __ceil__ = cast(Any, None)

    def __init_subclass__(cls) -> None:
        cls._kind_hash, cls._own_kind = steady_hash(cls.__name__), frozenset({cls})

    @classmethod
    @built_once
    def as_written(cls, *args: Node) -> Self:
        """The node with these parts, and nothing simplified."""
        node = object.__new__(cls)
        node.args, node._hash = args, hash((cls._kind_hash, args))
        return node

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: Any) -> bool:
        return self is other or (type(self) is type(other) and self._hash == other._hash and self.args == other.args)

    @property
    def func(self) -> Any:
        return type(self)

    @cached_property
    def key(self) -> tuple:
        """What nodes are sorted by. Only equal nodes have equal keys."""
        return self.rank, type(self).__name__, tuple(map(_KEY, self.args))

    @cached_property
    def size(self) -> int:
        return 1 + sum(part.size for part in self.args)

    @cached_property
    def free_symbols(self) -> frozenset[Any]:
        return joined(map(_FREE_SYMBOLS, self.args))

    @cached_property
    def kinds(self) -> frozenset[type]:
        """The types of all its parts."""
        return joined(map(_KINDS, self.args), self._own_kind)

    @cached_property
    def height(self) -> int:
        """How deeply binders are nested in it."""
        return max((part.height for part in self.args), default=0)

    def walk(self) -> Iterator[Any]:
        pending = [self]
        while pending:
            yield (part := pending.pop())
            pending += part.args[::-1]

    def has(self, *sought: Any) -> bool:
        """Whether it has one of these: a part of this type, this symbol as a free one, or this very part."""
        for one in sought:
            if isinstance(one, type):
                found = _includes(self.kinds, one)
            elif one.is_Symbol:
                found = one in self.free_symbols
            else:
                found = type(one) in self.kinds and one in self.walk()
            if found:
                return True
        return False

    def atoms(self, *kinds: type) -> set[Any]:
        """Its parts of these types. One from inside a binder keeps the bound variable, which no context holds."""
        return {part for part in self.walk() if isinstance(part, kinds)} if self.has(*kinds) else set()

    def xreplace(self, values: Mapping[Any, Any]) -> Any:
        """With each of these parts replaced, all at once. No binder captures anything, or loses its variable."""
        if all(part.is_Symbol for part in values):
            return self.rewritten(lambda part: values.get(part) if part.is_Atom else _unless_in(part, values))
        return self.rewritten(values.get)

    def rewritten(self, change: Callable[[Any], Any]) -> Any:
        """From the top down, each part replaced by what `change` gives for it, unless that is None."""
        changed = change(self)
        return self.with_parts(lambda part: part.rewritten(change)) if changed is None else self.coerced(changed)

    def replace(self, kinds: Any, change: Callable[[Any], Any]) -> Any:
        """From the leaves up, each part of these types replaced by what `change` gives for it."""
        kinds = kinds if isinstance(kinds, tuple) else (kinds,)
        if not self.has(*kinds):
            return self
        inner = self.with_parts(lambda part: part.replace(kinds, change))
        return change(inner) if isinstance(inner, kinds) else inner

    def with_parts(self, change: Callable[[Any], Any]) -> Any:
        """Built again from its changed parts. Every walk that rebuilds goes through here, and binders override it."""
        args = tuple(map(change, self.args))
        return self if args == self.args else self.func(*args)

    @staticmethod
    def coerced(value: Any) -> Any:
        return value


@lru_cache(maxsize=8192)
def _includes(kinds: frozenset[type], sought: type) -> bool:
    return any(issubclass(kind, sought) for kind in kinds)


def _unless_in(part: Node, symbols: Mapping[Any, Any]) -> Node | None:
    return part if part.free_symbols.isdisjoint(symbols) else None


class Tuple(Node):
    def __new__(cls, *items: Node) -> Tuple:
        return cls.as_written(*items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.args)

    def __repr__(self) -> str:
        return repr(self.args)


def simplest_first(node: Node) -> tuple:
    return node.size, node.key
