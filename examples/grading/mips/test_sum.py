"""The same assignment in Python: pytest test_sum.py --submissions submissions"""

import random

import pytest

pytestmark = pytest.mark.stepdown(machine="mips", dialect="mars")


@pytest.mark.points(2)
def test_three_numbers(submission):
    assert submission.check(stdin="3\n10\n20\n12\n").stdout == "42\n"


@pytest.mark.parametrize("length", [0, 1, 50])
def test_sum_of_an_array(submission, length):
    numbers = random.Random(length).sample(range(-999, 999), length)
    submission.check(call="sum", arguments=[numbers, length], returns=sum(numbers), keeps_convention=True)
