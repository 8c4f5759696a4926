"""What tensor cores compute, in exact arithmetic, and where the PTX ISA puts each element."""

import math
import struct
from fractions import Fraction

# Exponent bits, fraction bits, and unused low bits.
REALS = {
    "f16": (5, 10, 0),
    "bf16": (8, 7, 0),
    "tf32": (8, 10, 13),
    "e4m3": (4, 3, 0),
    "e5m2": (5, 2, 0),
    "f32": (8, 23, 0),
    "f64": (11, 52, 0),
}


def bits_of(kind):
    return 1 + sum(REALS[kind]) if kind in REALS else int(kind[1:])


def least_exponent(kind):
    return 2 - (1 << REALS[kind][0] - 1)


def decode(kind, bits):
    if kind not in REALS:
        return bits - (bits >> bits_of(kind) - 1 << bits_of(kind)) if kind[0] == "s" else bits
    wide, fine, unused = REALS[kind]
    bits >>= unused
    sign, field, fraction = -1 if bits >> wide + fine else 1, bits >> fine, bits % (1 << fine)
    field %= 1 << wide
    if field == (1 << wide) - 1 and (kind != "e4m3" or fraction == 7):
        return math.nan if fraction else sign * math.inf
    whole = fraction + (1 << fine if field else 0)
    return sign * math.ldexp(whole, max(field, 1) - 1 + least_exponent(kind) - fine)


def exponent(value, least):
    return max(math.frexp(value)[1] - 1, least)


def quantize(kind, value, rounding, fine=None):
    if not value or not math.isfinite(value):
        return value
    unit = exponent(value, least_exponent(kind)) - (fine or REALS[kind][1])
    result = math.ldexp(rounding(math.ldexp(value, -unit)), unit)
    limit = 2.0 ** (2 - least_exponent(kind))
    return result if abs(result) < limit else math.copysign(math.inf, value)


def encode(kind, value):
    if kind == "s32":
        return value % 2**32
    if math.isnan(value):
        return {"f16": 0x7FFF, "f32": 0x7FFFFFFF, "f64": 0xFFF8 << 48}[kind]
    return int.from_bytes(
        struct.pack({"f16": "<e", "f32": "<f", "f64": "<d"}[kind], value), "little"
    )


def block_sum(pairs, c, leasts, result, kept, fine, floor):
    terms = [(a * b, a and b and exponent(a, leasts[0]) + exponent(b, leasts[1])) for a, b in pairs]
    terms.append((c, exponent(c, least_exponent(result))))
    if not all(math.isfinite(term) for term, _ in terms):
        return sum(term for term, _ in terms)
    unit = max([floor] + [power for term, power in terms if term]) - kept
    total = math.ldexp(sum(int(math.ldexp(term, -unit)) for term, _ in terms), unit)
    if result == "f16":
        return quantize(result, total, round) + 0.0
    return quantize(result, total, int, fine) + 0.0


def dot(family, architecture, kinds, pairs, c, modifiers=()):
    """`kinds` are those of d, a, b and c."""
    d_kind, a_kind, b_kind, c_kind = kinds
    if d_kind == "s32":
        total = c + sum(a ^ b if "xor" in modifiers else a * b for a, b in pairs)
        return max(-(2**31), min(total, 2**31 - 1)) if "satfinite" in modifiers else total
    if d_kind == "f64":
        for a, b in pairs:
            c = float(Fraction(a) * Fraction(b) + Fraction(c))
        return c
    if "m8n8k4" in modifiers and architecture >= 80:
        total = 0.0
        for term in [a * b for a, b in pairs] + [c]:
            total = quantize("f32", total + term, round)
        return total if d_kind == "f32" else to_half(total)

    architecture = max(architecture, 89 if bits_of(a_kind) == 8 else 0)
    hopper = architecture >= 90 or family == "wgmma"
    length, kept = (16, 25) if hopper else (8, 24) if architecture > 70 else (4, 23)
    result = "f16" if d_kind == c_kind == "f16" else "f32"
    floor = (-20 if result == "f16" else -132) - hopper
    leasts, fine, last = [least_exponent(a_kind), least_exponent(b_kind)], 23, None
    if a_kind == "tf32":
        length = 4 if family == "wmma" else length // 2
    elif bits_of(a_kind) == 8 and hopper and family == "mma":
        pairs = [pair for half in (0, 1) for k, pair in enumerate(pairs) if k % 4 // 2 == half]
        length, leasts, c, last = len(pairs) // 2, [-14, -14], 0.0, c
    elif bits_of(a_kind) == 8:
        length, kept, fine = 2 * length, 13, 13
    for start in range(0, len(pairs), length):
        c = block_sum(pairs[start : start + length], c, leasts, result, kept, fine, floor)
    if last is not None:
        c = quantize(result, c + last, round)
    return to_half(c) if d_kind == "f16" else c


def to_half(value):
    return math.copysign(quantize("f16", value, round), value)


# ---- Layouts: the row and column of a lane's element i. B's are given for its transpose. ----


def place_of_a(kind, rows, lane, i):
    run = max(32 // bits_of(kind), 1)
    register, depth = i // run, lane % 4 * run + i % run
    if rows == 8:
        return lane // 4, depth + 4 * run * register
    if rows == 32 and run == 4:
        return lane // 4 + 8 * register, depth
    if rows == 32:
        return lane // 4 + register % 2 * 8 + register // 4 * 16, depth + register // 2 % 2 * 8
    return lane // 4 + register % 2 * 8, depth + 4 * run * (register // 2)


def place_of_b(kind, depth, lane, i):
    run, each = max(32 // bits_of(kind), 1), depth // 4
    return lane // 4 + i // each * 8, lane % 4 * run + i % run + i % each // run * 4 * run


def place_of_sum(rows, lane, i):
    bands = rows // 8
    return lane // 4 + i // 2 % bands * 8, lane % 4 * 2 + i % 2 + i // 2 // bands * 8


def place(part, kind, shape, lane, i):
    m, n, k = shape
    if (m, n) == (8, 32):
        swapped = place({"a": "b", "b": "a"}.get(part, part), kind, (n, m, k), lane, i)
        return swapped if part in "ab" else swapped[::-1]
    if part in "ab":
        return place_of_a(kind, m, lane, i) if part == "a" else place_of_b(kind, k, lane, i)
    return place_of_sum(m, lane, i)


def place_in_quad(part, kind, is_along, lane, i):
    """For mma.m8n8k4 of f16, with the four products' lines one after another."""
    first = lane // 4 % 4 * 8 + lane // 16 * 4
    if part in "ab":
        return (first + lane % 4, i) if is_along else (first + i, lane % 4)
    if kind == "f16":
        return first + lane % 4, i
    return first + (lane & 1) + (i & 2), (i & 4) + (lane & 2) + (i & 1)


def bit_in_shared(kind, line, k, transposed, swizzle, start, leading, stride, phase):
    """After the ISA's canonical layouts, for a descriptor's fields in bytes."""
    bits = bits_of(kind)
    if not transposed:
        column, within = divmod(k * bits, 128)
        offset = (
            line // 8 * stride + line % 8 * swizzle + column * (leading if swizzle == 16 else 16)
        )
    else:
        column, within = divmod(line * bits, 128)
        outer, inner = (stride, leading) if swizzle == 16 else (leading, stride)
        atom, column = divmod(column, swizzle // 16)
        offset = atom * outer + column * 16 + k % 8 * swizzle + k // 8 * inner
    address = start + offset
    return 8 * (address ^ ((address >> 7) - phase) % (swizzle // 16) << 4) + within
