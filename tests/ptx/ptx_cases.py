"""Makes instructions out of the rows of the table, and one program that runs them all.

Each thread of a block has a record for each case: a cell of memory, then a slot for each operand,
then one for the second destination. The program reads the records from a file and writes them back.
"""

import itertools
import random
import re
from dataclasses import dataclass, field

from ptx_tools import support_list

THREADS = 64
SLOT = 32
SLOTS = 8
CONSTANT_CELL = bytes(range(0x70, 0x90))
SHARED = {"shared", "shared::cta", "shared::cluster"}


def bits_of(type_name):
    if type_name == "pred":
        return 1
    element, _, count = type_name.partition("x")
    return (8 if element[0] == "e" else int(re.search(r"\d+", element)[0])) * int(count or 1)


def alternatives(groups):
    return [group.strip("[]").split("|") + [""] * (group[0] == "[") for group in groups.split()]


@dataclass(frozen=True)
class Row:
    opcodes: str
    modifiers: str
    types: str
    operands: str

    def accepts(self, spelling):
        opcode, *words = spelling.split(".")
        if opcode not in self.opcodes.split("|"):
            return False
        for group in alternatives(self.modifiers):
            found = next((word for word in words if word in group), "")
            if found not in group:
                return False
            if found:
                words.remove(found)
        types = alternatives(self.types)
        return len(words) == len(types) and all(word in group for word, group in zip(words, types))


ROWS = [
    Row(*row[2:]) for row in support_list.read_table(support_list.INSTRUCTIONS, "PTX_INSTRUCTION")
]


def row_of(spelling):
    return next((row for row in ROWS if row.accepts(spelling)), None)


@dataclass
class Operand:
    kind: str  # a type, "@" or "#"
    slot: int
    count: int = 1
    selector: str = ""
    constant: int = 0

    @property
    def bits(self):
        return bits_of(self.kind) * self.count


@dataclass
class Case:
    opcode: str
    modifiers: list
    types: list
    destination: Operand = None
    has_predicate: bool = False
    sources: list = field(default_factory=list)

    def has(self, *words):
        return any(word in self.modifiers for word in words)

    def pick(self, words):
        return next((word for word in self.modifiers if word in words), None)

    @property
    def spelling(self):
        # Only the video instructions must have their types first.
        if re.fullmatch(r"v(?!ote)\w+", self.opcode):
            return ".".join([self.opcode, *self.types, *self.modifiers])
        return ".".join([self.opcode, *self.modifiers, *self.types])


def is_real_ptx(case):
    """False for what the table lets through although ptxas does not, for sm_90."""
    length = int((case.pick(("v2", "v4", "v8")) or "v1")[1])
    if case.types and length * bits_of(case.types[0]) > 128:
        return False
    if case.opcode in ("atom", "red") and case.has(*SHARED) and case.has("L2::cache_hint"):
        return False
    if case.types[:1] == ["tf32"] and case.has("satfinite") and not case.has("rna"):
        return False  # until sm_100
    if case.opcode == "cvt" and case.has("sat") and all(t[0] in "us" for t in case.types[:2]):
        (to_sign, to), (from_sign, source) = ((t[0], bits_of(t)) for t in case.types[:2])
        return to < source or (from_sign != to_sign and (from_sign == "s" or to == source))
    return True


def choose_selector(case, rng, is_destination):
    if case.opcode[-1] not in "24":
        return rng.choice(["", "", "b0", "b1", "b2", "b3", "h0", "h1"])
    count = int(case.opcode[-1])
    if is_destination:
        lanes = sorted(rng.sample(range(count), rng.randint(1, count)), reverse=True)
    else:
        lanes = [rng.randrange(2 * count) for _ in range(count)]
    return rng.choice(["", "hb"[count == 4] + "".join(map(str, lanes))])


def choose_constant(case, rng):
    if case.opcode == "cp":
        return 1 if case.has("wait_group") else 16 if case.has("cg") else rng.choice([4, 8, 16])
    if case.opcode == "pmevent":
        return 1
    return rng.randrange(256) if case.opcode == "lop3" else 128


def wants_optional(case, rng):
    if case.opcode in ("set", "setp"):
        return case.has("and", "or", "xor")
    if case.opcode[0] == "v":
        return bool(case.destination.selector)
    return rng.random() < 0.7


