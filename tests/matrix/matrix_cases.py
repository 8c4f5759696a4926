"""Makes tensor-core instructions out of the rows of the table, with operands and expected results.

A case is one block. Its threads load their registers from one array of words and store them back,
and it has some memory that is copied to shared memory and back.
"""

import itertools
import math
import random
import re
import struct
import sys

import matrix_model as model
import support
from matrix_model import REALS, bits_of

sys.path.append(str(support.ROOT / "tests" / "ptx"))
from ptx_cases import ROWS, alternatives, choices_of, is_matrix

WARP, WARPGROUP, CASES_PER_KERNEL = 32, 128, 12

PROGRAM = """\
#include <cstdio>
#include <vector>

struct Place { int registers, threads, memory, size; };
__constant__ Place places[] = {%(places)s};

template <int First, class Run> __device__ void run(unsigned *all, Run instruction) {
    __shared__ __align__(1024) unsigned tile[%(most)d];
    Place place = places[First + blockIdx.x];
    for (int i = threadIdx.x; i < place.size; i += blockDim.x)
        tile[i] = all[place.memory + i];
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    if (threadIdx.x < place.threads)
        instruction(all + place.registers + threadIdx.x, tile, all + place.memory);
    __syncthreads();
    for (int i = threadIdx.x; i < place.size; i += blockDim.x)
        all[place.memory + place.size + i] = tile[i];
}

#define SHARED(address) (unsigned)__cvta_generic_to_shared(address)
#define CASE(number, text)                                                          \\
    if (blockIdx.x == number)                                                       \\
        asm volatile("{" text "}" ::"l"(registers), "r"(SHARED(tile)), "l"(tile), \\
                     "l"(memory) : "memory");

%(kernels)s

int main(int, char **paths) {
    std::vector<unsigned> host(%(words)d);
    size_t size = host.size() * sizeof(unsigned);
    FILE *in = fopen(paths[1], "rb"), *out = fopen(paths[2], "wb");
    unsigned *all;
    if (!in || !out || !fread(host.data(), size, 1, in) || cudaMalloc(&all, size))
        return 1;
    cudaMemcpy(all, host.data(), size, cudaMemcpyHostToDevice);
    %(launches)s
    return cudaMemcpy(host.data(), all, size, cudaMemcpyDeviceToHost) || cudaFree(all) ||
           !fwrite(host.data(), size, 1, out) || fclose(out);
}
"""

KERNEL = """\
__global__ void group%d(unsigned *all) {
    run<%d>(all, [](unsigned *registers, unsigned *tile, unsigned *memory) {
%s
    });
}
"""


def draw(rng, kind, line):
    """Lines differ in what they try: close exponents, far ones, the format's ends, or no number."""
    if kind == "s32":
        return rng.choice([rng.getrandbits(32), 2**31 + rng.randrange(-500, 500)])
    if kind not in REALS:
        return rng.getrandbits(bits_of(kind))
    wide, fine, unused = REALS[kind]
    top, bias = (1 << wide) - 1, (1 << wide - 1) - 1
    sign, fraction = rng.getrandbits(1), rng.getrandbits(fine)
    style = 0 if kind == "f64" else line % 8
    field = {
        3: rng.randrange(top),
        4: rng.randrange(3),
        5: bias,
        6: rng.choice([top, top - 1, *[bias] * 14]),
    }.get(style, bias + rng.randint(-2 * style - 1, min(style, 3)))
    field = max(field, 0)
    if style == 5:  # its products overflow 32 bits
        sign, fraction = 0, (1 << fine) - 1
    elif field == top or rng.random() < 0.06:
        fraction, field = rng.choice([0, (1 << fine) - 1]), top * (field == top)
    return ((sign << wide | field) << fine | fraction) << unused | rng.getrandbits(unused)


def draw_matrix(rng, kind, lines, length):
    return [[draw(rng, kind, line) for _ in range(length)] for line in range(lines)]


