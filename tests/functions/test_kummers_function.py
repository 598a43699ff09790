import flint
import pytest

from verify.functions.hypergeometric import hyper


@pytest.mark.parametrize("lower", ["1", "2", "5/2", "3", "5", "8", "9"])
@pytest.mark.parametrize("z", ["-1e12", "-40.3", "-1.1", "-1e-3", "1e-40", "0.3", "7.7", "900.1"])
def test_kummers_function_at_1_is_tight_and_holds_arbs_value(lower, z):
    b = flint.fmpq(*map(int, lower.split("/")))
    with flint.ctx.workprec(100):
        x = flint.arb(z).mid()
        ours = hyper([flint.fmpq(1)], [b], x)
    assert ours.rel_accuracy_bits() >= 75
    with flint.ctx.workprec(2000):
        assert ours.contains(x.hypgeom_1f1(1, b))