def add_operands(case, forms, rng):
    named = dict(zip("TUV", case.types), policy="b64", any=rng.choice(["u32", "u32", "pred"]))
    if case.types:
        named["W"] = f"{case.types[0][0]}{2 * bits_of(case.types[0])}"
    for slot, form in enumerate(forms.split(), 1):
        name = re.search(r"\w+|[@#]", form)[0]
        if name == "policy" and not case.has("L2::cache_hint"):
            continue
        if "?" in form and not wants_optional(case, rng):
            continue
        operand = Operand(named.get(name, name), slot)
        if "*" in form:
            operand.count = int((case.pick(("v2", "v4", "v8")) or "v1")[1])
        if "." in form:
            operand.selector = choose_selector(case, rng, form[0] == "=")
        if name == "#":
            operand.constant = choose_constant(case, rng)
        if form[0] == "=":
            case.destination, case.has_predicate = operand, "|" in form
        else:
            case.sources.append(operand)


def choices_of(groups, rng, most):
    """Every combination if there are no more than `most`, and otherwise that many at random; in
    any case enough to use every word."""
    every = list(itertools.product(*groups))
    if len(every) <= most:
        return every
    shuffled = [rng.sample(group, len(group)) for group in groups]
    count = max(map(len, groups))
    covering = [tuple(group[i % len(group)] for group in shuffled) for i in range(count)]
    return covering + rng.sample(every, max(most - count, 0))


def is_asynchronous(row):
    words = "mbarrier|bulk|proxy|griddepcontrol|tensormap|mapa|getctarank|setmaxnreg|sync_restrict"
    return bool(re.search(words + "|^barriercluster", row.opcodes + row.modifiers))


def is_texture(row):
    """These are tested in tests/textures."""
    return bool(re.match("tex|tld4|txq|su(ld|st)", row.opcodes))


def is_matrix(row):
    """These are tested in tests/matrix."""
    return bool(re.search("mma|matrix", row.opcodes))


def make_cases(most_per_row):
    """bra, exit, trap, brkpt and what is asynchronous do not fit the mould, and have tests of
    their own."""
    rng = random.Random(1)
    cases = []
    for row in ROWS:
        if row.operands == "label" or "exit" in row.opcodes or is_asynchronous(row):
            continue
        if is_matrix(row) or is_texture(row):
            continue
        modifiers, types = alternatives(row.modifiers), alternatives(row.types)
        for opcode, *words in choices_of(
            [row.opcodes.split("|"), *modifiers, *types], rng, most_per_row
        ):
            case = Case(opcode, [w for w in words[: len(modifiers)] if w], words[len(modifiers) :])
            add_operands(case, row.operands, rng)
            if is_real_ptx(case):
                cases.append(case)
    return cases


# ---- The program ----

PROGRAM = """\
#include <cstdio>
#include <vector>

struct alignas(32) Slot { unsigned long long words[4]; };
struct Record { Slot slots[%(slots)d]; };
__constant__ __align__(32) unsigned char constant_cell[32] = {%(constant)s};

#define CASE(number, text)                                                                \\
    asm volatile("{" text "}" ::"l"(records + number * %(threads)d), "l"(shared), \\
                 "l"(&local) : "memory");

%(groups)s

int main(int, char **paths) {
    std::vector<Record> host(%(count)d * %(threads)d);
    size_t size = host.size() * sizeof(Record);
    FILE *in = fopen(paths[1], "rb"), *out = fopen(paths[2], "wb");
    Record *records;
    if (!in || !out || !fread(host.data(), size, 1, in) || cudaMalloc(&records, size))
        return 1;
    cudaMemcpy(records, host.data(), size, cudaMemcpyHostToDevice);
    for (auto group : {%(names)s})
        group<<<1, %(threads)d>>>(records);
    return cudaMemcpy(host.data(), records, size, cudaMemcpyDeviceToHost) ||
           cudaFree(records) || !fwrite(host.data(), size, 1, out) || fclose(out);
}
"""

GROUP = """\
__global__ void group%d(Record *records) {
    __shared__ Slot cells[%d];
    Slot local, *shared = cells + threadIdx.x;
    records += threadIdx.x;
%s
}"""


def registers_of(operand):
    """Each register's name, width and place in the record."""
    bits = bits_of(operand.kind)
    return [
        (f"o{operand.slot}_{i}", bits, f"[%0+{SLOT * operand.slot + i * bits // 8}]")
        for i in range(operand.count)
    ]


def copy_cell(to, source):
    return "".join(f"ld.b64 w, [{source}+{i}]; st.b64 [{to}+{i}], w;" for i in range(0, SLOT, 8))


