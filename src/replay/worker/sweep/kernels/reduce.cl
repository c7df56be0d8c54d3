/* Reduces each point's output to the parts of points/parts.h, over a tree: a leaf covers
 * LEAF_BYTES, and a node above covers FAN nodes. Dimension 1 of each launch is the point. No kernel
 * has a barrier, so none depends on its work-group.
 *
 * The text before this one defines the tree's shape, the scalar (SIZE, BITS, SIGNED_BITS, IS_REAL,
 * IS_SIGNED, IS_PADDED), the places of the parts (AT_...), and which are wanted (WANTS_...).
 *
 * A sum of real numbers must round as if one thread had added them in order. One work-item does
 * walk them in order, but it steps over a whole node in either of two cases:
 *
 * - No addition in it can round, because the total and all its elements are multiples of some power
 *   of two, and stay below 2^53 times that. Any order then gives the same sum.
 * - The total keeps its sign and exponent throughout. Each element then moves its mantissa by a
 * whole number, which depends only on whether the mantissa is odd, since ties round to even. So a
 * second pass finds the node's "move" for both cases, at the exponent of a rough total.
 *
 * Otherwise it goes down to the node's children, and in a leaf to the elements. A wrong guess at
 * the exponent costs time, and never changes the result. The sum of squares is walked in the same
 * way, with the 64-bit mantissa that the host uses. */
#define WALKS_SUM (WANTS_SUM && IS_REAL)
#define WALKS (WALKS_SUM || WANTS_SQUARES)
#define USES_DOUBLES (WALKS || WANTS_DIFFERENCES || (WANTS_ERROR && IS_REAL))

#if USES_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT OFF

#define LEAF (LEAF_BYTES / SIZE)
#define PIECE 16
#define SIGN ((BITS)1 << (8 * SIZE - 1))
#define INFINITE_BITS (SIZE == 2 ? 0x7c00UL : SIZE == 4 ? 0x7f800000UL : 0x7ff0000000000000UL)
#define MANTISSA 0xfffffffffffffL
#define TOP_BIT 0x8000000000000000UL
#define NO_EXPONENT INT_MIN
#define LEAF_STEPS \
    12 /* To add the elements of a leaf takes as long as so many steps of a walk. \
        */

typedef union {
    uint4 vectors[SIZE];
    ulong words[2 * SIZE];
    BITS scalars[PIECE];
} piece;

/* The host makes room for NODE_BYTES of this, and for MOVES_BYTES of `moves`. */
typedef struct {
    ulong digest;
#if WANTS_SUM && !IS_REAL
    ulong low, high;
#endif
#if WANTS_MINIMUM
    ulong least;
#endif
#if WANTS_MAXIMUM
    ulong greatest;
#endif
#if WANTS_ERROR
    ulong error;
#endif
#if WALKS_SUM
    double total, magnitude; /* These are the rough sums of the elements and of their sizes. */
    double grain;            /* All elements are multiples of this power of two. */
    double unbounded;        /* This is the sum of those that are not finite. */
#endif
#if WANTS_SQUARES
    double squares, largest;
#endif
} node;

/* What a node does to a mantissa that is even or odd, and how far it strays on the way. */
typedef struct {
    long exponent;
    long even, odd, lowest, highest;
} move;

typedef struct {
#if WALKS_SUM
    move sum;
#endif
#if WANTS_SQUARES || !WALKS_SUM
    move squares;
#endif
} moves;

typedef char check_room[sizeof(node) <= NODE_BYTES && sizeof(moves) <= MOVES_BYTES ? 1 : -1];

/* One point's output, and its tree. */
typedef struct {
    __global const uchar *bytes;
    ulong count; /* of the scalars, with padding */
    ulong leaves;
    uint top;
    ulong first_node;
} tree;

#define PARAMETERS \
    __global const uchar *bytes, ulong first, ulong stride, ulong count, uint top, uint level, \
        __global const uchar *recorded, __global node *nodes, __global moves *all_moves, \
        __global ulong *parts, ulong first_part, ulong parts_stride
#define TREE tree_of(bytes + first + get_global_id(1) * stride, count, top)

ulong width_of(ulong leaves, uint level)
{
    return ((leaves - 1) >> (FAN_BITS * level)) + 1;
}

ulong nodes_below(ulong leaves, uint level)
{
    ulong count = 0;

    for (uint below = 0; below < level; below++)
        count += width_of(leaves, below);
    return count;
}

