"""Sets of entry numbers, each held in one integer: bit n is set if entry n is a member.

Python combines such sets thirty members at a time, where a loop would take them one by one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from itertools import zip_longest
from operator import or_

Bits = int

_DENSE = 32
"""With a member in every so many numbers, it is quicker to spell the set in binary digits."""


def bits_of(numbers: Collection[int]) -> Bits:
    if not numbers:
        return 0
    highest = max(numbers)
    if len(numbers) * _DENSE > highest:
        digits, one = bytearray(b"0") * (highest + 1), ord("1")
        for number in numbers:
            digits[number] = one
        return int(digits[::-1], 2)
    octets = bytearray(highest // 8 + 1)
    for number in numbers:
        octets[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(octets, "little")


def members(bits: Bits) -> Iterator[int]:
    """From the highest down. Meant for taking a few, since each step copies the set."""
    while bits:
        number = bits.bit_length() - 1
        yield number
        bits ^= 1 << number


def union(sets: Iterable[Bits]) -> Bits:
    return reduce(or_, sets, 0)


def without(bits: Bits, others: Bits) -> Bits:
    """Python takes several times as long over `bits & ~others`."""
    return bits ^ (bits & others) if others else bits


def by_total(gains: Iterable[tuple[Bits, int]], among: Bits) -> Iterator[int]:
    """Give each set's members its points, and yield those `among` these from most to fewest."""
    digits = _totals(gains)
    groups = [(union(digits) & among, len(digits))]
    while groups:
        bits, place = groups.pop()
        if not place:
            yield from members(bits)
        else:
            higher = bits & digits[place - 1]
            groups += [(part, place - 1) for part in (bits ^ higher, higher) if part]


def _totals(gains: Iterable[tuple[Bits, int]]) -> list[Bits]:
    """Adds in binary, for all entries at once: item i has those whose total has bit i."""
    columns: defaultdict[int, list[Bits]] = defaultdict(list)
    for bits, points in gains:
        for place in members(points):
            columns[place].append(bits)
    digits: list[Bits] = []
    while columns:
        column, digit = columns.pop(len(digits), []), 0
        for one, other in zip_longest(column[::2], column[1::2], fillvalue=0):
            either = one ^ other
            if carry := (one & other) | (digit & either):
                columns[len(digits) + 1].append(carry)
            digit ^= either
        digits.append(digit)
    return digits
