"""Fills a directory with inputs for the fuzzer to start from: one for each case of the tests."""

import re
import sys
from pathlib import Path

from ptx_cases import bits_of, make_cases

REGISTERS = {1: "p", 8: "b", 16: "$3", 32: "$0", 64: "$1", 128: "$8"}
LANGUAGE = [
    "{ .reg .pred p; top: setp.lt.u32 p, $0, (1 << 3) + $9; @!p bra end; bra.uni top; end: }",
    '{ .reg .v4 .u32 v, r<4>;` mov.v4.u32 v, %ntid; mov.u32 r3, v.y; .pragma "a"; }` exit;',
    ".shared .align 8 .b8 s[8][2]; .local .f64 l; ld.shared.u8 $0, [s+1]; mov.u64 $1, l+4;",
    "mov.b64 {$0, _}, $7; mov.b128 $8, {$1, $6}; st.u32 [cell], 0x1F; mov.u32 $0, tile; // end",
    "mov.f32 $2, 0f3f800000; mov.f64 $7, 1 ? -1.5e3 : .5; L${:uid}: mov.u64 $1, %clock64; /**/",
    "mov.u32 $0, %lanemask_lt; mov.u32 $0, %warpid; mov.u32 $0, %smid; mov.u32 $0, %pm0; trap;",
]


def operand_text(operand):
    if operand.kind in "@#":
        return "[$6+4]" if operand.kind == "@" else str(operand.constant)
    name = REGISTERS[bits_of(operand.kind)]
    if operand.count > 1:
        return "{" + ",".join([name] * operand.count) + "}"
    return f"{name}.{operand.selector}" if operand.selector else name


def text_of(case):
    operands = [operand_text(o) for o in filter(None, [case.destination, *case.sources])]
    if case.has_predicate:
        operands[0] += "|p"
    text = f"{case.spelling} {','.join(operands)};"
    return ".reg .pred p; .reg .b8 b;" * bool(re.search(r"\b[pb]\b", text)) + text


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(LANGUAGE + [text_of(case) for case in make_cases(4)]):
        (directory / f"seed-{number}").write_text(text)
    for module in Path(__file__).parent.glob("modules/*.ptx"):
        (directory / module.name).write_text(module.read_text())
