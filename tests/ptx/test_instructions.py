"""Every row of the table of instructions, on every engine and checked, against ptx_oracle."""

import random
import re
import unittest

import ptx_cases
import ptx_effects
import support
from ptx_cases import ROWS, SLOT, SLOTS, THREADS
from ptx_oracle import agrees
from ptx_support import CASES, LANGUAGE_PROGRAM
from ptx_tools import support_list


def first_mismatch(case, records, outcomes, output):
    for thread, (record, expected) in enumerate(zip(records, outcomes)):
        start = thread * SLOTS * SLOT
        cell, destination, second = (
            int.from_bytes(output[start + slot * SLOT :][:SLOT], "little")
            for slot in (0, 1, SLOTS - 1)
        )
        checks = [
            ("memory", record[0] if expected.cell is None else expected.cell, cell, 8 * SLOT),
            ("second result", expected.second, second, 1),
        ]
        if case.destination:
            checks.append(("result", expected.destination, destination, case.destination.bits))
        for what, wanted, got, width in checks:
            if not agrees(wanted, got, width):
                sources = [f"{record[o.slot]:#x} {o.selector}".strip() for o in case.sources]
                wanted = "" if callable(wanted) else f", not {wanted % (1 << width):#x}"
                return f"{case.spelling} of {', '.join(sources)}: the {what} is {got:#x}{wanted}"
    return None


def hopper_text():
    """The programs for Hopper's instructions, with the pieces of their strings joined."""
    names = ("hopper.cuh", "clusters.cu", "tensor_copies.cu")
    text = "".join(LANGUAGE_PROGRAM.with_name(name).read_text() for name in names)
    text += (support.ROOT / "tests/matrix/faults.cu").read_text()
    text = text.replace("REPORTS", '"mbarrier::complete_tx::bytes"').replace("#rank", '"1"')
    return re.sub(r'"[\s\\]*"', "", text)


class Instructions(support.TestCase):
    maxDiff = None

    def test_results(self):
        rng = random.Random(2)
        records = [ptx_effects.draw_records(case, rng) for case in CASES]
        outcomes = [ptx_effects.outcomes(case, each) for case, each in zip(CASES, records)]
        slots = (slot for case in records for record in case for slot in record)
        inputs = self.write("in", b"".join(slot.to_bytes(SLOT, "little") for slot in slots))
        program = self.build(self.write("cases.cu", ptx_cases.program_of(CASES)))
        size = THREADS * SLOTS * SLOT
        for env in [*({"CUSIM_ENGINE": name} for name in support.ENGINES), {"CUSIM_CHECK": "all"}]:
            with self.subTest(env):
                done = support.run(program, inputs, self.scratch / "out", env=env)
                self.assertEqual(done.stderr, "")
                self.assertEqual(done.returncode, 0)
                output = memoryview((self.scratch / "out").read_bytes())
                found = (
                    first_mismatch(case, records[n], outcomes[n], output[n * size :])
                    for n, case in enumerate(CASES)
                )
                self.assertEqual("\n".join(filter(None, found)), "")

    def test_every_row_is_tested(self):
        spellings = [case.spelling for case in CASES]
        spellings += re.findall(r"\b(?:bra|exit)\b", LANGUAGE_PROGRAM.read_text())
        asynchronous = LANGUAGE_PROGRAM.with_name("async_barriers.cu").read_text()
        spellings += re.findall(r'"(\w+\.[\w.:]+)', asynchronous)
        spellings += re.findall(r"\b[a-z]+\.[\w.:]+", hopper_text())
        tested = set(map(ptx_cases.row_of, spellings))
        tested |= set(filter(ptx_cases.is_matrix, ROWS))
        tested |= set(filter(ptx_cases.is_texture, ROWS))
        self.assertEqual([row for row in ROWS if row not in tested], [])

    def test_every_special_register_is_tested(self):
        tested = set(re.findall(r"%(%\w+)", LANGUAGE_PROGRAM.read_text()))
        tested |= {f"%{name}" for name in re.findall(r'(?:SPECIAL\("|%%)(\w+)', hopper_text())}
        rows = support_list.read_table(support_list.REGISTERS, "PTX_SPECIAL")
        self.assertEqual({row[1].split(".")[0] for row in rows} - tested, set())


if __name__ == "__main__":
    unittest.main()
