#include "trace/frame_encoder.h"

#include "trace/codec/pack.h"
#include "trace/fast_hash.h"
#include "trace/shuffle.h"

#include <zstd.h>

enum {
    RECORD_LEVEL = 3,
    PIECE_LEVEL = 1, /* Pieces are most of the bytes, and often do not compress. */
    TRIAL_LEVEL = 9, /* This foretells the highest level well, in a fifteenth of its time. */
    SAMPLE_SIZE = 32 << 10,
    WORTHWHILE_PERCENT = 90,
    NOISE_PERCENT = 98,
};

struct clr_frame_encoder {
    ZSTD_CCtx *compressor;
    GByteArray *arranged; /* the input of the compressor */
    GByteArray *tried, *best;
};

struct clr_frame_encoder *clr_frame_encoder_new(void)
{
    struct clr_frame_encoder *encoder = g_new0(struct clr_frame_encoder, 1);

    encoder->arranged = g_byte_array_new();
    encoder->tried = g_byte_array_new();
    encoder->best = g_byte_array_new();
    return encoder;
}

void clr_frame_encoder_free(struct clr_frame_encoder *encoder)
{
    if (!encoder)
        return;
    ZSTD_freeCCtx(encoder->compressor);
    g_byte_array_unref(encoder->arranged);
    g_byte_array_unref(encoder->tried);
    g_byte_array_unref(encoder->best);
    g_free(encoder);
}

/* Compresses into `tried`. With room for the bound, zstd fails only for lack of memory, which ends
 * the process as it does in GLib. */
