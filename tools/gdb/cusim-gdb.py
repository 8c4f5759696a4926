"""Loads cusim's extension. In any gdb with Python: source PATH/cusim-gdb.py"""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from cusim_gdb.install import install

install()
