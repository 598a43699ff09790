"""A search for a closed form that failed is not repeated, unless something that bears on it has changed."""

from verify.memo import forget_built
from verify.symbolic import expressions as ex
from verify.symbolic.algebra import closed_forms
from verify.symbolic.core.context import Context
from verify.symbolic.facts import gt


def test_a_failed_search_is_repeated_only_under_other_facts_about_its_symbols(monkeypatch):
    a, b, x = (ex.Symbol(name, positive=True) for name in "abx")
    problem, searches, closed_form = ex.Integral(ex.exp(a * ex.sin(x)), (x, 0, 1)), [], closed_forms.closed_form

    def counted(posed, context, max_cost=100):
        searches.extend([context] * (posed == problem and max_cost == 100))
        return closed_form(posed, context, max_cost)

    monkeypatch.setattr(closed_forms, "closed_form", counted)
    forget_built()
    plain = Context(frozenset({a, b}))
    unrelated, related = plain.assume(gt(b, 2)), plain.assume(gt(a, b))
    for context in (plain, unrelated, related, plain):
        assert closed_forms.value_of(problem, context) == problem
    assert searches == [plain, related]
    forget_built()
    closed_forms.value_of(problem, plain)
    assert searches == [plain, related, plain]