def statement_of(case):
    before, after, operands = [".reg .b64 w, at; .reg .b32 n;"], [], []
    cell = "%1" if case.has(*SHARED) else "%2" if case.has("local") else None
    has_address = any(source.kind == "@" for source in case.sources)
    if cell and has_address:
        before.append(copy_cell(cell, "%0"))
        after.append(copy_cell("%0", cell))

    def declare(operand, is_source):
        for name, bits, place in registers_of(operand):
            before.append(f".reg .{'pred' if bits == 1 else f'b{bits}'} {name};")
            if is_source and bits == 1:
                before.append(f"ld.u32 n, {place}; setp.ne.u32 {name}, n, 0;")
            elif is_source:
                before.append(f"ld.b{bits} {name}, {place};")
            elif bits == 1:
                after.append(f"selp.u32 n, 1, 0, {name}; st.u32 {place}, n;")
            else:
                after.append(f"st.b{bits} {place}, {name};")
        text = ", ".join(name for name, _, _ in registers_of(operand))
        return (
            f"{{{text}}}"
            if operand.count > 1
            else text + "." * bool(operand.selector) + operand.selector
        )

    if case.destination:
        operands.append(declare(case.destination, False))
    if case.has_predicate:
        operands[0] += "|" + declare(Operand("pred", SLOTS - 1), False)
    for source in case.sources:
        if source.kind == "#":
            operands.append(str(source.constant))
        elif source.kind != "@":
            operands.append(declare(source, True))
        elif case.opcode == "cp" and operands:
            operands.append(f"[%0+{SLOT * source.slot}]")
        elif case.has(*SHARED):
            before.append(
                "cvta.to.shared.u64 at, %1; cvt.u32.u64 n, at; .reg .b32 s; sub.u32 s, n, 8;"
            )
            operands.append("[s+8]")
        elif cell:
            before.append("cvta.to.local.u64 at, %2;")
            operands.append("[at]")
        else:
            operands.append("[constant_cell]" if case.has("const") else "[%0]")

    wrap_in_context(case, before, after)
    return " ".join([*before, f"{case.spelling} {', '.join(operands)};", *after])


def wrap_in_context(case, before, after):
    """What some instructions need before and after them, to have a result that can be judged."""
    last = f"[%0+{SLOT * (SLOTS - 1)}]"
    if case.opcode in ("addc", "subc", "madc"):
        before.append(f"ld.u32 n, [%0+{SLOT * (SLOTS - 2)}]; add.cc.u32 n, n, -1;")
    if case.has("cc"):
        after.insert(0, f"addc.u32 n, 0, 0; st.u32 {last}, n;")
    if case.has("arrive"):  # no warp may run ahead and arrive a second time
        after.append("bar.sync 0;")
    if case.opcode == "cp":
        after.insert(0, "cp.async.wait_all;")
    if case.opcode in ("cvta", "isspacep"):
        # Thread t asks about a global, shared, local or constant address, in turn.
        own = ["global", "shared", "local", "const"].index(case.modifiers[-1].split(":")[0])
        which = "ld.u32 n, [%0+64];" if case.opcode == "isspacep" else f"mov.u32 n, {own};"
        before.append(
            f"{which} .reg .pred p; mov.u64 at, %0; setp.eq.u32 p, n, 1; @p mov.u64 at, %1;"
            "setp.eq.u32 p, n, 2; @p mov.u64 at, %2;"
            "setp.eq.u32 p, n, 3; @p cvta.const.u64 at, constant_cell; mov.u64 o2_0, at;"
        )
    if case.opcode == "cvta":
        # There and back again gives no difference.
        space = case.modifiers[-1]
        if not case.has("to"):
            before.append(f"cvta.to.{space}.u64 o2_0, at;")
        back = f"cvta.{space}.u64 o1_0, o1_0;" * case.has("to")
        after.insert(0, f"{back} sub.u64 o1_0, o1_0, at;")


def program_of(cases):
    size = 25
    groups = []
    for first in range(0, len(cases), size):
        lines = [f'CASE({n}, "{statement_of(cases[n])}")' for n in range(len(cases))[first:][:size]]
        groups.append(GROUP % (len(groups), THREADS, "\n".join(lines)))
    return PROGRAM % {
        "slots": SLOTS,
        "threads": THREADS,
        "constant": ", ".join(map(str, CONSTANT_CELL)),
        "groups": "\n".join(groups),
        "count": len(cases),
        "names": ", ".join(f"group{n}" for n in range(len(groups))),
    }
