import pytest
from support import comparison_of, timed


@pytest.mark.parametrize(("samples", "is_priced"), [(20, False), (10_000, True)])
def test_a_cost_inside_the_sampling_error_is_none(samples, is_priced):
    a = timed("90% add %eax,%ebx", 100, rows=[(10, "libm.so.6", "cbrt")], samples=samples)
    b = timed("75% add %eax,%ebx", 150, rows=[(25, "libm.so.6", "cbrt")], samples=samples)

    (finding,) = comparison_of(a, b).findings

    assert (finding.cost is not None, finding.minor) == (is_priced, not is_priced)
