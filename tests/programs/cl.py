"""The OpenCL API through ctypes, for the programs that tests record.

They know nothing of clreplay, and exit with 77 if the device lacks a feature.
None imports NumPy, whose C++ runtime can hide Intel's driver.
"""

import ctypes
import json
import os
import struct
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p

READ_ONLY, USE_HOST_PTR, COPY_HOST_PTR = 4, 8, 32
MAP_READ, MAP_WRITE, MAP_INVALIDATE = 1, 2, 4
OUT_OF_ORDER = 1
EXECUTION_STATUS = 0x11D3

library = ctypes.CDLL(os.environ.get("TEST_LOADER", "libOpenCL.so.1"))


def invoke(name, result, arguments):
    """A vendor's or Khronos's extension function is looked up; a missing one ends the program."""
    where = ("cl" + name, library)
    if name.endswith(("KHR", "INTEL")):
        lookup = (platform, b"cl" + name.encode())
        where = invoke("GetExtensionFunctionAddressForPlatform", c_void_p, lookup)
        need(where)
    function = ctypes.CFUNCTYPE(result)(where)
    return function(*(c_size_t(a) if isinstance(a, int) else a for a in arguments))


def status(name, *arguments):
    return invoke(name, c_int, arguments)


def call(name, *arguments):
    code = status(name, *arguments)
    assert code == 0, f"cl{name} gave {code}"


def create(name, *arguments):
    code = c_int()
    made = invoke(name, c_void_p, (*arguments, byref(code)))
    assert code.value == 0, f"cl{name} gave {code.value}"
    return c_void_p(made)


def need(feature):
    if not feature:
        sys.exit(77)


def device_info(what):
    answer = ctypes.create_string_buffer(1 << 14)
    status("GetDeviceInfo", device, what, len(answer), answer, None)
    return answer.raw


def device_number(what):
    return int.from_bytes(device_info(what)[:8], "little")


def need_extension(name):
    need(name.encode() in device_info(0x1030).rstrip(b"\0").split())


def handles(*objects):
    return (c_void_p * len(objects))(*objects)


def sizes(*values):
    return (c_size_t * len(values))(*values)


def words(values):
    """Host memory of uints: these values, or that many zeros."""
    if isinstance(values, int):
        return (ctypes.c_uint32 * values)()
    values = list(values)
    return (ctypes.c_uint32 * len(values))(*values)


def uint(value):
    return struct.pack("I", int(value))


def enqueue(name, *arguments, on=None, after=()):
    event = c_void_p()
    waits = (c_void_p * len(after))(*after) if after else None
    call("Enqueue" + name, on or queue, *arguments, len(after), waits, byref(event))
    return event


def new_queue(properties=0):
    return create("CreateCommandQueue", context, device, properties)


def source(text):
    return create("CreateProgramWithSource", context, 1, byref(c_char_p(text.encode())), None)


def build(text, options=None):
    program = source(text)
    if more := os.environ.get("TEST_BUILD_OPTIONS"):
        options = f"{options} {more}" if options else more
    call("BuildProgram", program, 0, None, options and options.encode(), None, None)
    return program


def kernel(program, name):
    return create("CreateKernel", program, name.encode())


def buffer(contents, flags=0):
    """A buffer with these contents, or of that many bytes that nothing has written."""
    if isinstance(contents, int):
        return create("CreateBuffer", context, flags, contents, None)
    return create("CreateBuffer", context, flags | COPY_HOST_PTR, len(bytes(contents)), contents)


def sub_buffer(parent, offset, size):
    return create("CreateSubBuffer", parent, 0, 0x1220, sizes(offset, size))


def set_arguments(function, *arguments):
    """Each is bytes, a handle, an array in SVM, None for a null buffer, or a local size."""
    for index, value in enumerate(arguments):
        if isinstance(value, ctypes.Array):
            call("SetKernelArgSVMPointer", function, index, value)
        elif isinstance(value, bytes):
            call("SetKernelArg", function, index, len(value), value)
        elif isinstance(value, c_void_p):
            call("SetKernelArg", function, index, 8, byref(value))
        else:
            call("SetKernelArg", function, index, value or 8, None)


def launch(function, size, *arguments, local=None, offset=None, **order):
    set_arguments(function, *arguments)
    shape = [
        part and sizes(*([part] if isinstance(part, int) else part))
        for part in (offset, size, local)
    ]
    return enqueue("NDRangeKernel", function, len(shape[1]), *shape, **order)


def write(memory, host, offset=0, blocking=True, **order):
    return enqueue("WriteBuffer", memory, blocking, offset, ctypes.sizeof(host), host, **order)


def read_into(memory, host, offset=0, blocking=True, **order):
    return enqueue("ReadBuffer", memory, blocking, offset, ctypes.sizeof(host), host, **order)


def read(memory, count, offset=0, **order):
    host = words(count)
    read_into(memory, host, offset, **order)
    return list(host)


def mapped(memory, flags, count, offset=0):
    address = create("EnqueueMapBuffer", queue, memory, 1, flags, offset, 4 * count, 0, None, None)
    return (ctypes.c_uint32 * count).from_address(address.value)


def finish():
    call("Finish", queue)


def wait(event):
    call("WaitForEvents", 1, byref(event))


def main(functions):
    """Runs the function that the command line names, and prints what it returns as JSON."""
    print(json.dumps(functions[sys.argv[1]](*sys.argv[2:])))


platform, device = c_void_p(), c_void_p()
call("GetPlatformIDs", 1, byref(platform), None)
call("GetDeviceIDs", platform, 0xFFFFFFFF, 1, byref(device), None)
context = create("CreateContext", None, 1, byref(device), None, None)
queue = new_queue()
