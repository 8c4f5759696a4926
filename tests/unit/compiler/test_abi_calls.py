"""src/abi/calls.def says what each call of the ABI means, so it must agree with the headers."""

import re
import unittest

import support


def declarations(path):
    """The parameters of each function that a header declares, by its name without the prefix."""
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", (support.ROOT / path).read_text(), flags=re.DOTALL)
    return dict(re.findall(r"\bcusim_abi_(\w+)\(([^)]*)\)", code))


class Rows(unittest.TestCase):
    def setUp(self):
        table = (support.ROOT / "src/abi/calls.def").read_text()
        self.rows = re.findall(r"^ABI_CALL\((\w+),([^)]*)\)", table, re.MULTILINE)
        self.declared = declarations("include/cusim/abi.h")
        gang = {}
        for header in ("matrix_abi.h", "gang_abi.h"):
            for name, parameters in declarations(f"src/abi/{header}").items():
                (gang if name.startswith("gang_") else self.declared)[name] = parameters
        # Only those that are placed before widening have rows.
        self.declared.update({name: gang[name] for name, _ in self.rows if name in gang})

    def test_each_function_has_one_row(self):
        self.assertIn("barrier", self.declared)
        self.assertEqual(sorted(name for name, _ in self.rows), sorted(self.declared))

    def test_traits_fit_the_parameters(self):
        for name, columns in self.rows:
            parameters = [" ".join(text.split()) for text in self.declared[name].split(",")]
            with self.subTest(name):
                self.assertEqual(
                    "CALL_HAS_SITE" in columns, parameters[0] == "const CusimSite *site"
                )
                # The `how` of a fetch or a copy has no order in it.
                if "ROLE_FETCHES" not in columns and "ROLE_COPIES" not in columns:
                    has_how = "uint32_t how" in parameters[1:2]
                    self.assertEqual("CALL_ORDERS_BY_HOW" in columns, has_how)
                if "CALL_ORDERS_BY_OP" in columns:
                    self.assertEqual(parameters[1], "CusimWarpOp op")


if __name__ == "__main__":
    unittest.main()
