"""What is remembered about immutable objects, of which the engine makes millions."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

NOTHING: frozenset[Any] = frozenset()

_MOST_BUILT = 200_000  # some 100 MB
_built: dict[tuple, tuple[Any, tuple]] = {}  # each result with its arguments, whose ids must stay their own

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


def built_once(build: F) -> F:
    """The very same arguments give the very same result, which then shares all that is remembered about it.

    Equal arguments would not do: they are slower to compare, and may spell a bound variable differently.
    """

    @wraps(build)
    def remembered(*parts: Any) -> Any:
        known = _built.get(key := (build, *map(id, parts)))
        if known is None:
            if len(_built) > _MOST_BUILT:
                forget_built()
            known = _built[key] = build(*parts), parts
        return known[0]

    return cast(F, remembered)


def forget_built() -> None:
    _built.clear()


def joined(sets: Iterable[frozenset[T]], whole: frozenset[T] = NOTHING) -> frozenset[T]:
    """Their union. It is one of them wherever it can be, so that a node mostly shares its set with a part."""
    for one in sets:
        if not one <= whole:
            whole = one if whole <= one else whole | one
    return whole
