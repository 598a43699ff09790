"""A series with a wave, whose terms peak far past the first cut-off."""

import pytest

import verify

EVEN = "Sum(Piecewise((exp(-{0})*{0}^k/factorial(k), 2*floor(k/2) == k), (0, True)), (k, 0, oo))"


@pytest.mark.parametrize("mean", [300, 1000, 100000])
def test_its_first_terms_do_not_pass_for_its_sum(mean):
    assert verify.check(f"{EVEN.format(mean)} < 1/4", cache=False).verdict in ("undecided", "refuted")


def test_a_near_peak_is_still_summed():
    assert verify.check(f"0.49 < {EVEN.format(100)} < 0.51", cache=False).verdict in ("supported", "proved")
