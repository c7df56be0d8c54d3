"""Kernels whose results change by known amounts with the macros OTHER and FAULT."""

import cl

SOURCE = """
#define OTHER 0
#define FAULT 0
#define ME get_global_id(0)
kernel void sum(global ulong *total) { total[ME] += (long)ME - 2 + 3 * OTHER; }
kernel void move(global float4 *point) { point[ME] = (float4)(ME, 1, 2, 5 * OTHER); }
kernel void append(global int2 *list) {
    list[OTHER ? 15 - ME : ME] = (int2)(ME, 100 + ME + (FAULT && ME == 3)); }
kernel void cancel(global float *rest) { rest[ME] = ME ? 0x1p-12f * OTHER : 4; }
"""


def all_kinds():
    program = cl.build(SOURCE)
    outputs = []
    for name, words, launches in ("sum", 2, 4), ("move", 4, 1), ("append", 2, 1), ("cancel", 1, 1):
        memory = cl.buffer(cl.words(16 * words))
        for _ in range(launches):
            cl.launch(cl.kernel(program, name), 16, memory)
        outputs.append(cl.read(memory, 16 * words))
    return outputs


if __name__ == "__main__":
    cl.main(globals())
