"""Sets of entry numbers, each held in one integer: bit n is set if entry n is a member.

Python combines such sets thirty members at a time, where a loop would take them one by one.
"""

from collections.abc import Collection, Iterable, Iterator

Bits = int


def bits_of(numbers: Collection[int]) -> Bits:
    if not numbers:
        return 0
    octets = bytearray(max(numbers) // 8 + 1)
    for number in numbers:
        octets[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(octets, "little")


def members(bits: Bits) -> Iterator[int]:
    """From the highest down. Meant for taking a few, since each step copies the set."""
    while bits:
        number = bits.bit_length() - 1
        yield number
        bits ^= 1 << number


def shifted(bits: Bits, step: int) -> Bits:
    return bits << step if step >= 0 else bits >> -step


def by_total(gains: Iterable[tuple[Bits, int]], among: Bits) -> Iterator[int]:
    """Give each set's members its points, and yield those `among` these from most to fewest.

    The totals are added in binary, all at once: `digits[i]` has the entries whose total has bit i.
    """
    digits: list[Bits] = []
    scorers = 0
    for bits, points in gains:
        scorers |= bits
        for place in members(points):
            carry = bits
            while carry:
                digits += [0] * (place + 1 - len(digits))
                digits[place], carry = digits[place] ^ carry, digits[place] & carry
                place += 1
    groups = [(scorers & among, len(digits))]
    while groups:
        bits, place = groups.pop()
        if not place or bits.bit_count() < 2:
            yield from members(bits)
        else:
            higher = bits & digits[place - 1]
            groups += [(part, place - 1) for part in (bits ^ higher, higher) if part]
