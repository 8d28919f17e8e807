"""Every tier leaves the same state as the stepper, at any step budget."""

import pytest
from support.random_code import BLOCKS, KINDS, OPTIMISED, POINTERS, QUICK, first_difference

POLICIES = {"blocks": BLOCKS, "quick": QUICK, "optimised": OPTIMISED}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("tier", POLICIES)
@pytest.mark.parametrize("kind", KINDS)
def test_random_code_leaves_the_same_state(kind, tier, seed):
    assert first_difference(kind, f"{tier}{seed}", POLICIES[tier]) is None


@pytest.mark.parametrize("seed", range(12))
def test_pointers_that_stray_meet_the_same_faults(seed):
    assert first_difference(POINTERS, seed, OPTIMISED) is None
