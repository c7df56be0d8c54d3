"""Makes each kind of record, on Intel's runtime and with the options in tests/trace/test_format.py.

traces/format-3.cltrace and format-4.cltrace were recorded from it. It only creates what some
drivers lack, so that they replay on all.
"""

import os
from ctypes import byref, c_void_p
from pathlib import Path

import api
import builds
import cl
import images
import shared_memory

Path("g.h").write_text("#define G 5\n")
api.maps()
cl.create("CreatePipe", cl.context, 0, 4, 16, None)
module = builds.spirv_module()
unbuilt = cl.create("CreateProgramWithIL", cl.context, module, len(module))
cl.call("SetProgramSpecializationConstant", unbuilt, 7, 4, cl.uint(3))
cl.invoke(
    "CreateProgramWithBuiltInKernels", c_void_p, (cl.context, 1, byref(cl.device), b"none", None)
)
cl.status("SetCommandQueueProperty", cl.queue, 2, 0, None)
builds.linked('#include "g.h"')
images.transfers_on_a_buffer()
shared_memory.coarse()
shared_memory.linked_list()
shared_memory.fine()
too_large_to_watch = cl.invoke("SVMAlloc", c_void_p, (cl.context, 1, 257 << 20, 0))
cl.invoke("SVMFree", None, (cl.context, too_large_to_watch))
api.overwritten_read()
text = "#define REVISED 1\nkernel void revised(global uint *v, uint n) { v[0] = n * REVISED; }"
function, memory = cl.kernel(cl.build(text), "revised"), cl.buffer(cl.words(1))
cl.set_arguments(function, memory, cl.uint(3))
cl.status("SetKernelArg", function, 1, 1, b"x")
cl.launch(function, 1)
cl.read(memory, 1)
api.every_record()
os._exit(0)  # the exit handlers of Intel's runtime abort after all this