static size_t compress(struct clr_frame_encoder *encoder, const uint8_t *bytes, size_t size,
                       int level)
{
    GByteArray *tried = g_byte_array_set_size(encoder->tried, (guint)ZSTD_compressBound(size));
    size_t used;

    if (!encoder->compressor)
        encoder->compressor = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(encoder->compressor, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(encoder->compressor, ZSTD_c_compressionLevel, level);
    used = ZSTD_compress2(encoder->compressor, tried->data, tried->len, bytes, size);
    if (ZSTD_isError(used))
        g_error("cannot compress %zu bytes: %s", size, ZSTD_getErrorName(used));
    return g_byte_array_set_size(tried, (guint)used)->len;
}

static int append_to_array(void *array, const char *bytes, size_t size)
{
    g_byte_array_append(array, (const guint8 *)bytes, (guint)size);
    return 0;
}

static size_t compress_as(struct clr_frame_encoder *encoder, enum clr_frame_type type,
                          const struct clr_frame_contents *contents, int level)
{
    GByteArray *arranged = g_byte_array_set_size(encoder->arranged, 0);
    msgpack_packer packer = {arranged, append_to_array};

    if (type == CLR_FRAME_SHUFFLED_PIECES) {
        g_byte_array_set_size(arranged, (guint)contents->size);
        clr_shuffle(arranged->data, contents->bytes, contents->size);
        append_to_array(arranged, (const char *)contents->piece_sizes,
                        contents->count * sizeof *contents->piece_sizes);
    } else {
        for (size_t i = 0, at = 0; i < contents->count; at += contents->piece_sizes[i++])
            clr_pack_bytes(&packer, contents->bytes + at, contents->piece_sizes[i]);
    }
    return compress(encoder, arranged->data, arranged->len, level);
}

struct forecast {
    size_t raw, plain, shuffled; /* sizes */
};

static struct forecast try_sample(struct clr_frame_encoder *encoder,
                                  const struct clr_frame_contents *contents)
{
    struct forecast sizes = {.raw = MIN(contents->size, SAMPLE_SIZE)};
    const uint8_t *sample = contents->bytes + (contents->size - sizes.raw) / 2;
    GByteArray *shuffled = g_byte_array_set_size(encoder->arranged, (guint)sizes.raw);

    clr_shuffle(shuffled->data, sample, sizes.raw);
    sizes.plain = compress(encoder, sample, sizes.raw, PIECE_LEVEL);
    sizes.shuffled = compress(encoder, shuffled->data, sizes.raw, PIECE_LEVEL);
    return sizes;
}

static struct forecast try_whole(struct clr_frame_encoder *encoder,
                                 const struct clr_frame_contents *contents)
{
    struct forecast sizes = {.raw = contents->size};

    sizes.plain = compress_as(encoder, CLR_FRAME_PIECES, contents, TRIAL_LEVEL);
    sizes.shuffled = compress_as(encoder, CLR_FRAME_SHUFFLED_PIECES, contents, TRIAL_LEVEL);
    return sizes;
}

static bool is_worth_trying(enum clr_frame_type type, struct forecast sizes, enum clr_effort effort)
{
    size_t own = type == CLR_FRAME_PIECES ? sizes.plain : sizes.shuffled;
    bool is_better = (type == CLR_FRAME_SHUFFLED_PIECES) == (sizes.shuffled < sizes.plain);

    if (effort == CLR_EFFORT_HURRIED)
        return is_better && 100 * own < WORTHWHILE_PERCENT * sizes.raw;
    if (type == CLR_FRAME_SHUFFLED_PIECES)
        return is_better && own < sizes.raw;
    /* Only a large frame of noise is slow enough to be worth the risk of a wrong forecast. */
    return effort == CLR_EFFORT_USUAL || own < sizes.raw || sizes.raw < CLR_PIECE_SIZE;
}

/* The plain form always gets the highest level, so that the shuffled one can only be a gain. */
static int level_for(enum clr_frame_type type, struct forecast sizes, enum clr_effort effort)
{
    if (effort != CLR_EFFORT_FULL)
        return PIECE_LEVEL;
    if (type == CLR_FRAME_SHUFFLED_PIECES && 100 * sizes.shuffled > NOISE_PERCENT * sizes.raw)
        return TRIAL_LEVEL;
    return ZSTD_maxCLevel();
}

static enum clr_frame_type encode_pieces(struct clr_frame_encoder *encoder,
                                         const struct clr_frame_contents *contents,
                                         enum clr_effort effort)
{
    static const enum clr_frame_type types[] = {CLR_FRAME_PIECES, CLR_FRAME_SHUFFLED_PIECES};
    struct forecast sizes =
        effort == CLR_EFFORT_FULL ? try_whole(encoder, contents) : try_sample(encoder, contents);
    enum clr_frame_type chosen = CLR_FRAME_RAW_PIECES;
    size_t least = contents->size + contents->count * sizeof(uint32_t) + sizeof(XXH64_hash_t);

    for (size_t i = 0; i < CLR_COUNT(types); i++) {
        GByteArray *tried = encoder->tried;

        if (!is_worth_trying(types[i], sizes, effort) ||
            compress_as(encoder, types[i], contents, level_for(types[i], sizes, effort)) >= least)
            continue;
        chosen = types[i];
        least = tried->len;
        encoder->tried = encoder->best;
        encoder->best = tried;
    }
    return chosen;
}

enum clr_frame_type clr_encode_frame(struct clr_frame_encoder *encoder,
                                     const struct clr_frame_contents *contents,
                                     enum clr_effort effort, const GByteArray **stored)
{
    enum clr_frame_type type = CLR_FRAME_RECORDS;

    if (contents->piece_sizes)
        type = encode_pieces(encoder, contents, effort);
    else
        compress(encoder, contents->bytes, contents->size,
                 effort == CLR_EFFORT_FULL ? ZSTD_maxCLevel() : RECORD_LEVEL);
    /* The highest level takes over 30 MiB, which a frame that waits to be written need not hold. */
    if (effort == CLR_EFFORT_FULL)
        g_clear_pointer(&encoder->compressor, ZSTD_freeCCtx);
    *stored = contents->piece_sizes ? encoder->best : encoder->tried;
    return type;
}

void clr_append_raw_ending(GString *ending, const struct clr_frame_contents *contents)
{
    size_t table_size = contents->count * sizeof *contents->piece_sizes;
    XXH64_hash_t sum = XXH3_64bits(contents->bytes, contents->size) ^
                       XXH3_64bits(contents->piece_sizes, table_size);

    g_string_append_len(ending, (const char *)contents->piece_sizes, (gssize)table_size);
    g_string_append_len(ending, (const char *)&sum, sizeof sum);
}