class Case:
    """`results` has, for some registers, a function from the architecture to their words."""

    def __init__(self, opcode, words, threads=WARP):
        self.spelling, self.words, self.threads = ".".join([opcode, *words]), words, threads
        self.kinds = [word for word in words if word in REALS or re.fullmatch(r"[sub]\d+", word)]
        shape = re.search(r"m(\d+)n(\d+)k(\d+)", self.spelling)
        self.shape = shape and tuple(map(int, shape.groups()))
        self.registers, self.results, self.text = [], {}, ""
        self.memory = self.shared_after = self.global_after = b""

    def add(self, registers, kind="b32"):
        """Returns the operand that names them."""
        first = len(self.registers)
        self.registers += registers
        names = [f"w{i}" for i in range(first, len(self.registers))]
        if kind == "f64":
            names = [f"d{i}" for i in range(first, len(self.registers), 2)]
        return "{" + ",".join(names) + "}"

    def add_result(self, expected, kind="b32", initial=None):
        self.results[len(self.registers)] = expected
        return self.add(initial or [[0] * self.threads for _ in expected(90)], kind)

    def pack(self, matrix, kind, place, copies=1):
        bits, count = bits_of(kind), len(matrix) * len(matrix[0]) // self.threads
        lanes = []
        for lane in range(self.threads):
            places = (place(lane, i) for i in range(count))
            lanes.append(sum(matrix[row][at] << i * bits for i, (row, at) in enumerate(places)))
        words = range(count * bits // 32)
        return [[value >> 32 * word & 0xFFFFFFFF for value in lanes] for word in words] * copies

    def code(self):
        count, step = len(self.registers), 4 * self.threads
        pairs = re.findall(r"\bd(\d+)", self.text)
        joins = "".join(f"mov.b64 d{i},{{w{i},w{int(i) + 1}}};" for i in pairs)
        splits = "".join(f"mov.b64 {{w{i},w{int(i) + 1}}},d{i};" for i in pairs)
        changed = [
            first + i for first, words in self.results.items() for i in range(len(words(90)))
        ]
        return (
            f".reg .b32 w<{count}>,at; .reg .b64 d<{count}>,x,y; .reg .pred p;"
            + "".join(f"ld.global.b32 w{i},[%0+{i * step}];" for i in range(count))
            + joins
            + self.text
            + splits
            + "".join(f"st.global.b32 [%0+{i * step}],w{i};" for i in changed)
        )


def remembered(function):
    known = {}
    return lambda key: known[key] if key in known else known.setdefault(key, function(key))


def product(case, family, kinds, a, b, c, place, column_of=lambda _, column: column):
    """B is given by its columns."""
    rows, columns, addends = (
        [[model.decode(kind, bits) for bits in line] for line in matrix]
        for kind, matrix in zip(kinds[1:], (a, b, c))
    )

    def words(architecture):
        def element(i, j):
            pairs = list(zip(rows[i], columns[column_of(i, j)]))
            value = model.dot(family, architecture, kinds, pairs, addends[i][j], case.words)
            return model.encode(kinds[0], value)

        d = [[element(i, j) for j in range(len(c[0]))] for i in range(len(c))]
        return case.pack(d, kinds[0], place)

    known, varies = remembered(words), family != "wgmma" and kinds[0] in ("f16", "f32")
    return lambda architecture: known(architecture if varies else 90)


def copies_of(case, part, kind):
    lines = case.shape[part == "b"]
    return 32 // lines if case.spelling[0] == "w" and part in "ab" and kind == "f16" else 1


def make_product(rng, opcode, words):
    case = Case(opcode, words)
    kinds = case.kinds if len(case.kinds) == 4 else [case.kinds[0], "f16", "f16", case.kinds[1]]
    m, n, k = case.shape
    kind_of = dict(zip("dabc", kinds))
    in_quads = k == 4 and kinds[1] == "f16"
    layouts = dict(zip("ab", (word for word in words if word in ("row", "col"))))

    def place(part):
        if not in_quads:
            return lambda lane, i: model.place(part, kind_of[part], case.shape, lane, i)
        is_along = layouts.get(part) == ("row" if part == "a" else "col")
        return lambda lane, i: model.place_in_quad(part, kind_of[part], is_along, lane, i)

    times = 4 if in_quads else 1
    a, b = draw_matrix(rng, kinds[1], m * times, k), draw_matrix(rng, kinds[2], n * times, k)
    c = draw_matrix(rng, kinds[3], m * times, n)
    column_of = (lambda i, j: i // 8 * 8 + j) if in_quads else (lambda _, j: j)
    operands = [
        case.add_result(product(case, opcode, kinds, a, b, c, place("d"), column_of), kinds[0])
    ]
    for part, matrix in zip("abc", (a, b, c)):
        kind = kind_of[part]
        copies = copies_of(case, part, kind)
        operands.append(case.add(case.pack(matrix, kind, place(part), copies), kind))
    case.text = f"{case.spelling} {','.join(operands)};"
    return case


def lay(memory, matrix, bits, bit_of):
    value = int.from_bytes(memory, "little")
    for i, line in enumerate(matrix):
        for j, element in enumerate(line):
            at = bit_of(i, j)
            value ^= (value >> at & (1 << bits) - 1 ^ element) << at
    return value.to_bytes(len(memory), "little")


def add_move(case, rng, size, matrix, registers, kind, bit_of, address, stores, tail=""):
    before = rng.randbytes(size)
    laid = lay(before, matrix, bits_of(kind), bit_of)
    case.memory = case.shared_after = case.global_after = before if stores else laid
    if stores:
        setattr(case, "global_after" if "global" in case.words else "shared_after", laid)
        case.text += f"{case.spelling} [{address}],{case.add(registers, kind)}{tail};"
    else:
        case.text += (
            f"{case.spelling} {case.add_result(lambda _: registers, kind)},[{address}]{tail};"
        )
    return case


def make_wmma_move(rng, opcode, words):
    case = Case(opcode, words)
    (kind,), (m, n, k) = case.kinds, case.shape
    part = next(word for word in words if word in "abcd")
    lines, length = {"a": (m, k), "b": (n, k)}.get(part, (m, n))
    bits, is_along = bits_of(kind), ("row" in words) != (part == "b")
    matrix = [[rng.getrandbits(bits) for _ in range(length)] for _ in range(lines)]
    width = length if is_along else lines
    stride = width if width * bits >= 128 and rng.random() < 0.3 else width + 128 // bits
    stride += -stride % (128 // bits)
    registers = case.pack(
        matrix,
        kind,
        lambda lane, i: model.place(part, kind, case.shape, lane, i),
        copies_of(case, part, kind),
    )
    base = "%3" if "global" in words else "%1" if "shared" in case.spelling else "%2"
    return add_move(
        case,
        rng,
        32 + (lines if is_along else length) * stride * bits // 8,
        matrix,
        registers,
        kind,
        lambda i, j: 256 + bits * (i * stride + j if is_along else j * stride + i),
        base + "+32",
        part == "d",
        "" if stride == width else f",{stride}",
    )


def make_rows(rng, opcode, words):
    case = Case(opcode, words)
    count = 1 if opcode == "movmatrix" else int(re.search(r"\.x(\d)", case.spelling)[1])
    matrix = [[rng.getrandbits(16) for _ in range(8)] for _ in range(8 * count)]

    def place(transposes):
        def of(lane, i):
            row, column = lane // 4, lane % 4 * 2 + i % 2
            return (i // 2 * 8 + column, row) if transposes else (i // 2 * 8 + row, column)

        return of

    registers = case.pack(matrix, "b16", place("trans" in words))
    if opcode == "movmatrix":
        case.add_result(lambda _: registers)
        case.add(case.pack(matrix, "b16", place(False)))
        case.text = f"{case.spelling} w0,w1;"
        return case
    # The lanes that have no row give a wild address.
    rows = [16 * row for row in rng.sample(range(40), 8 * count)]
    case.add([rows + [0x7654321] * (WARP - len(rows))])
    is_generic = "shared" not in case.spelling
    case.text = "cvt.u64.u32 x,w0; add.u64 x,x,%2;" if is_generic else "add.u32 at,w0,%1;"
    return add_move(
        case,
        rng,
        640,
        matrix,
        registers,
        "b16",
        lambda i, j: 8 * rows[i] + 16 * j,
        "x" if is_generic else "at",
        opcode == "stmatrix",
    )


def add_shared_operand(case, rng, name, kind, matrix, transposed, swizzle):
    """Its strides leave gaps, and some patterns start off their boundary or in mid-line."""
    phase = rng.choice([0, 0, 3]) if swizzle == 128 else 0
    start = len(case.memory) + 128 * phase + (32 if swizzle > 32 and not transposed else 0)
    near, far = 8 * swizzle, 24 * swizzle
    leading, stride = (far, near) if transposed and swizzle > 16 else (near, far)
    atoms = -(-len(matrix) // (swizzle // 2 if transposed else 8))
    case.memory = lay(
        case.memory + rng.randbytes(-(-(atoms * far + 128 * phase) // 1024) * 1024),
        matrix,
        bits_of(kind),
        lambda i, k: model.bit_in_shared(
            kind, i, k, transposed, swizzle, start, leading, stride, phase
        ),
    )
    mode = {16: 0, 128: 1, 64: 2, 32: 3}[swizzle]
    fields = leading // 16 << 16 | stride // 16 << 32 | phase << 49 | mode << 62
    case.text += (
        f"add.u32 at,%1,{start}; bfe.u32 at,at,4,14; cvt.u64.u32 {name},at;"
        f"or.b64 {name},{name},{fields:#x};"
    )
    return name


def make_wgmma(rng, words, n, swizzle, transposes, in_registers):
    case = Case("wgmma", [word.replace("N", str(n)) for word in words], WARPGROUP)
    kinds, (m, _, k) = [*case.kinds, case.kinds[0]], case.shape
    a, b = draw_matrix(rng, kinds[1], m, k), draw_matrix(rng, kinds[2], n, k)
    c = draw_matrix(rng, kinds[0], m, n)
    keeps, scales = rng.random() < 0.7, [rng.choice([1, -1]) for _ in "ab" if kinds[1] in REALS]
    transposes = [each and bits_of(kinds[1]) == 16 for each in transposes]

    def place(part, kind):
        def of(thread, i):
            row, column = model.place(part, kind, (16, n, k), thread % WARP, i)
            return thread // WARP * 16 + row, column

        return of

    sign = (math.prod(scales) < 0) << bits_of(kinds[1]) - 1
    signed = [[bits ^ sign for bits in line] for line in a]
    addends = c if keeps else [[0] * n] * m
    expected = product(case, "wgmma", kinds, signed, b, addends, place("d", kinds[0]))
    operands = [
        case.add_result(expected, initial=case.pack(c, kinds[0], place("c", kinds[0]))),
        case.add(case.pack(a, kinds[1], place("a", kinds[1])))
        if in_registers
        else add_shared_operand(case, rng, "x", kinds[1], a, transposes[0], swizzle),
        add_shared_operand(case, rng, "y", kinds[2], b, transposes[1], swizzle),
        rng.choice(["p", str(int(keeps))]),
        *map(str, scales),
    ]
    if bits_of(kinds[1]) == 16:
        operands += [str(int(each)) for each in transposes[in_registers:]]
    case.text += (
        f"setp.ne.u32 p,{int(keeps)},0; wgmma.fence.sync.aligned;"
        f"{case.spelling} {','.join(operands)};"
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
    )
    case.shared_after = case.global_after = case.memory
    return case


def make_cases():
    rng, cases = random.Random(1), []
    swizzles = itertools.cycle([128, 16, 64, 32])
    for row in filter(is_matrix, ROWS):
        groups = [row.opcodes.split("|"), *alternatives(row.modifiers), *alternatives(row.types)]
        for number, (opcode, *words) in enumerate(choices_of(groups, rng, 4)):
            words = [word for word in words if word]
            if "mma_async" in words:
                n = rng.choice([8, 16, 24])
                cases.append(make_wgmma(rng, words, n, next(swizzles), (0, 0), number % 2))
            elif opcode in ("mma", "wmma"):
                is_move = "load" in words or "store" in words
                cases.append((make_wmma_move if is_move else make_product)(rng, opcode, words))
            elif opcode != "wgmma":
                cases.append(make_rows(rng, opcode, words))
    for opcode, count, transposes in itertools.product(
        ["ldmatrix", "stmatrix"], ["x2", "x4"], [[], ["trans"]]
    ):
        words = ["sync", "aligned", count, *transposes, "m8n8", "shared", "b16"]
        cases.append(make_rows(rng, opcode, words))
    halves = ["mma_async", "sync", "aligned", "m64nNk16", "f16", "f16", "f16"]
    for n, swizzle, transposes in [(72, 128, (1, 1)), (40, 64, (0, 1)), (24, 32, (1, 1))]:
        cases.append(make_wgmma(rng, halves, n, swizzle, transposes, False))
    cases.append(make_wgmma(rng, halves, 256, 16, (1, 1), False))
    return cases


def as_bytes(registers):
    return b"".join(struct.pack(f"<{len(words)}I", *words) for words in registers)


def lay_out(cases):
    """The program and its input. Each case learns its place in that."""
    data, places, kernels, launches = b"", [], [], []
    for case in cases:
        case.start = len(data)
        data += as_bytes(case.registers)
        case.memory_start = len(data)
        data += case.memory + bytes(len(case.memory) + -2 * len(case.memory) % 32)
        fields = (case.start // 4, case.threads, case.memory_start // 4, len(case.memory) // 4)
        places.append("{" + ",".join(map(str, fields)) + "}")
    for first in range(0, len(cases), CASES_PER_KERNEL):
        group = cases[first : first + CASES_PER_KERNEL]
        lines = (f'        CASE({n}, "{case.code()}")' for n, case in enumerate(group))
        kernels.append(KERNEL % (first, first, "\n".join(lines)))
        launches.append(f"group{first}<<<{len(group)}, {max(c.threads for c in group)}>>>(all);")
    program = PROGRAM % {
        "places": ",".join(places),
        "most": max(len(case.memory) for case in cases) // 4,
        "kernels": "\n".join(kernels),
        "words": len(data) // 4,
        "launches": "\n    ".join(launches),
    }
    return program, data


def first_mismatch(case, output, architecture):
    for first, expected in case.results.items():
        for number, words in enumerate(expected(architecture), first):
            got = struct.unpack_from(
                f"<{case.threads}I", output, case.start + 4 * case.threads * number
            )
            for thread, (one, other) in enumerate(zip(got, words)):
                if one != other:
                    return (
                        f"{case.spelling}: w{number} of thread {thread} is {one:#x}, not {other:#x}"
                    )
    after = case.global_after + case.shared_after
    if output[case.memory_start :][: len(after)] != after:
        return f"{case.spelling}: memory differs"
    return None