tree tree_of(__global const uchar *bytes, ulong count, uint top)
{
    tree made = {bytes, count, (count - 1) / LEAF + 1, top, 0};

    made.first_node = get_global_id(1) * nodes_below(made.leaves, top + 1);
    return made;
}

ulong place_of(tree output, uint level, ulong index)
{
    return output.first_node + nodes_below(output.leaves, level) + index;
}

/* Scalars past the end are zeros. */
piece load_piece(__global const uchar *bytes, ulong at, ulong count)
{
    piece loaded;

    if (at + PIECE <= count) {
        UNROLL(16)
        for (int i = 0; i < SIZE; i++)
            loaded.vectors[i] = ((__global const uint4 *)(bytes + at * SIZE))[i];
    } else {
        UNROLL(16)
        for (int i = 0; i < PIECE; i++)
            loaded.scalars[i] = at + i < count ? ((__global const BITS *)bytes)[at + i] : 0;
    }
    return loaded;
}

#define EACH_PIECE(output, leaf) \
    for (ulong at = (leaf)*LEAF; at < min(((leaf) + 1) * LEAF, (output).count); at += PIECE)
#define EACH_LANE UNROLL(16) for (int i = 0; i < PIECE; i++) if (!IS_PADDED || i % 4 != 3)

ulong stir(ulong digest, ulong word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15UL;
    return digest ^ (digest >> 29);
}

bool is_nan(BITS bits)
{
    return IS_REAL && (BITS)(bits & ~SIGN) > INFINITE_BITS;
}

/* Real numbers are compared by their bits, which no device flushes to zero. */
bool is_less(BITS one, BITS other)
{
#if IS_REAL
    SIGNED_BITS first = one & ~SIGN, second = other & ~SIGN;

    return (one & SIGN ? -first : first) < (other & SIGN ? -second : second);
#elif IS_SIGNED
    return (SIGNED_BITS)one < (SIGNED_BITS)other;
#else
    return one < other;
#endif
}

/* A NaN wins, and of two zeros the earlier. */
BITS lesser(BITS earlier, BITS later)
{
    return !is_nan(earlier) && (is_nan(later) || is_less(later, earlier)) ? later : earlier;
}

BITS greater(BITS earlier, BITS later)
{
    return !is_nan(earlier) && (is_nan(later) || is_less(earlier, later)) ? later : earlier;
}

ulong widened(BITS bits)
{
    return IS_SIGNED ? (ulong)(long)(SIGNED_BITS)bits : (ulong)bits;
}

#if USES_DOUBLES
/* Denormals take a way round, since a device may flush those of the narrower types. */
double real_of(BITS bits)
{
#if !IS_REAL
    return IS_SIGNED ? convert_double_rte((SIGNED_BITS)bits) : convert_double_rte(bits);
#elif SIZE == 8
    return as_double(bits);
#else
    uint size = bits & ~SIGN;
#if SIZE == 4
    double real = size >> 23 ? (double)as_float(size) : size * 0x1p-149;
#else
    uint exponent = size >= INFINITE_BITS ? 255 - 31 : 127 - 15;
    double real = size >> 10 ? (double)as_float((size << 13) + (exponent << 23)) : size * 0x1p-24;
#endif
    return bits & SIGN ? -real : real;
#endif
}
#endif

#if WANTS_ERROR
/* The bits of doubles without a sign have the order of their values, with NaN last. */
ulong distance_of(BITS one, BITS other)
{
#if IS_REAL
    if (real_of(one) == real_of(other) || (is_nan(one) && is_nan(other)))
        return 0;
    return as_ulong(real_of(one) - real_of(other)) & ~TOP_BIT;
#else
    return is_less(one, other) ? widened(other) - widened(one) : widened(one) - widened(other);
#endif
}
#endif

#if WALKS
/* For numbers without a sign. Unlike fmin and fmax, these take NaN for the largest. */
double smaller(double one, double other)
{
    return as_double(min(as_ulong(one), as_ulong(other)));
}

double larger(double one, double other)
{
    return as_double(max(as_ulong(one), as_ulong(other)));
}

double size_of(double real)
{
    return as_double(as_ulong(real) & ~TOP_BIT);
}

