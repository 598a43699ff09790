"""What is known of one probability law."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Law:
    """Formulas are text in the claims language, in the law's `parameters` and in `x`, `q` or `t`."""

    name: str
    parameters: str
    # Each way to write it, with the values that it gives the parameters. `sd=` must be named; the rest may be.
    forms: Mapping[str, str]
    ranges: tuple[str, ...]  # of the arguments as written; each applies to the forms that have its names
    support: str  # the two ends, which belong to a discrete law's support where they are finite
    density: str  # or mass, at an x of the support
    # From NumPy's generator and arrays of the parameters, a draw for each. It owes nothing to the formulas here.
    sample: Callable[..., Any]
    discrete: bool = False
    positive: str = "True"  # where the density is positive on the whole support
    identified: str = "True"  # where no other parameters give the same law
    moments: str = "oo"  # E |X|^k is finite for every k >= 0 below this
    mean: str = ""  # where it is finite, and likewise the variance
    variance: str = ""
    heights: tuple[str, ...] = ()  # each bounds a density on its support; a condition may follow an `if`
    cdf: str = ""  # at an x of the support
    quantile: str = ""  # for 0 < q < 1
    mgf: str = ""  # E exp(t X), where `mgf_when` holds; elsewhere it is infinite
    mgf_when: str = "True"
    tilt: str = ""  # the t at which exp(-t x) times that is least
    case_of: str = ""  # the more general law that it is; a discrete one, less its least value
    affine: str = ""  # the parameters of c*X + d, for c != 0
    scaled: str = ""  # or, where only those stay in the family, of c*X for c > 0
    adds: str = ""  # the parameters that add up in a sum of independent variables, the others being equal
    note: str = ""


def words(listed: str) -> list[str]:
    """The names in a form or in a list of parameters."""
    return listed.replace(",", " ").replace("=", " ").split()
