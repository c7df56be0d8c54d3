"""Plays the loader for the recorder's layer, with drivers that do nothing.

Prints the slots that the layer fills in, after calling those on the command line.
"""

import ctypes
import json
import os
import sys
from ctypes import CFUNCTYPE, byref, c_uint, c_void_p

count, called = int(sys.argv[1]), sys.argv[2:]
driver = CFUNCTYPE(c_void_p)(lambda: None)
address = ctypes.cast(driver, c_void_p).value
table = ctypes.POINTER(c_void_p)()
layer = ctypes.CDLL(os.environ["OPENCL_LAYERS"])
assert not layer.clInitLayer(
    count, (c_void_p * count)(*[address] * count), byref(c_uint()), byref(table)
)
for slot in called:
    CFUNCTYPE(c_void_p)(table[int(slot)])()
print(json.dumps([slot for slot in range(count) if table[slot] != address]))