/* The value of the lowest bit that is set. */
double grain_of(double real)
{
    ulong bits = as_ulong(real) & ~TOP_BIT;

    if (!bits)
        return INFINITY;
    return as_double(bits) - (bits & MANTISSA ? as_double(bits & (bits - 1)) : 0);
}
#endif

/* Its digest is left to the caller. */
node node_of(BITS bits, BITS recorded)
{
    node made = {0};

#if WANTS_SUM && !IS_REAL
    made.low = widened(bits);
    made.high = IS_SIGNED && (bits & SIGN) ? ULONG_MAX : 0;
#endif
#if WANTS_MINIMUM
    made.least = bits;
#endif
#if WANTS_MAXIMUM
    made.greatest = bits;
#endif
#if WANTS_ERROR
    made.error = distance_of(bits, recorded);
#endif
#if WALKS_SUM
    made.total = real_of(bits);
    made.magnitude = size_of(made.total);
    made.grain = grain_of(made.total);
    made.unbounded = (BITS)(bits & ~SIGN) >= INFINITE_BITS ? made.total : 0;
#endif
#if WANTS_SQUARES
    made.largest = size_of(real_of(bits));
    made.squares = made.largest * made.largest;
#endif
    return made;
}

node joined(node earlier, node later)
{
#if WANTS_SUM && !IS_REAL
    earlier.low += later.low;
    earlier.high += later.high + (earlier.low < later.low);
#endif
#if WANTS_MINIMUM
    earlier.least = lesser(earlier.least, later.least);
#endif
#if WANTS_MAXIMUM
    earlier.greatest = greater(earlier.greatest, later.greatest);
#endif
#if WANTS_ERROR
    earlier.error = max(earlier.error, later.error);
#endif
#if WALKS_SUM
    earlier.total += later.total;
    earlier.magnitude += later.magnitude;
    earlier.grain = smaller(earlier.grain, later.grain);
    earlier.unbounded += later.unbounded;
#endif
#if WANTS_SQUARES
    earlier.squares += later.squares;
    earlier.largest = larger(earlier.largest, later.largest);
#endif
    return earlier;
}

node leaf_node(tree output, ulong leaf, __global const uchar *recorded)
{
    node made = node_of(0, 0);
    BITS head = ((__global const BITS *)output.bytes)[leaf * LEAF];

#if WANTS_MINIMUM
    made.least = head;
#endif
#if WANTS_MAXIMUM
    made.greatest = head;
#endif
    EACH_PIECE(output, leaf)
    {
        piece now = load_piece(output.bytes, at, output.count);
        piece then = WANTS_ERROR ? load_piece(recorded, at, output.count) : now;
        int left = min(output.count - at, (ulong)PIECE);

        UNROLL(16)
        for (int i = 0; i < 2 * SIZE; i++)
            made.digest = stir(made.digest, now.words[i]);
        EACH_LANE
        if (!(WANTS_MINIMUM || WANTS_MAXIMUM) || i < left)
            made = joined(made, node_of(now.scalars[i], then.scalars[i]));
    }
    return made;
}

node node_over(__global const node *children, uint count)
{
    node made = children[0];

    made.digest = stir(0, made.digest);
    UNROLL(4)
    for (uint i = 1; i < count; i++) {
        made = joined(made, children[i]);
        made.digest = stir(made.digest, children[i].digest);
    }
    return made;
}

uint children_of(tree output, uint level, ulong index)
{
    return min(width_of(output.leaves, level - 1) - index * FAN, (ulong)FAN);
}

__kernel void clr_measure_nodes(PARAMETERS)
{
    tree output = TREE;
    ulong index = get_global_id(0);

    if (index >= width_of(output.leaves, level))
        return;
    nodes[place_of(output, level, index)] =
        level ? node_over(nodes + place_of(output, level - 1, index * FAN),
                          children_of(output, level, index))
              : leaf_node(output, index, recorded);
}

#if WALKS
long step_of(move taken, long mantissa)
{
    return mantissa & 1 ? taken.odd : taken.even;
}

/* Steps that do not fit a mantissa make the move void, before they could overflow. */
move chained(move earlier, move later)
{
    move made = earlier;

    if (earlier.exponent != later.exponent || later.exponent == NO_EXPONENT ||
        later.highest > LONG_MAX - max(max(earlier.even, earlier.odd), 0L)) {
        made.exponent = NO_EXPONENT;
        return made;
    }
    made.even += step_of(later, earlier.even);
    made.odd += step_of(later, earlier.odd ^ 1);
    made.lowest = min(made.lowest, min(earlier.even, earlier.odd) + later.lowest);
    made.highest = max(made.highest, max(earlier.even, earlier.odd) + later.highest);
    if (made.lowest < -MANTISSA)
        made.exponent = NO_EXPONENT;
    return made;
}

