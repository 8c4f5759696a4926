"""docs/supported.md is what tools/generate/support_list.py makes of the tables."""

import unittest

import support
from ptx_tools import support_list


class SupportList(unittest.TestCase):
    def test_page_is_current(self):
        self.assertEqual(
            (support.ROOT / "docs/supported.md").read_text().splitlines(),
            support_list.page(support.BUILD_DIR / "src/libcusim.so").splitlines(),
            "run tools/generate/support_list.py build/src/libcusim.so > docs/supported.md",
        )

    def test_refused_calls_are_not_listed_as_supported(self):
        page = support_list.page(support.BUILD_DIR / "src/libcusim.so")
        supported, refused = page.split("## Not supported")
        for name in ("cudaMalloc", "fadd_r[nzud]", "lop3", "%laneid"):
            self.assertIn(f"`{name}`", supported)
        self.assertNotIn("`cudaGraphicsMapResources`", supported)
        self.assertIn("`cudaGraphicsMapResources`", refused)


if __name__ == "__main__":
    unittest.main()
