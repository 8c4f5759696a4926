"""The runtime shares a process with the user's code, so it exports only names of its own."""

import re
import sys
import unittest

import support

LIBRARY = sys.argv.pop(1)


class Exports(unittest.TestCase):
    def setUp(self):
        done = support.run("nm", "--dynamic", "--defined-only", "--format=posix", LIBRARY)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.names = {line.split()[0] for line in done.stdout.splitlines()}

    def test_every_name_has_a_prefix_or_ends_a_process(self):
        strangers = {
            name for name in self.names if not name.startswith(("cusim_", "cuda", "__cuda", "nvml"))
        }
        exits = "_exit _Exit execl execle execlp execv execve execveat execvp execvpe fexecve"
        self.assertEqual(strangers, set(exits.split()))

    def test_the_whole_abi_is_there(self):
        header = (support.ROOT / "include" / "cusim" / "abi.h").read_text()
        declared = set(re.findall(r"\bcusim_abi_(?!copy_)\w+", header))  # copies are expanded
        self.assertIn("cusim_abi_barrier", declared)
        self.assertEqual(declared - self.names, set())

    def test_thread_locals_leave_room_under_dlopen(self):
        # glibc keeps about 1,600 bytes for all the libraries that a process such as Python loads.
        done = support.run("readelf", "--segments", "--wide", LIBRARY)
        size = re.search(r"^ *TLS(?: +\w+){4} +(\w+)", done.stdout, re.MULTILINE)[1]
        self.assertLessEqual(int(size, 16), 768)


if __name__ == "__main__":
    unittest.main()