/* The rough sums, and those of the squares, of all that comes before a leaf. */
double2 guess_before(tree output, __global const node *nodes, ulong leaf)
{
    double2 guess = 0;

    for (uint level = 0; level <= output.top; level++) {
        __global const node *row = nodes + place_of(output, level, 0);
        ulong index = leaf >> (FAN_BITS * level);

        UNROLL(4)
        for (ulong i = level == output.top ? 0 : index / FAN * FAN; i < index; i++) {
#if WALKS_SUM
            guess.x += row[i].total;
#endif
#if WANTS_SQUARES
            guess.y += row[i].squares;
#endif
        }
    }
    return guess;
}

/* A walk is at the node of this level that starts with this leaf. */
typedef struct {
    ulong leaf;
    uint level;
} cursor;

ulong place_at(tree output, cursor walk)
{
    return place_of(output, walk.level, walk.leaf >> (FAN_BITS * walk.level));
}

cursor stepped_over(tree output, cursor walk)
{
    walk.leaf += 1UL << (FAN_BITS * walk.level);
    while (walk.level < output.top && (walk.leaf >> (FAN_BITS * walk.level)) % FAN == 0)
        walk.level++;
    return walk;
}
#endif

#if WALKS_SUM
/* Intel's compiler for CPUs reorders a loop of plain additions, although nothing allows that. So
 * each sum passes through a zero that no compiler can foresee. */
double added(tree output, double total, double element)
{
    return as_double(as_ulong(total + element) ^ (output.count & TOP_BIT));
}

bool stays_in_range(move taken, ulong bits)
{
    long mantissa = bits & MANTISSA;

    return taken.exponent == bits >> 52 && taken.lowest >= -mantissa &&
           taken.highest <= MANTISSA - mantissa;
}

/* Numbers just below a power of two are closer together, so a step towards zero must end above the
 * least mantissa. */
move move_of_sum(tree output, ulong leaf, double guess)
{
    ulong start = as_ulong(guess) & ~1UL;
    double even = as_double(start), odd = as_double(start + 1);
    move made = {start >> 52, 0, 0, 0, 0};

    EACH_PIECE(output, leaf)
    {
        piece now = load_piece(output.bytes, at, output.count);

        EACH_LANE
        {
            double element = real_of(now.scalars[i]);
            ulong inward = element != 0 && (as_ulong(element) ^ start) >> 63;

            even = added(output, even, element);
            odd = added(output, odd, element);
            made.lowest = min(made.lowest, min((long)(as_ulong(even) - start - inward),
                                               (long)(as_ulong(odd) - start - inward - 1)));
            made.highest = max(made.highest,
                               max((long)(as_ulong(even) - start), (long)(as_ulong(odd) - start)));
        }
    }
    made.even = as_ulong(even) - start;
    made.odd = as_ulong(odd) - start - 1;
    if (!isnormal(guess) || !stays_in_range(made, start))
        made = (move){NO_EXPONENT, 0, 0, 0, 0};
    return made;
}

double added_in_order(tree output, ulong leaf, double total)
{
    UNROLL(2)
    EACH_PIECE(output, leaf)
    {
        piece now = load_piece(output.bytes, at, output.count);

        EACH_LANE
        total = added(output, total, real_of(now.scalars[i]));
    }
    return total;
}

double walk_sum(tree output, __global const node *nodes, __global const moves *all_moves,
                ulong *steps)
{
    cursor walk = {0, output.top};
    double total = 0;

    while (walk.leaf < output.leaves) {
        node here = nodes[place_at(output, walk)];
        move taken = all_moves[place_at(output, walk)].sum;

        *steps += 1;
        if (stays_in_range(taken, as_ulong(total))) {
            total = as_double(as_ulong(total) + step_of(taken, as_ulong(total)));
        } else if (!isfinite(total)) {
            total += here.unbounded;
        } else if (size_of(total) + here.magnitude <
                   0x1p53 * smaller(here.grain, grain_of(total))) {
            total = added(output, total, here.total);
        } else if (walk.level) {
            walk.level--;
            continue;
        } else {
            total = added_in_order(output, walk.leaf, total);
            *steps += LEAF_STEPS;
        }
        walk = stepped_over(output, walk);
    }
    return total;
}
#endif

