"""What must hold for every row of every machine's instruction table."""

import inspect
import random
from itertools import combinations

import pytest

from stepdown import machines
from stepdown.isa.operands import Immediate
from stepdown.isa.table import Decoded

TRIES = 20


@pytest.fixture(params=machines.PACKAGES)
def architecture(request):
    return machines.get(request.param).architecture


def legal_words(row, chance):
    """Words with random legal operands, and the numbers in their fields."""
    legal = {
        name: range(field.lowest, field.highest + 1)
        if isinstance(row.operands[name], Immediate)
        else [
            number for number in range(field.lowest, field.highest + 1) if row.operands[name].allows(number)
        ]
        for name, field in row.fields.items()
    }
    for _ in range(TRIES):
        numbers = {name: chance.choice(choices) for name, choices in legal.items()}
        yield row.encode(**numbers), numbers


def test_patterns_fill_whole_aligned_units(architecture):
    step = 8 * architecture.unit_bytes * architecture.instruction_align
    longest = max(32, architecture.word_bits)
    assert [row for row in architecture.instructions if row.width % step or row.width > longest] == []


def test_every_field_reaches_the_meaning(architecture):
    for row in architecture.instructions:
        inspect.signature(row.meaning).bind(None, **row.fields)


def test_the_syntax_names_only_real_fields(architecture):
    assert [row for row in architecture.instructions if not set(row.written) <= set(row.fields)] == []


def test_every_row_explains_itself(architecture):
    assert [row for row in architecture.instructions if not row.summary.endswith(".")] == []


def test_encodings_overlap_only_where_one_is_a_special_case_of_the_other(architecture):
    chance, clashes = random.Random(1), []
    for one, other in combinations(architecture.instructions, 2):
        width = min(one.width, other.width)
        (mask, match), (other_mask, other_match) = (
            (row.mask >> row.width - width, row.match >> row.width - width) for row in (one, other)
        )
        if (match ^ other_match) & mask & other_mask:
            continue
        nests = one.width == other.width and mask != other_mask and mask & other_mask in (mask, other_mask)
        longer, shorter = sorted((one, other), key=lambda row: -row.width)
        shift = longer.width - width
        words = [
            word & ~(shorter.mask << shift) | shorter.match << shift
            for word, _ in legal_words(longer, chance)
        ]
        if not nests and any(longer.allows(word) and shorter.allows(word >> shift) for word in words):
            clashes.append((one, other))
    assert clashes == []


def test_what_is_encoded_decodes_to_the_same_row_and_operands(architecture):
    chance = random.Random(2)
    for row in architecture.instructions:
        reached = False
        for word, numbers in legal_words(row, chance):
            decoded = architecture.decode(word.to_bytes(row.width // 8, architecture.byte_order), 0x1000)
            assert decoded, row
            if decoded.instruction is row:
                reached = True
                assert decoded.numbers == numbers
                assert "{" not in str(decoded)
            else:
                assert decoded.instruction.mask & row.mask == row.mask != decoded.instruction.mask, row
        assert reached, row


def test_every_meaning_can_be_traced(architecture):
    chance = random.Random(3)
    for row in architecture.instructions:
        word, _ = next(legal_words(row, chance))
        decoded = Decoded(row, word, 0x1000, row.width // (8 * architecture.unit_bytes))
        cpu = architecture.cpu(decoded, frozenset())
        decoded.perform(cpu)
        assert all(value.width == register.width for register, value in cpu.effects().writes), row
