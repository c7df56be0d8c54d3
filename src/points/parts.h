/* What a device gives in the place of an output's bytes: a few words for each measure, from which
 * the host gets the very value that it would have computed. The words are little-endian. */
#ifndef CLR_POINTS_PARTS_H
#define CLR_POINTS_PARTS_H

/* Each part of a reduction takes two words of 64 bits.
 *
 * DIGEST   a digest of all bytes, for checks that compare runs; then the steps of the walks
 * SUM      a double, or an integer of 128 bits
 * MINIMUM  the bits of an element, as for MAXIMUM
 * ERROR    a double or a ulong
 * SQUARES  a mantissa of 64 bits and its exponent; or 0, and a double that is 0 or not finite */
#define CLR_REDUCED_PARTS(P) P(DIGEST) P(SUM) P(MINIMUM) P(MAXIMUM) P(ERROR) P(SQUARES)
#define CLR_PART_ENUM(NAME) CLR_PART_##NAME,

enum clr_part {
    CLR_REDUCED_PARTS(CLR_PART_ENUM) CLR_REDUCED_PART_COUNT,
    CLR_PART_ELEMENT,     /* the bytes of one element */
    CLR_PART_HASH,        /* the eight accumulators of XXH3 */
    CLR_PART_DIFFERENCES, /* It is no part, but lets a reduction's program derive doubles. */
};

enum { CLR_PART_BYTES = 16, CLR_HASH_LANES = 8, CLR_HASH_SECRET_WORDS = 24 };

/* XXH3 has other formulas up to this size. */
enum { CLR_LONGEST_SHORT_HASH = 240 };

#endif
