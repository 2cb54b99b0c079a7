from hypothesis import given
from hypothesis import strategies as st

from drivestyle.sensing.frames import EXTENDED
from drivestyle_tools.boards.filters import merged

standard = st.tuples(st.integers(0, 0x7FF), st.sampled_from([0x7FF, 0x7F8]))
extended = st.tuples(st.integers(EXTENDED, 2 * EXTENDED - 1), st.sampled_from([EXTENDED - 1, 0x3FFFF00]))


def accepts(rules, can_id):
    return any(not (can_id ^ wanted) & (mask | EXTENDED) for wanted, mask in rules)


@given(st.lists(standard | extended, max_size=20), st.integers(2, 14), st.integers(0, EXTENDED - 1))
def test_merged_filters_fit_and_lose_nothing(filters, limit, noise):
    rules = merged(filters, limit)
    assert len(rules) <= limit
    for can_id, mask in filters:
        free = ~mask & (EXTENDED - 1 if can_id & EXTENDED else 0x7FF)
        assert accepts(rules, can_id ^ noise & free)


def test_a_block_of_identifiers_becomes_one_filter_and_lets_nothing_else_in():
    wanted = [0x0B4, 0x3D3, *range(0x210, 0x220)]
    rules = merged([(can_id, 0x7FF) for can_id in wanted], 7)
    assert len(rules) == 3
    assert [can_id for can_id in range(0x800) if accepts(rules, can_id)] == sorted(wanted)
