"""Kernels whose results change once BAD is 1, as on another driver, rightly or wrongly."""

import random
import struct

import cl

N = 4096
GROUP = 32
HEAD = """#define BAD 0
#define I get_global_id(0)
#define ME get_local_id(0)
#define UP(x, ulp) as_float(as_int(x) + (BAD ? (int)(ulp) : 0))
#define ROUNDED(x) UP(x, I % 3 == 0)
#define TURNED (BAD ? 4095 - I : I)
#define ATOMIC_ADD(at, value) atom_add(at, value)
void put(global uint *to, uint at, uint value) { to[at] = value; }
typedef struct { int id; float weight; } pair;
"""
# Each has the type of its output `v`, and its body. The input is `in`, and `w` has spare words.
KERNELS = {
    "last_digits": ("float", "v[I] = ROUNDED(in[I] / 3);"),
    "cancelling": ("float", "v[I] = ROUNDED(in[I] / 3) - 0.5f;"),
    "ill_conditioned": ("float", "v[I] = sin(ROUNDED(in[I]) * 3000);"),
    "imprecise": ("float", "float x = UP(native_sqrt(in[I]), I % 2000); v[I] = pown(x, 24);"),
    "fixed_point": ("long", "atom_add(v + I / 8, (long)(ROUNDED(in[I] / 3) * 0x1p32f));"),
    "pixels": ("uchar", "v[I] = UP(in[I] / 0x1p-18f, 2) - floor(in[I] * 0x1p11f) * 128;"),
    "member": ("pair", "v[I].id = I; v[I].weight = ROUNDED(in[I] / 3);"),
    "halves": ("half", "vstore_half(UP(in[I] / 3, 2000), I, v);"),
    "appended": ("uint2", "v[atomic_inc(w)] = (uint2)(TURNED, 7 * TURNED);"),
    "appended_reals": ("float", "v[atomic_inc(w)] = ROUNDED(exp(in[TURNED] * 20));"),
    "linked": ("uint", "v[TURNED] = atomic_xchg(w, TURNED + 1);"),
    # The ids do not decide which tile comes first, as on a GPU.
    "appended_tiles": (
        "uint",
        "local uint start; if (get_group_id(0) == 1) for (uint t = 0; t < 4; t++) {"
        "if (ME == 0) start = ATOMIC_ADD(w, 32); barrier(CLK_LOCAL_MEM_FENCE);"
        "put(v, start + ME, (t ^ BAD) + 1); barrier(CLK_LOCAL_MEM_FENCE); }",
    ),
    "round_trip": ("float", "v[I] = in[I] - UP(exp(log(in[I])), I % 3 == 0);"),
    "from_ids": ("float", "float x = I; v[I] = ROUNDED(tan(x)) - sin(x) / cos(x);"),
    "noise": ("float", "float s = UP(sin(I + 0.5f), 1) * 43758.5453f; v[I] = s - floor(s);"),
    "unwritten_local": (
        "uint",
        "local uint t[33]; t[ME] = 1; barrier(CLK_LOCAL_MEM_FENCE);"
        "v[I] = ((volatile local uint *)t)[ME + 1] + (BAD && ME == 31);",
    ),
    "unwritten_private": ("uint", "volatile uint t[2]; t[0] = 1; v[I] = t[I % 2] + (BAD & I);"),
    "off_by_one": ("uint", "v[I] = 3 * I + (BAD && I == 77);"),
    "index_beside_reals": ("uchar", "v[I] = (uchar)(in[I] / 0.01f) + (BAD && I == 77);"),
    "bit_of_a_hash": (
        "long",
        "v[I] = (I + 1) * 0x9e3779b97f4a7c15 ^ (BAD && I == 77 && in[I] / 3 < 9);",
    ),
    "bit_of_a_copy": ("float", "v[I] = as_float(as_int(in[I]) ^ (BAD && I % 100 == 77));"),
    "lone_bit": ("float", "v[I] = as_float(as_int(in[I] * 2 + 1) ^ (BAD && I == 77));"),
    "among_rounding": ("float", "v[I] = UP(in[I] / 3, I == 77 ? 1000 : 1);"),
    "small_among_large": (
        "float",
        "v[I] = UP(exp(I == 77 ? -15 : in[I] * 40 - 60), I == 77 ? 1 << 22 : 1);",
    ),
    "small_doubled": ("float", "v[I] = in[I] / 3 * (I < 4000 ? 1e7f : 1 + BAD);"),
    "small_shifted": (
        "float",
        "v[I] = UP(in[I] / 3 * (I < 4000 ? 1e7f : 1), I < 4000 ? 0 : 2000);",
    ),
    "small_flushed": ("float", "v[I] = exp(-in[I] * (I < 4000 ? 1 : 20)) * (!BAD || I < 4000);"),
    "beside_imprecise": ("float", "v[I] = UP(in[I] / 3, 4000); w[I] = native_sqrt(in[I]) > 9;"),
    "queued": (
        "uint",
        "if (I == 0) for (uint job; (job = ATOMIC_ADD(w, 1)) < 64;) v[job] = job ^ BAD;",
    ),
    "in_place": ("float", "w[I]++; v[I] = as_float(as_int(v[I] / 3 + in[I]) /*error*/);"),
    "dropped_store": ("float", "if (!BAD || I != 77) v[I] = ROUNDED(in[I] / 3);"),
    "half_precision": ("float", "v[I] = as_float(as_int(in[I] / 3) & (BAD ? ~0x1fff : ~0));"),
    "permuted": ("uint", "v[I] = TURNED;"),
    "permuted_beside_atomics": ("uint", "v[I] = TURNED; atomic_inc(w);"),
    "lanes_swapped": ("uint2", "v[atomic_inc(w)] = BAD ? (uint2)(9999, I) : (uint2)(I, 9999);"),
    "lost_append": ("uint", "uint at = atomic_inc(w); if (!BAD || I != 77) v[at] = TURNED + 1;"),
    "other_argument": ("float", "v[I] = ROUNDED(in[I] / 3); w[I] = BAD && I == 77;"),
    "later_launch": ("float", "v[I] = UP(in[I] / 3, w[I] && I == 77 ? 1000 : 1); w[I] = 1;"),
}
SIZES = {"uchar": 1, "half": 2, "float": 4, "uint": 4, "long": 8, "uint2": 8, "pair": 8}


def kernels(*names):
    """Each of these kernels runs on buffers of its own. One that is named twice runs twice."""
    program = cl.build(
        HEAD
        + "".join(
            f"kernel void {name}(global const float *in, global {KERNELS[name][0]} *v, "
            f"global uint *w) {{ {KERNELS[name][1]} }}\n"
            for name in dict.fromkeys(names)
        )
    )
    numbers = random.Random(1)
    source = cl.buffer(struct.pack(f"{N}f", *(numbers.uniform(1, 2) for _ in range(N))))
    for name in dict.fromkeys(names):
        words = N * SIZES[KERNELS[name][0]] // 4
        v, w = cl.buffer(cl.words(words)), cl.buffer(cl.words(N))
        for _ in range(names.count(name)):
            # One group has a fixed order of its atomic operations.
            cl.launch(cl.kernel(program, name), N, source, v, w, local=group_of(name))
        cl.read(v, words)
        cl.read(w, N)


def group_of(name):
    return N if "atomic_" in KERNELS[name][1] else GROUP


if __name__ == "__main__":
    cl.main(globals())
