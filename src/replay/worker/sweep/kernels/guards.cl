/* Looks for changed bytes in the two guards of a buffer. Dimension 1 is the guard: the one behind
 * the buffer, and then the one in front. Each work-item gives the distance from the buffer of the
 * nearest change that it has seen, or UINT_MAX, so nothing needs clearing before a launch. */
typedef struct {
    __global const uchar *bytes;
    ulong first, end;
    uchar expected;
    bool is_in_front;
} guard;

uint nearest_in_vector(guard checked, ulong at)
{
    uint nearest = UINT_MAX;

    for (ulong i = max(at, checked.first); i < min(at + 16, checked.end); i++)
        if (checked.bytes[i] != checked.expected)
            nearest =
                min(nearest, (uint)(checked.is_in_front ? checked.end - 1 - i : i - checked.first));
    return nearest;
}

__kernel void clr_check_near_guards(__global const uchar *bytes, ulong2 firsts, ulong2 ends,
                                    uint expected, __global uint *distances, ulong first_distance)
{
    bool is_in_front = get_global_id(1);
    guard checked = {bytes, is_in_front ? firsts.y : firsts.x, is_in_front ? ends.y : ends.x,
                     expected, is_in_front};
    ulong step = 16 * get_global_size(0);
    ulong start = (checked.first + 15) / 16 * 16 + 16 * get_global_id(0);
    uint4 change = 0;
    uint nearest = UINT_MAX;

    UNROLL(8)
    for (ulong at = start; at + 16 <= checked.end; at += step)
        change |= *(__global const uint4 *)(bytes + at) ^ expected;
    for (ulong at = start; any(change != 0) && at + 16 <= checked.end; at += step)
        nearest = min(nearest, nearest_in_vector(checked, at));
    if (get_global_id(0) == 0)
        nearest = min(nearest, min(nearest_in_vector(checked, checked.first / 16 * 16),
                                   nearest_in_vector(checked, checked.end / 16 * 16)));
    distances[first_distance + get_global_id(1) * get_global_size(0) + get_global_id(0)] = nearest;
}