#if WANTS_SQUARES
/* It stands for mantissa * 2^exponent. The mantissa has its top bit set, or is 0. */
typedef struct {
    ulong mantissa;
    long exponent;
} extended;

bool rounds_up(ulong whole, ulong fraction)
{
    return fraction > TOP_BIT || (fraction == TOP_BIT && whole & 1);
}

extended rounded(ulong whole, ulong fraction, long exponent)
{
    whole += rounds_up(whole, fraction);
    return whole ? (extended){whole, exponent} : (extended){TOP_BIT, exponent + 1};
}

extended square_of(double real)
{
    long biased = as_ulong(size_of(real)) >> 52;
    ulong mantissa = (as_ulong(real) & MANTISSA) | (biased ? MANTISSA + 1 : 0);
    long shift = clz(mantissa);
    long exponent = 2 * (max(biased, 1L) - 1075 - shift) + 64;
    ulong high, low;

    if (!mantissa)
        return (extended){0, NO_EXPONENT};
    mantissa <<= shift;
    high = mul_hi(mantissa, mantissa);
    low = mantissa * mantissa;
    if (high & TOP_BIT)
        return rounded(high, low, exponent);
    return rounded(high << 1 | low >> 63, low << 1, exponent - 1);
}

/* The whole part and the fraction of a number in the units of one that is no smaller. */
ulong2 in_units(extended number, long exponent)
{
    long shift = exponent - number.exponent;

    if (shift >= 64)
        return (ulong2)(0, shift == 64 ? number.mantissa : 0);
    return (ulong2)(number.mantissa >> shift, shift ? number.mantissa << (64 - shift) : 0);
}

extended sum_of(extended one, extended other)
{
    extended big = one.exponent < other.exponent ? other : one;
    ulong2 small = in_units(one.exponent < other.exponent ? one : other, big.exponent);
    ulong whole = big.mantissa + small.x;

    if (!big.mantissa)
        return big;
    if (whole < small.x)
        return rounded(whole >> 1 | TOP_BIT, whole << 63 | (small.y != 0), big.exponent + 1);
    return rounded(whole, small.y, big.exponent);
}

move move_of_squares(tree output, ulong leaf, double guess)
{
    long exponent = (long)(as_ulong(guess) >> 52) - 1023 - 63;
    ulong even = 0, odd = 0;
    bool fits = isnormal(guess);

    EACH_PIECE(output, leaf)
    {
        piece now = load_piece(output.bytes, at, output.count);

        EACH_LANE
        {
            extended square = square_of(real_of(now.scalars[i]));
            ulong2 step = in_units(square, max(exponent, square.exponent));

            even += step.x + rounds_up(even + step.x, step.y);
            odd += step.x + rounds_up(1 + odd + step.x, step.y);
            fits = fits && square.exponent < exponent && (even | odd) < TOP_BIT;
        }
    }
    return fits ? (move){exponent, even, odd, 0, max(even, odd)} : (move){NO_EXPONENT, 0, 0, 0, 0};
}

extended squares_in_order(tree output, ulong leaf, extended total)
{
    EACH_PIECE(output, leaf)
    {
        piece now = load_piece(output.bytes, at, output.count);

        EACH_LANE
        total = sum_of(total, square_of(real_of(now.scalars[i])));
    }
    return total;
}

/* For elements that are all finite. */
extended walk_squares(tree output, __global const node *nodes, __global const moves *all_moves,
                      ulong *steps)
{
    cursor walk = {0, output.top};
    extended total = {0, NO_EXPONENT};

    while (walk.leaf < output.leaves) {
        bool is_zero = nodes[place_at(output, walk)].largest == 0;
        move taken = all_moves[place_at(output, walk)].squares;

        *steps += 1;
        if (total.mantissa && taken.exponent == total.exponent &&
            (ulong)taken.highest <= ~total.mantissa) {
            total.mantissa += step_of(taken, total.mantissa);
        } else if (!is_zero && walk.level) {
            walk.level--;
            continue;
        } else if (!is_zero) {
            total = squares_in_order(output, walk.leaf, total);
            *steps += LEAF_STEPS;
        }
        walk = stepped_over(output, walk);
    }
    return total;
}
#endif

