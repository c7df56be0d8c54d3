"""PyOpenCL keeps a binary cache, and loads only binaries once it is warm."""

import numpy as np
import pyopencl as cl
import pyopencl.array

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
x = pyopencl.array.to_device(queue, np.arange(1000, dtype=np.int32))
print(int((3 * x).get().sum()))
