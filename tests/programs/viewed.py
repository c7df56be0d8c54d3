"""Programs for the pages of `view` and `compare --html`. Each prints what it has read."""

import ctypes
import struct

import cl

SOURCE = """// </script><script>document.title = "taken"</script> from /home/someone/private/app.cl
#include "weights.h"

kernel void shade(global float *field, global const uchar4 *colours, float gain, int2 hole)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * get_global_size(0) + x;
    field[i] = x == hole.x && y == hole.y ? NAN : gain * (colours[i].x + WEIGHT * y);
}

kernel void count(global long *totals, uint turn, local int *spare)
{
    totals[get_global_id(0)] += 0x100000000000001L * (turn + get_global_id(0));
}
"""

RAMP = """kernel void ramp(global float *out, uint first, uint last, float error)
{
    uint i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    out[i] = i % 1000 * 0.25f + (i >= first && i <= last ? error : 0);
}
"""

WAVES = """kernel void ripple(global float *next, global const float *now, float speed, int tile)
{
    int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0), i = y * n + x;
    int left = x % tile ? i - 1 : i;
    float around = now[left] + now[x < n - 1 ? i + 1 : i] + now[y ? i - n : i] +
                   now[y < n - 1 ? i + n : i];
    next[i] = 2 * now[i] - next[i] + speed * (around - 4 * now[i]);
}

kernel void drop(global float *now, float2 at, float height)
{
    float2 place = (float2)(get_global_id(0), get_global_id(1));
    float away = distance(place, at);
    now[get_global_id(1) * get_global_size(0) + get_global_id(0)] +=
        height * exp(-away * away / 12) * (1 - away * away / 12);
}

kernel void energy(global float *rows, global const float *now, int n)
{
    float sum = 0;
    for (int x = 0; x < n; x++)
        sum += now[get_global_id(0) * n + x] * now[get_global_id(0) * n + x];
    rows[get_global_id(0)] = sum;
}
"""


def varied(folder):
    """Launch 0 shades a field of 48x32, and 300 launches on a second queue count."""
    with open(f"{folder}/weights.h", "w") as header:
        header.write("#define WEIGHT 3\n")
    program = cl.build(SOURCE, f"-I {folder} -DNOTE=1")
    shade, count = cl.kernel(program, "shade"), cl.kernel(program, "count")
    colours = cl.buffer((ctypes.c_ubyte * (48 * 32 * 4))(*(i * 7 % 251 for i in range(6144))))
    field, totals = cl.buffer(48 * 32 * 4), cl.buffer(cl.words(16))
    second = cl.new_queue()
    cl.launch(shade, (48, 32), field, colours, struct.pack("f", 0.1), struct.pack("2i", 5, 3))
    cl.finish()
    for turn in range(300):
        cl.launch(count, 8 if turn < 200 else 4, totals, cl.uint(turn // 2), 64, on=second)
    return [cl.read(field, 48 * 32), cl.read(totals, 16, on=second)]


def ramp(width, height):
    """No element has an error until a patch gives it one."""
    size = (int(width), int(height))
    out = cl.buffer(4 * size[0] * size[1])
    cl.launch(cl.kernel(cl.build(RAMP), "ramp"), size, out, cl.uint(1), cl.uint(0), bytes(4))
    cl.read_into(out, cl.words(size[0] * size[1]))


def uploads(count, size):
    """Each upload of `size` uints counts from its own number."""
    memory = cl.buffer(4 * int(size))
    for number in range(int(count)):
        cl.write(memory, cl.words(range(number, number + int(size))))
    return cl.read(memory, 1)


def picture():
    """No kernel tells that these are floats, in rows of 90. The first is an outlier."""
    values = [1e9, *(1 + i % 90 * 0.5 + i // 90 * 0.01 for i in range(1, 90 * 70))]
    cl.buffer((ctypes.c_float * len(values))(*values))


def crash():
    """The third of four launches stores through a null pointer."""
    store = cl.kernel(cl.build("kernel void store(global int *at) { *at = 7; }"), "store")
    memory = cl.buffer(4)
    for target in (memory, memory, None, memory):
        cl.launch(store, 1, target)
        cl.finish()


def waves():
    """Drops fall into a pool, and a second queue sums up its rows. docs/view.md shows it."""
    side = 160
    program = cl.build(WAVES, "-cl-mad-enable")
    ripple, drop, energy = (cl.kernel(program, name) for name in ("ripple", "drop", "energy"))
    fields = [cl.buffer(cl.words(side * side)) for _ in range(2)]
    rows, second = cl.buffer(4 * side), cl.new_queue()
    for step in range(96):
        now, other = fields[step % 2], fields[1 - step % 2]
        if step % 24 == 0:
            at = struct.pack("2f", 40 + step, 110 - step % 72)
            for field in fields:
                cl.launch(drop, (side, side), field, at, struct.pack("f", 1 + step / 48))
        speed, tile = struct.pack("f", 0.4), cl.uint(side)
        done = cl.launch(ripple, (side, side), other, now, speed, tile, local=(16, 8))
        if step % 8 == 7:
            cl.call("Flush", cl.queue)
            cl.launch(energy, side, rows, other, cl.uint(side), on=second, after=[done])
            cl.read(rows, side, on=second)
    cl.read(fields[0], side * side)


cl.main(globals())
