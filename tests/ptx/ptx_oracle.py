"""What each instruction gives, worked out from PTX's manual bit by bit and in exact arithmetic.

A model takes the case and its sources' bits, and returns the destination's, or those and the second
destination's. It may return a function that judges them instead, where several answers are right.
"""

import math
import operator
from fractions import Fraction

from ptx_cases import bits_of
from ptx_reals import FORMATS, fused, product, quotient, root

INTEGER, REAL, EITHER = {}, {}, {}
LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
ORDERS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
ORDERS.update(lo=operator.lt, ls=operator.le, hi=operator.gt, hs=operator.ge)


def models(table, opcodes):
    def register(function):
        table.update(dict.fromkeys(opcodes.split(), function))
        return function

    return register


def element(type_name):
    return type_name.split("x")[0]


def field(bits, width, index=0, signed=False):
    bits = bits >> width * index & ((1 << width) - 1)
    return bits - (bits >> (width - 1) << width) if signed else bits


def value(type_name, bits):
    if type_name in FORMATS:
        return FORMATS[type_name].decode(bits)
    return field(bits, bits_of(type_name), signed=type_name[0] == "s")


def clamp(number, width, signed):
    lowest = -(1 << (width - 1)) if signed else 0
    return max(lowest, min(number, lowest + (1 << width) - 1))


def from_bits(bits):
    return sum(bit << i for i, bit in enumerate(bits))


def agrees(expected, got, width):
    return expected(got) if callable(expected) else field(expected, width) == got


def join(parts, width):
    if not any(map(callable, parts)):
        return sum(field(part, width) << width * i for i, part in enumerate(parts))
    return lambda got: all(agrees(p, field(got, width, i), width) for i, p in enumerate(parts))


