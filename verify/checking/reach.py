"""Forms that have a meaning, but that no route of the engine follows faithfully. They end undecided at once."""

from verify.language import tree as t
from verify.language.claim import Formula
from verify.language.random_sorts import behind, is_bare
from verify.language.unroll import whole
from verify.probability.lowering import has_random_parts


def beyond_reach(formula: Formula) -> str:
    """The reason; empty if it is within reach."""
    if t.contains(whole(formula.core, formula.space), t.Proportional):
        return "Proportional is not checked in an assumption, under 'as', or where a size or any law varies"
    return _condition_in_a_law(formula) or _growing_symbol(formula)


def _condition_in_a_law(formula: Formula) -> str:
    """Where it is null it leaves a point out, and only the statement and the assumptions are asked for such points."""
    for name, domain in formula.space.domains.items():
        for part in t.walk(domain.law) if domain.law else ():
            if isinstance(part, t.Functional | t.Given) and not all(map(is_bare, part.conditions)):
                return f"the law of '{name}' has a condition in it: write that law in the statement, or name its value"
    return ""


def _growing_symbol(formula: Formula) -> str:
    """Why a limit cannot be taken, if it changes a size that instances and derivations would keep."""
    domains = formula.space.domains
    limits = [part for part in t.walk(formula.core) if isinstance(part, t.Approach)]
    # In the core, a bound variable is renamed apart from the symbols.
    varied = {part.var for part in (*limits, *t.walk(formula.written)) if isinstance(part, t.Approach)}
    for limit in limits:
        # The rules for random families do vary the length. What they leave is asked about again.
        spared = {limit.var} if has_random_parts(limit) else set()
        for name in sorted(behind(t.free_names(limit.body), domains) & domains.keys()):
            own = domains[name]
            kept = t.free_names(own.count) - spared if own.count and not own.law else frozenset()
            if sizes := varied & (t.free_names(t.Items(own.matrix.sizes)) if own.matrix else kept):
                return f"a limit in '{min(sizes)}' changes the size of '{name}'"
    return ""
