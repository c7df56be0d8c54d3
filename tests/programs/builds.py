"""Each way to make a program. Each function returns what its reads gave."""

import struct
from ctypes import CFUNCTYPE, byref, c_char_p, c_uint, c_void_p, create_string_buffer

import cl

N = 8


def result_of(program, name="k"):
    memory = cl.buffer(cl.words(range(N)))
    cl.launch(cl.kernel(program, name), N, memory)
    return [cl.read(memory, N)]


def from_file(options=""):
    with open("k.cl") as file:
        return result_of(cl.build(file.read(), options))


def compiled(text, options, **headers):
    program = cl.source(text)
    names = (c_char_p * len(headers))(*(f"{name}.h".encode() for name in headers))
    given = (cl.handles(*map(cl.source, headers.values())), names) if headers else (None, None)
    cl.call("CompileProgram", program, 0, None, options.encode(), len(headers), *given, None, None)
    return program


def link(*inputs, options=None, notify=None):
    return cl.create(
        "LinkProgram", cl.context, 0, None, options, len(inputs), cl.handles(*inputs), notify, None
    )


def linked_with_options(options):
    """Returns what it is told of the options and of an argument's name."""
    unit = compiled("kernel void k(global uint *v, uint by) { v[get_global_id(0)] = by; }", "")
    program = link(unit, options=options.encode())
    function, memory = cl.kernel(program, "k"), cl.buffer(4 * N)
    cl.launch(function, N, memory, cl.uint(1))
    cl.read(memory, N)
    text = create_string_buffer(256)
    cl.call("GetProgramBuildInfo", program, cl.device, 0x1182, 256, text, None)
    return [text.value.decode(), cl.status("GetKernelArgInfo", function, 1, 0x119A, 0, None, None)]


def linked(disk_header=""):
    """Makes its kernel in the link's callback. A header in memory may include one on disk."""
    header = f"{disk_header}\nuint twist(uint x);"
    callee = compiled('#include "a.h"\nuint twist(uint x) { return x * F; }', "-DF=11", a=header)
    caller = compiled(
        '#include "a.h"\n#ifndef G\n#define G 0\n#endif\n'
        "kernel void k(global uint *v) { v[get_global_id(0)] = twist(get_global_id(0)) + F + G; }",
        "-DF=600",
        a=header,
    )
    library, kernels, gate = (
        link(callee, options=b"-create-library"),
        [],
        cl.create("CreateUserEvent", cl.context),
    )

    @CFUNCTYPE(None, c_void_p, c_void_p)
    def made(program, _):
        kernels.append(cl.kernel(c_void_p(program), "k"))
        cl.call("SetUserEventStatus", gate, 0)

    link(caller, library, notify=made)
    cl.wait(gate)
    for program in (callee, caller, library):
        cl.call("ReleaseProgram", program)
    memory = cl.buffer(4 * N)
    cl.launch(kernels[0], N, memory)
    return [cl.read(memory, N)]


def failed_steps():
    broken = cl.source("kernel void k() { oops }")
    assert cl.status("CompileProgram", broken, 0, None, None, 0, None, None, None, None)
    code, lacking = c_uint(), compiled("void f(void); kernel void k() { f(); }", "")
    cl.invoke(
        "LinkProgram",
        c_void_p,
        (cl.context, 0, None, None, 1, byref(lacking), None, None, byref(code)),
    )
    assert code.value
    return result_of(cl.build("kernel void k(global uint *v) { v[get_global_id(0)] *= 2; }"))


def spirv_module():
    """kernel void k(global uint *v) { v[0] *= CONSTANT; }, whose constant 7 is 2 unless set."""
    void, uint, pointer, signature, constant, k, v, label, old, new = range(1, 11)
    name = struct.unpack("I", b"k\0\0\0")[0]
    instructions = [
        (17, 4), (17, 6),  # capabilities: Addresses, Kernel
        (14, 2, 2),  # memory model: Physical64, OpenCL
        (15, 6, k, name),  # entry point
        (71, constant, 1, 7),  # SpecId
        (19, void), (21, uint, 32, 0), (32, pointer, 5, uint), (33, signature, void, pointer),
        (50, uint, constant, 2),
        (54, void, k, 0, signature), (55, pointer, v), (248, label),
        (61, uint, old, v), (132, uint, new, old, constant), (62, v, new),
        (253,), (56,),
    ]  # fmt: skip
    words = [0x07230203, 0x10000, 0, 11, 0]
    for code, *operands in instructions:
        words += [len(operands) + 1 << 16 | code, *operands]
    return struct.pack(f"{len(words)}I", *words)


def spirv(function="CreateProgramWithIL"):
    cl.need(cl.device_info(0x105B)[0])
    code, seen = spirv_module(), []
    for value in (None, 50):
        program = cl.create(function, cl.context, code, len(code))
        if value:
            cl.call("SetProgramSpecializationConstant", program, 7, 4, cl.uint(value))
        cl.call("BuildProgram", program, 0, None, None, None, None)
        memory = cl.buffer(cl.words([21]))
        cl.launch(cl.kernel(program, "k"), 1, memory)
        seen.append(cl.read(memory, 1))
    return seen


def signature_query(options):
    function = cl.kernel(cl.build("kernel void k(global uint *v) {}", options), "k")
    return cl.status("GetKernelArgInfo", function, 0, 0x119A, 0, None, None)


def clones():
    function = cl.kernel(cl.build("kernel void k(global uint *v, uint by) { v[0] *= by; }"), "k")
    memory = cl.buffer(cl.words([1]))
    cl.set_arguments(function, memory, cl.uint(3))
    clone = cl.create("CloneKernel", function)
    cl.call("SetKernelArg", function, 1, 4, cl.uint(5))
    for each in (clone, function, clone):
        cl.launch(each, 1)
    return [cl.read(memory, 1)]


def counter():
    cl.need(cl.device_number(0x104D))
    text = "global uint count; kernel void k(global uint *v) { v[0] = ++count; }"
    function, memory = cl.kernel(cl.build(text, "-cl-std=CL3.0"), "k"), cl.buffer(4)
    for _ in range(3):
        cl.launch(function, 1, memory)
    return [cl.read(memory, 1)]


def printing():
    text = 'kernel void k(global uint *v) { v[0] = 0; printf("%d and %.1f\\n", v[1] & 0, 2.5f); }'
    memory = cl.buffer(cl.words(2))
    cl.launch(cl.kernel(cl.build(text), "k"), 1, memory)
    cl.finish()
    return [cl.read(memory, 2)]


if __name__ == "__main__":
    cl.main(globals())
