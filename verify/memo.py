"""What is remembered about immutable objects, of which the engine makes millions."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

T = TypeVar("T")

NOTHING: frozenset[Any] = frozenset()

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:
        """As in `functools`, but without the lock that takes most of its time before Python 3.12."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self.__doc__ = compute, compute.__doc__

        def __set_name__(self, _: type, name: str) -> None:
            self._name = name

        def __get__(self, instance: Any, _: type | None = None) -> Any:
            if instance is None:
                return self
            object.__setattr__(instance, self._name, value := self._compute(instance))
            return value


def joined(sets: Iterable[frozenset[T]], whole: frozenset[T] = NOTHING) -> frozenset[T]:
    """Their union. It is one of them wherever it can be, so that a node mostly shares its set with a part."""
    for one in sets:
        if not one <= whole:
            whole = one if whole <= one else whole | one
    return whole