def compute(case, sources, flag):
    """`flag` is the carry before the instruction."""
    if case.opcode in EITHER:
        return EITHER[case.opcode](case, *sources)
    name = element(case.types[0])
    if name == case.types[0] and name not in FORMATS:
        numbers = [s if o.kind == "#" else value(o.kind, s) for o, s in zip(case.sources, sources)]
        if case.opcode in ("addc", "subc", "madc"):
            return add_or_multiply(case, bits_of(name), *numbers, flag=flag)
        return INTEGER[case.opcode](case, bits_of(name), *numbers)
    width = bits_of(name)
    halves = [[field(s, width, i) for s in sources] for i in range(bits_of(case.types[0]) // width)]
    if name in FORMATS:
        return join([compute_real(case, name, half) for half in halves], width)
    return join(
        [INTEGER[case.opcode](case, width, *(value(name, s) for s in h)) for h in halves], width
    )


# ---- Integers and bits. These take the width, and numbers with their signs. ----


@models(INTEGER, "add addc sub subc mul mad madc mul24 mad24")
def add_or_multiply(case, width, a, b, c=0, flag=0):
    if case.opcode[0] == "m":
        factor = 24 if "24" in case.opcode else width
        a, b = (field(x, factor, signed=case.types[0][0] == "s") for x in (a, b))
        a, b = a * b >> (2 * factor - width if case.has("hi") else 0), c
    sign = -1 if case.opcode.startswith("sub") else 1
    if case.has("cc") or case.opcode[-1] == "c":
        # After a subtraction the flag says that there was no borrow.
        carry = flag ^ (sign < 0) if case.opcode[-1] == "c" else 0
        total = field(a, width) + sign * (field(b, width) + carry)
        return (total, (total >> width != 0) ^ (sign < 0)) if case.has("cc") else total
    return clamp(a + sign * b, width, True) if case.has("sat") else a + sign * b


@models(INTEGER, "div rem")
def _(case, width, a, b):
    if not b:
        return -1
    whole = math.trunc(Fraction(a, b))
    return whole if case.opcode == "div" else a - whole * b


@models(INTEGER, "min max")
def _(case, width, a, b):
    result = min(a, b) if case.opcode == "min" else max(a, b)
    return max(result, 0) if case.has("relu") else result


@models(INTEGER, "dp4a dp2a")
def _(case, width, a, b, c):
    count, first = int(case.opcode[2]), 2 * case.has("hi")
    a_signed, b_signed = (name == "s32" for name in case.types)
    return c + sum(
        field(a, 32 // count, i, a_signed) * field(b, 8, first + i, b_signed) for i in range(count)
    )


INTEGER.update(
    {
        "sad": lambda case, width, a, b, c: abs(a - b) + c,
        "abs": lambda case, width, a: abs(a),
        "neg": lambda case, width, a: -a,
        "not": lambda case, width, a: ~a,
        "cnot": lambda case, width, a: int(not a),
        "shl": lambda case, width, a, b: a << min(b, width),
        "shr": lambda case, width, a, b: a >> b,
        "popc": lambda case, width, a: bin(a).count("1"),
        "clz": lambda case, width, a: width - a.bit_length(),
        "brev": lambda case, width, a: int(f"{a:0{width}b}"[::-1], 2),
    }
)


@models(INTEGER, "and or xor")
def _(case, width, a, b):
    return LOGIC[case.opcode](a, b)


@models(INTEGER, "lop3")
def _(case, width, a, b, c, table, q=None):
    d = from_bits(
        table >> (a >> i & 1) * 4 + (b >> i & 1) * 2 + (c >> i & 1) & 1 for i in range(32)
    )
    return d if q is None else (d, LOGIC[case.pick(LOGIC)](d != 0, q))


def amount(case, number):
    return min(number, 32) if case.has("clamp") else number % 32


@models(INTEGER, "shf")
def _(case, width, a, b, c):
    return (b << 32 | a) >> (32 - amount(case, c) if case.has("l") else amount(case, c))


@models(INTEGER, "fns")
def _(case, width, mask, base, offset):
    places = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
    found = [place for place in places if mask >> place & 1][max(abs(offset) - 1, 0) :]
    return found[0] if found else -1


@models(INTEGER, "bfind")
def _(case, width, a):
    place = max(a, ~a).bit_length() - 1
    return width - 1 - place if case.has("shiftamt") and place >= 0 else place


def field_bounds(width, *bounds):
    """The manual has the low 8 bits for every width, but ptxas's code does not."""
    return bounds if width == 64 else [bound & 0xFF for bound in bounds]


@models(INTEGER, "bfe")
def _(case, width, a, place, length):
    place, length = field_bounds(width, place, length)
    sign = case.types[0][0] == "s" and length and a >> min(place + length - 1, width - 1) & 1
    return from_bits(
        a >> place + i & 1 if i < length and place + i < width else sign for i in range(width)
    )


@models(INTEGER, "bfi")
def _(case, width, a, b, place, length):
    place, length = field_bounds(width, place, length)
    return from_bits(
        (a >> i - place if 0 <= i - place < length else b >> i) & 1 for i in range(width)
    )


@models(INTEGER, "bmsk")
def _(case, width, place, length):
    return from_bits(0 <= i - amount(case, place) < amount(case, length) for i in range(32))


@models(INTEGER, "szext")
def _(case, width, a, length):
    return amount(case, length) and field(a, amount(case, length), signed=case.types[0] == "s32")


@models(INTEGER, "prmt")
def _(case, width, a, b, c):
    k = c % 4
    modes = {
        "f4e": lambda i: k + i,
        "b4e": lambda i: (k - i) % 8,
        "rc8": lambda i: k,
        "ecl": lambda i: max(i, k),
        "ecr": lambda i: min(i, k),
        "rc16": lambda i: k % 2 * 2 + i % 2,
        None: lambda i: field(c, 4, i),
    }
    chosen = map(modes[case.pick(modes)], range(4))
    return join([field(b << 32 | a, 8, n % 8, True) >> (7 if n > 7 else 0) for n in chosen], 8)


# ---- Video ----


def video_step(case, a, b, width, signed):
    name = case.opcode[1:].rstrip("24")
    result = {
        "add": lambda: a + b,
        "sub": lambda: a - b,
        "absdiff": lambda: abs(a - b),
        "min": lambda: min(a, b),
        "max": lambda: max(a, b),
        "avrg": lambda: (a + b + (a + b >= 0)) >> 1,
        "shl": lambda: a << amount(case, b),
        "shr": lambda: a >> amount(case, b),
        "set": lambda: int(ORDERS[case.pick(ORDERS)](a, b)),
    }[name]()
    return clamp(result, width, signed) if case.has("sat") else result


def video_signs(case):
    return [name == "s32" for name in ["u32", *case.types][-3:]]


@models(EITHER, "vadd vsub vabsdiff vmin vmax vshl vshr vset")
def _(case, a, b, c=0):
    def part(operand):
        return (
            ({"b": 8, "h": 16}[operand.selector[0]], int(operand.selector[1]))
            if operand.selector
            else (32, 0)
        )

    signed, a_signed, b_signed = video_signs(case)
    width, index = part(case.destination)
    a, b = field(a, *part(case.sources[0]), a_signed), field(b, *part(case.sources[1]), b_signed)
    result = video_step(case, a, b, width, signed)
    second = {"add": operator.add, "min": min, "max": max}
    if case.pick(second):
        return second[case.pick(second)](result, field(c, 32, signed=signed))
    return join([result if i == index else field(c, width, i) for i in range(32 // width)], width)


@models(EITHER, "vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2")
@models(EITHER, "vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4")
def _(case, a, b, c):
    count = int(case.opcode[-1])
    width = 32 // count
    signed, *source_signs = video_signs(case)
    lanes = []
    for n, (operand, is_signed) in enumerate(zip(case.sources, source_signs)):
        chosen = (
            map(int, operand.selector[:0:-1])
            if operand.selector
            else range(n * count, (n + 1) * count)
        )
        lanes.append([field(b << 32 | a, width, index, is_signed) for index in chosen])
    written = case.destination.selector or "3210"
    results = {
        i: video_step(case, x, y, width, signed)
        for i, (x, y) in enumerate(zip(*lanes))
        if str(i) in written
    }
    if case.has("add"):
        return c + sum(results.values())
    return join([results.get(i, field(c, width, i)) for i in range(count)], width)


# ---- Floating point ----


def rounding_of(case):
    return case.pick(("rn", "rna", "rz", "rm", "rp")) or "rn"


def read_real(case, name, bits, flushes=True):
    return value(name, FORMATS[name].flush(bits) if flushes and case.has("ftz") else bits)


def write_real(case, name, number, flushes=True):
    """Any NaN will do for a NaN, and either neighbour for an approximation."""
    form = FORMATS[name]
    if case.has("sat"):
        number = min(number, 1) if number > 0 else 0
    if case.has("relu") and number <= 0:
        number = 0
    if number != number:
        return lambda got: math.isnan(form.decode(got))
    roundings = ("rm", "rp") if case.has("approx") else [rounding_of(case)]
    answers = [form.encode(number, rounding, case.has("satfinite")) for rounding in roundings]
    if name == "f64" and len(set(answers)) > 1:  # rsqrt may be one more step away
        answers += [min(answers) - 1, max(answers) + 1]
    answers = [form.flush(bits) if flushes and case.has("ftz") else bits for bits in answers]
    return answers.__contains__ if len(answers) > 1 else answers[0]


def real_extremum(case, a, b):
    negative = math.copysign(1, a) != math.copysign(1, b)
    numbers = [abs(x) if case.has("abs") else x for x in (a, b) if x == x]
    if len(numbers) < 1 + case.has("NaN"):
        return math.nan
    result = (min if case.opcode == "min" else max)(numbers, key=lambda x: (x, math.copysign(1, x)))
    return -result if case.has("xorsign") and negative else result


def real_divide(case, a, b):
    if case.has("approx") and 2.0**126 < abs(b) < math.inf:
        return a * math.copysign(0, b)
    return quotient(a, b)


def reciprocal_root(a):
    return quotient(1, root(a)) if 0 < a < math.inf else float(quotient(1, root(a)))


REAL.update(
    {
        "add": lambda case, a, b: fused(a, 1, b, rounding_of(case)),
        "sub": lambda case, a, b: fused(a, 1, -b, rounding_of(case)),
        "mul": lambda case, a, b: product(a, b),
        "fma": lambda case, a, b, c: fused(a, b, c, rounding_of(case)),
        "mad": lambda case, a, b, c: fused(a, b, c, rounding_of(case)),
        "div": real_divide,
        "rcp": lambda case, a: quotient(1, a),
        "sqrt": lambda case, a: root(a),
        "rsqrt": lambda case, a: reciprocal_root(a),
        "sin": lambda case, a: math.sin(a) if math.isfinite(a) else math.nan,
        "cos": lambda case, a: math.cos(a) if math.isfinite(a) else math.nan,
        "lg2": lambda case, a: math.log2(a) if a > 0 else -math.inf if a == 0 else math.nan,
        "ex2": lambda case, a: math.inf if a > 1000 else 2.0**a,
        "tanh": lambda case, a: math.tanh(a),
        "abs": lambda case, a: abs(a),
        "neg": lambda case, a: -a,
        "min": real_extremum,
        "max": real_extremum,
        "copysign": lambda case, a, b: math.copysign(b, a),
    }
)


def is_near(case, operand, number):
    """Whether a float is within NVIDIA's bounds. The unit tests hold these to the very bits."""
    form = FORMATS["f32"]
    slack = max(abs(number) * 2**-21.5, 2**-126 if case.has("ftz") else 2**-147)
    if case.opcode in ("sin", "cos"):
        slack = 2**-20 * max(1, abs(operand))
    elif case.opcode == "lg2":
        slack += 2**-22
    nearest = form.encode(number)
    return lambda got: got == nearest or abs(form.decode(got) - number) <= slack


def compute_real(case, name, sources):
    is_coarse = name == "f64" and case.has("ftz")
    if is_coarse:
        sources = [sources[0] >> 32 << 32]
    number = REAL[case.opcode](case, *(read_real(case, name, bits) for bits in sources))
    if is_coarse:
        return FORMATS[name].flush(FORMATS[name].encode(number)) >> 32 << 32
    if number != number and case.opcode == "abs" and name == "f64":
        return sources[0]
    if name == "f32" and (case.has("approx") or case.has("full")) and 0 < abs(number) < math.inf:
        return is_near(case, value(name, sources[0]), number)
    is_flushed_first = case.opcode == "mul" and case.has("ftz") and rounding_of(case) == "rn"
    if name == "f32" and is_flushed_first and 0 < abs(number) < 2**-126:
        number = -0.0 if number < 0 else 0.0
    return write_real(case, name, number)


@models(EITHER, "testp")
def _(case, bits):
    number = value(case.types[0], bits)
    subnormal = 0 < abs(number) < 2.0 ** FORMATS[case.types[0]].lowest_exponent
    return {
        "finite": math.isfinite(number),
        "infinite": math.isinf(number),
        "number": number == number,
        "notanumber": number != number,
        "normal": math.isfinite(number) and not subnormal,
        "subnormal": subnormal,
    }[case.modifiers[0]]


# ---- Comparison and conversion ----


def elements(case, type_name, bits, flushes=True):
    name = element(type_name)
    parts = [field(bits, bits_of(name), i) for i in range(1 + (name != type_name))]
    return [read_real(case, name, p, flushes) if name in FORMATS else value(name, p) for p in parts]


def holds(order, a, b):
    if a != a or b != b:
        return order == "nan" or order[2:] == "u"
    return order == "num" or (order != "nan" and ORDERS[order[:2]](a, b))


@models(EITHER, "set setp")
def _(case, a, b, c=0):
    pairs = zip(*(elements(case, case.types[-1], bits) for bits in (a, b)))
    truths = [holds(case.modifiers[0], x, y) for x, y in pairs]
    if case.has_predicate and len(truths) == 1:
        truths.append(not truths[0])
    truths = [LOGIC[case.pick(LOGIC) or "or"](truth, c) for truth in truths]
    if case.opcode == "setp":
        return tuple(truths) if case.has_predicate else truths[0]
    name = element(case.types[0])
    one = FORMATS[name].encode(1) if name in FORMATS else -1
    return join([one * truth for truth in truths], bits_of(case.types[0]) // len(truths))


EITHER.update(
    mov=lambda case, a: a,
    selp=lambda case, a, b, c: a if c else b,
    slct=lambda case, a, b, c: a if elements(case, case.types[1], c)[0] >= 0 else b,
)


def convert(case, number):
    to, source = map(element, case.types)
    whole = {"rni": round, "rzi": math.trunc, "rmi": math.floor, "rpi": math.ceil}
    if case.pick(whole) and math.isfinite(number):
        number = math.copysign(whole[case.pick(whole)](number), number)
    if to in FORMATS:
        return write_real(case, to, number, flushes=to == "f32")
    width = bits_of(to)
    if number != number:
        return 1 << (width - 1) if source == "f64" or width == 64 else 0
    return int(
        clamp(number, width, to[0] == "s") if source in FORMATS or case.has("sat") else number
    )


@models(EITHER, "cvt")
def _(case, *sources):
    to, source = case.types[:2]
    width = bits_of(element(to))
    if case.has("pack"):
        parts = [clamp(value(source, bits), width, to[0] == "s") for bits in sources[1::-1]]
        return join(parts, width) | sum(sources[2:]) << 2 * width
    if case.has("rna") and math.isnan(value(source, sources[0])):
        cut = sources[0] >> 13 << 13
        return cut if math.isnan(value(source, cut)) else convert(case, value(source, cut))
    flushes = source == "f32" and to != "f16"
    numbers = [x for bits in sources[::-1] for x in elements(case, source, bits, flushes)]
    return join([convert(case, number) for number in numbers], width)
