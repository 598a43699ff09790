from fractions import Fraction

import pytest
from hypothesis import find, given, settings

import verify
from verify.language.domains import parse_domain, parse_point
from verify.language.notation import Notation
from verify.language.tree import Truth
from verify.search import admissible, sample_points
from verify.search.effort import ELEMENTARY
from verify.search.intervals import Interval, simple
from verify.search.strategies import candidates_for

SYMBOLS = {"n": "integer [3, oo)", "p": "integer [1, oo)", "a": "(2, 4]"}


@pytest.mark.parametrize(
    ("domain", "assume", "value", "expected"),
    [
        ("(0, 1]", (), "1", True),
        ("(0, 1)", (), "1", False),
        ("(0, 1)", (), "1 - 1e-200", True),
        ("[E, oo)", (), "E", True),
        ("(E, oo)", (), "exp(1)", False),
        ("[0, pi]", (), "3.14159265358979323846264338327950288419716939937510582097494459230781640628620899863", False),
        ("integer", (), "1/2", False),
        ("integer", (), "sqrt(4)", True),
        ("real", (), "oo", False),
        ("real", (), "log(-1)", False),
        ("real", "x^2 <= 2", "sqrt(2)", True),
        ("real", "x^2 < 2", "sqrt(2)", False),
        ("real", "x^2 <= 2", "sqrt(2) + 1e-300", False),
        ("real", "1/x > -1", "0", False),
        ("real", "1/x > 1 or x == 0", "0", True),
    ],
)
def test_admissibility_is_exact(domain, assume, value, expected):
    assert admissible(Notation({"x": domain}).space(assume), parse_point({"x": value})) is expected


def test_a_tie_that_is_not_shown_exact_is_not_admitted():
    space = Notation({"x": "real"}).space("x <= 1 - exp(-exp(100))")
    assert not admissible(space, {"x": Fraction(1)})


@pytest.mark.parametrize(
    ("assume", "holds"),
    [
        ("x + y + z == 1", lambda x, y, z, n: x + y + z == 1),
        ("0 < x < y < z < 1/1000", lambda x, y, z, n: 0 < x < y < z < Fraction(1, 1000)),
        ("Abs(x*y - 1000) < 1e-9", lambda x, y, z, n: abs(x * y - 1000) < Fraction(1, 10**9)),
        ("x^2 + y^2 + z^2 < 1e-6", lambda x, y, z, n: x**2 + y**2 + z**2 < Fraction(1, 10**6)),
        ("n == 7*x and (n > 900 or y == n)", lambda x, y, z, n: n == 7 * x and (n > 900 or y == n)),
        ("1000 < x*exp(x) < 1001", lambda x, y, z, n: 5.2496 < x < 5.2505),
    ],
)
def test_thin_regions_are_solved_for(assume, holds):
    space = Notation(dict.fromkeys("xyz", "real") | {"n": "integer"}).space(assume)
    points = sample_points(space, 1, 12)
    assert len(points) == 12
    assert all(holds(**point) for point in points)
    assert points == sample_points(space, 1, 12)


def test_edges_reach_ends_and_equality_cases():
    candidates = candidates_for(Truth(True), Notation(SYMBOLS), "n >= a + p + 7", seed=0)
    points = [
        point
        for edge in candidates.edges()
        for depth in (0, *ELEMENTARY.depths)
        if (point := edge.reach(simple, depth))
    ]
    assert {Fraction(4), 2 + Fraction(1, 10**30)} <= {point["a"] for point in points}
    assert any(point["n"] >= 10**30 for point in points)
    assert any(point["n"] == point["a"] + point["p"] + 7 for point in points)


@given(verify.points(SYMBOLS, assume="n >= a + p - 1"))
def test_float_points_are_admissible_as_floats(point):
    assert [type(point[name]) for name in "npa"] == [int, int, float]
    assert 2 < point["a"] <= 4 and point["p"] >= 1
    assert point["n"] >= Fraction(point["a"]) + point["p"] - 1


@settings(max_examples=40)
@given(verify.points({"x": "(0, 1)", "y": "(0, 1)"}, "x + y == 1"))
def test_an_equality_holds_exactly_in_floats(point):
    assert Fraction(point["x"]) + Fraction(point["y"]) == 1


@settings(max_examples=40)
@given(verify.points({"x": "[0, pi]", "y": "real"}, "y^2 <= x", exact=True))
def test_exact_points_are_fractions(point):
    assert type(point["x"]) is type(point["y"]) is Fraction
    assert point["y"] ** 2 <= point["x"] < Fraction(355, 113)


def test_points_shrink_to_plain_ones():
    assert find(verify.points({"x": "(0, oo)"}), lambda point: point["x"] > 1.5)["x"] in (2, 3, 10)


def test_an_empty_region_is_refused():
    with pytest.raises(verify.InputError, match="no point"):
        verify.points({"x": "(0, 1)"}, "x > 2")


@pytest.mark.parametrize(
    ("ends", "first", "last"),
    [
        ("(2 - exp(-500), 4 + exp(-500))", 2, 4),
        ("[2 + exp(-500), 4 - exp(-500)]", 3, 3),
        ("[log(8)/log(2), log(243)/log(3))", 3, 4),
    ],
)
def test_an_irrational_end_beside_an_integer_keeps_its_side(ends, first, last):
    whole = Interval.of(parse_domain(f"integer {ends}"))
    assert (whole.lo, whole.hi) == (first, last)


@pytest.mark.parametrize(
    ("assumption", "value", "expected"),
    [
        ("(x - 1)/(x - 1) > 0", "1", False),
        ("(x - 1)/(x - 1) > 0", "2", True),
        ("0/x == 0", "0", False),
        ("x^-1 != 1", "0", False),
        ("3*x >= 1", "1/3", True),
        ("3*x > 1", "1/3", False),
        ("0 < x^(1/2)", "-4", False),
        ("x^(1/2) < 3/2", "2", True),
        ("x^2 <= 2", "sqrt(3)", False),
    ],
)
def test_plain_arithmetic_admits_a_point_only_where_it_is_defined_and_holds(assumption, value, expected):
    space = Notation({"x": "real"}).claim("c", "x == x", assume=[assumption]).space
    assert admissible(space, parse_point({"x": value})) is expected
