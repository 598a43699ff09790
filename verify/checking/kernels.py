"""Whether a formula about named laws has a value, where a kernel in it may be improper."""

from collections.abc import Callable
from dataclasses import replace

from verify.checking.clock import Clock
from verify.language import tree as t
from verify.language.claim import Claim, Formula
from verify.language.domains import Space
from verify.probability.improper import uncancelled
from verify.probability.model import parameters_of
from verify.results import Result, Settings, Verdict


def keeps_a_constant(
    formula: Formula, settings: Settings, clock: Clock, judge: Callable[[Claim, Settings], Result]
) -> bool:
    """Whether a kernel's constant may not cancel, and the kernel is not proved to be proper."""
    numbers = parameters_of(formula.space)
    space = Space(numbers, tuple(one for one in formula.space.assumptions if t.free_names(one) <= numbers.keys()))

    def is_proper(law: t.Node | None) -> bool:
        if not isinstance(law, t.OwnLaw):
            return False
        finite = t.compare(t.Integral(law.body, law.var, law.lo, law.hi), "<", t.INFINITY)
        plain = Claim(id="", written=finite, assume=(), symbols={}, definitions={}, core=finite, space=space)
        brief = replace(settings, timeout=max(clock.left / 2, 1e-3), sharp=False, repair=False)
        return t.free_names(finite) <= numbers.keys() and judge(plain, brief).verdict is Verdict.PROVED

    return not all(is_proper(formula.space.domains[name].law) for name in uncancelled(formula))
