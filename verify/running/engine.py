"""The way from a run to the engine, which is slow to import: a run that the cache answers never loads it."""

from collections.abc import Callable, Sequence

from verify.language.claim import Entry
from verify.language.domains import Point
from verify.results import Result, Settings


def warm_up() -> None:
    """Import the engine, so that forked workers share it."""
    import verify.checking.trust  # noqa: F401
    from verify.symbolic.core.registry import all_rules

    all_rules()


def judged(entry: Entry, settings: Settings, first: Sequence[Point], report: Callable[[Result], None]) -> Result:
    from verify.checking.trust import trusted_result

    return trusted_result(entry, settings, first, report)


def rechecked(result: Result, settings: Settings, _progress: object) -> str:
    from verify.checking.saved_witness import contradiction_at_witness

    return contradiction_at_witness(result, settings)
