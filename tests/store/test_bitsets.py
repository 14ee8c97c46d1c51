from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from lan_memory.store.bitsets import bits_of, by_total

NUMBERS = st.sets(st.integers(0, 80))


@given(st.lists(st.tuples(NUMBERS, st.integers(1, 70)), max_size=8), NUMBERS)
def test_totals_rank_as_plain_sums_do(gains, hidden):
    totals = Counter()
    for numbers, points in gains:
        totals.update(dict.fromkeys(numbers - hidden, points))
    ranked = by_total([(bits_of(numbers), points) for numbers, points in gains], ~bits_of(hidden))
    assert list(ranked) == sorted(totals, key=lambda n: (totals[n], n), reverse=True)


@given(st.sets(st.integers(0, 40)) | st.sets(st.integers(0, 5000)))
def test_dense_and_sparse_sets_have_the_bits_of_their_members(numbers):
    assert bits_of(numbers) == sum(1 << number for number in numbers)
