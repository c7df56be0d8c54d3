/* The eight accumulators of XXH3 for each point's output, which has over 240 bytes. Within a block
 * the stripes only add to them, so blocks are summed in parallel, and only the scrambles between
 * blocks run in order. Dimension 1 of each launch is the point.
 *
 * The text before this one defines `secret`, as the words of XXH3's default secret. */
#define LANES 8
#define STRIPE 64
#define BLOCK 1024
#define LAST_STRIPE_KEY 121
#define SCRAMBLE_KEY 16

#define PARAMETERS \
    __global const uchar *bytes, ulong first, ulong stride, ulong size, uint top, uint level, \
        __global const uchar *recorded, __global ulong *sums, __global ulong *moves, \
        __global ulong *parts, ulong first_part, ulong parts_stride

ulong accumulated(ulong own, ulong neighbour, ulong key)
{
    ulong keyed = own ^ key;

    return neighbour + (ulong)(uint)keyed * (keyed >> 32);
}

ulong unaligned_word(__global const uchar *bytes)
{
    return as_ulong(vload8(0, bytes));
}

/* One work-item for each lane of each block. The last block ends with the last 64 bytes, which may
 * overlap the stripe before. */
__kernel void clr_measure_nodes(PARAMETERS)
{
    ulong blocks = (size - 1) / BLOCK + 1, block = get_global_id(0) / LANES;
    uint lane = get_global_id(0) % LANES;
    __global const uchar *output = bytes + first + get_global_id(1) * stride;
    ulong sum = 0;

    if (block >= blocks)
        return;
    __global const ulong *words = (__global const ulong *)(output + block * BLOCK);
    uint stripes = min((size - 1 - block * BLOCK) / STRIPE, (ulong)(BLOCK / STRIPE));

    UNROLL(4)
    for (uint i = 0; i < stripes; i++)
        sum +=
            accumulated(words[i * LANES + lane], words[i * LANES + (lane ^ 1)], secret[i + lane]);
    if (block == blocks - 1) {
        __global const uchar *last = output + size - STRIPE;
        uint at = LAST_STRIPE_KEY / 8 + lane, shift = LAST_STRIPE_KEY % 8 * 8;

        sum += accumulated(unaligned_word(last + 8 * lane), unaligned_word(last + 8 * (lane ^ 1)),
                           secret[at] >> shift | secret[at + 1] << (64 - shift));
    }
    sums[get_global_id(1) * blocks * LANES + get_global_id(0)] = sum;
}

__constant ulong starts[LANES] = {0xc2b2ae3dUL,         0x9e3779b185ebca87UL, 0xc2b2ae3d27d4eb4fUL,
                                  0x165667b19e3779f9UL, 0x85ebca77c2b2ae63UL, 0x85ebca77UL,
                                  0x27d4eb2f165667c5UL, 0x9e3779b1UL};

/* One work-item for each lane. */
__kernel void clr_measure_parts(PARAMETERS)
{
    if (get_global_id(0) >= LANES)
        return;
    ulong blocks = (size - 1) / BLOCK + 1;
    uint lane = get_global_id(0);
    __global const ulong *own = sums + get_global_id(1) * blocks * LANES + lane;
    ulong key = secret[SCRAMBLE_KEY + lane], total = starts[lane];

    UNROLL(32)
    for (ulong block = 0; block < blocks - 1; block++) {
        total += own[block * LANES];
        total = (total ^ (total >> 47) ^ key) * 0x9e3779b1UL;
    }
    parts[first_part + get_global_id(1) * parts_stride + lane] = total + own[(blocks - 1) * LANES];
}