#if WALKS
__kernel void clr_measure_moves(PARAMETERS)
{
    tree output = TREE;
    ulong index = get_global_id(0);
    moves made;

    if (index >= width_of(output.leaves, level))
        return;
    if (level) {
        __global const moves *children = all_moves + place_of(output, level - 1, index * FAN);
        uint children_count = children_of(output, level, index);

        made = children[0];
        UNROLL(4)
        for (uint i = 1; i < children_count; i++) {
#if WALKS_SUM
            made.sum = chained(made.sum, children[i].sum);
#endif
#if WANTS_SQUARES
            made.squares = chained(made.squares, children[i].squares);
#endif
        }
    } else {
        double2 guess = guess_before(output, nodes, index);

#if WALKS_SUM
        made.sum = move_of_sum(output, index, guess.x);
#endif
#if WANTS_SQUARES
        made.squares = move_of_squares(output, index, guess.y);
#endif
    }
    all_moves[place_of(output, level, index)] = made;
}
#endif

/* The first work-item of each point does it all. */
__kernel void clr_measure_parts(PARAMETERS)
{
    if (get_global_id(0))
        return;
    tree output = TREE;
    node all = node_over(nodes + place_of(output, top, 0), width_of(output.leaves, top));
    ulong steps = 0;

    parts += first_part + get_global_id(1) * parts_stride;
#if WALKS_SUM
    parts[AT_SUM] =
        as_ulong(all.magnitude < 0x1p53 * all.grain ? all.total
                                                    : walk_sum(output, nodes, all_moves, &steps));
#elif WANTS_SUM
    parts[AT_SUM] = all.low;
    parts[AT_SUM + 1] = all.high;
#endif
#if WANTS_MINIMUM
    parts[AT_MINIMUM] = all.least;
#endif
#if WANTS_MAXIMUM
    parts[AT_MAXIMUM] = all.greatest;
#endif
#if WANTS_ERROR
    parts[AT_ERROR] = all.error;
#endif
#if WANTS_SQUARES
    extended squares = {0, NO_EXPONENT};

    if (isfinite(all.largest))
        squares = walk_squares(output, nodes, all_moves, &steps);
    parts[AT_SQUARES] = squares.mantissa;
    parts[AT_SQUARES + 1] = squares.mantissa ? squares.exponent : as_long(all.largest);
#endif
    parts[AT_DIGEST] = all.digest;
    parts[AT_DIGEST + 1] = steps;
}

/* `first` leads to the element. */
__kernel void clr_measure_element(PARAMETERS)
{
    if (get_global_id(0))
        return;
    parts += first_part + get_global_id(1) * parts_stride;
    parts[0] = *(__global const BITS *)(bytes + first + get_global_id(1) * stride);
    parts[1] = 0;
}

/* Writes the `count` selected elements side by side, or a double for each: see derived_array.h.
 * `axes` has the first element, the rank, and then the size and the stride of each axis. */
__kernel void clr_measure_derive(__global const uchar *bytes, ulong first, ulong stride,
                                 __global uchar *derived, ulong derived_stride, ulong count,
                                 __global const long *axes, __global const ulong *reference,
                                 __global const ulong *sums, ulong first_sum, ulong sums_stride)
{
    ulong index = get_global_id(0), point = get_global_id(1);
    long at = axes[0];
    BITS bits;

    if (index >= count)
        return;
    for (ulong axis = axes[1], rest = index; axis > 0; rest /= axes[2 * axis--])
        at += (long)(axis > 1 ? rest % axes[2 * axis] : rest) * axes[2 * axis + 1];
    bits = ((__global const BITS *)(bytes + first + point * stride))[IS_PADDED ? at + at / 3 : at];
    derived += point * derived_stride;
#if WANTS_DIFFERENCES
    double real = real_of(bits);

    if (reference) {
        double other = as_double(reference[index]);

        real = real == other || (isnan(real) && isnan(other)) ? 0 : fabs(real - other);
    } else if (sums) {
        ulong sum = sums[first_sum + point * sums_stride];

        real -= (IS_REAL ? as_double(sum) : convert_double_rte((long)sum)) / (double)count;
    }
    if (reference || sums) {
        ((__global double *)derived)[index] = real;
        return;
    }
#endif
    ((__global BITS *)derived)[index] = bits;
}
