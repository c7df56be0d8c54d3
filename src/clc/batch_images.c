#include "clc/batch_images.h"

#include "clc/batch_features.h"
#include "clc/reach.h"

/* The image functions are replaced by overloads with names of their own: where a compiler declares
 * the built-in ones on demand, as rusticl's does, a further overload would hide them all. */
#define OVERLOAD "CLR_FUNCTION __attribute__((overloadable, always_inline)) "

/* How the overloads for one type of image call the built-in functions. */
struct image_kind {
    const char *type;
    const char *whole, *real; /* They are the types of its places. NULL says it takes no sampler. */
    const char *sampled_whole, *sampled_real, *unsampled; /* These are the places to pass on. */
    const char *may_store; /* It is a condition, or NULL if not all devices have such stores. */
};

/* An image that all points share has one layer, to which a sampler clamps by itself. Images have no
 * guards, so a store outside one is dropped: it might reach another point's layer. */
static const struct image_kind layered = {
    .type = "image2d_array_t",
    .whole = "int2",
    .real = "float2",
    .sampled_whole = "(int4)(clr_c, (int)clr_point(), 0)",
    .sampled_real = "(float4)(clr_c, (float)clr_point(), 0)",
    .unsampled = "(int4)(clr_c, min((int)clr_point(), (int)get_image_array_size(clr_i) - 1), 0)",
    .may_store = "(uint)clr_c.x < (uint)get_image_width(clr_i) && "
                 "(uint)clr_c.y < (uint)get_image_height(clr_i)",
};

static const struct image_kind unchanged[] = {
    {"image1d_t", "int", "float", "clr_c", "clr_c", "clr_c", "1"},
    {"image1d_buffer_t", "int", NULL, "clr_c", "clr_c", "clr_c", "1"},
    {"image1d_array_t", "int2", "float2", "clr_c", "clr_c", "clr_c", "1"},
    {"image2d_array_t", "int4", "float4", "clr_c", "clr_c", "clr_c", "1"},
    {"image3d_t", "int4", "float4", "clr_c", "clr_c", "clr_c", NULL},
};

static const struct pixel {
    const char *type, *suffix;
} pixels[] = {{"float4", "f"}, {"int4", "i"}, {"uint4", "ui"}};

static void append_sampling(GString *text, const struct pixel *pixel, const char *image,
                            const char *coordinates, const char *place)
{
    g_string_append_printf(text,
                           OVERLOAD "%s clr_read_image%s(__read_only %s clr_i, sampler_t clr_s, "
                                    "%s clr_c) { return read_image%s(clr_i, clr_s, %s); }\n",
                           pixel->type, pixel->suffix, image, coordinates, pixel->suffix, place);
}

static void append_access(GString *text, const struct pixel *pixel, const struct image_kind *kind,
                          const char *reader, const char *writer)
{
    g_string_append_printf(text,
                           OVERLOAD "%s clr_read_image%s(%s %s clr_i, %s clr_c) { "
                                    "return read_image%s(clr_i, %s); }\n",
                           pixel->type, pixel->suffix, reader, kind->type, kind->whole,
                           pixel->suffix, kind->unsampled);
    if (kind->may_store)
        g_string_append_printf(text,
                               OVERLOAD "void clr_write_image%s(%s %s clr_i, %s clr_c, %s clr_v) { "
                                        "if (%s) write_image%s(clr_i, %s, clr_v); }\n",
                               pixel->suffix, writer, kind->type, kind->whole, pixel->type,
                               kind->may_store, pixel->suffix, kind->sampled_whole);
}

static void append_kind(GString *text, const struct image_kind *kind, size_t features)
{
    for (const struct pixel *pixel = pixels; pixel < pixels + G_N_ELEMENTS(pixels); pixel++) {
        if (kind->real)
            append_sampling(text, pixel, kind->type, kind->whole, kind->sampled_whole);
        if (kind->real && !(features & CLR_BATCH_FORBIDS_REAL_PLACES))
            append_sampling(text, pixel, kind->type, kind->real, kind->sampled_real);
        append_access(text, pixel, kind, "__read_only", "__write_only");
        if (features & CLR_BATCH_READ_WRITE_LAYERS)
            append_access(text, pixel, kind, "__read_write", "__read_write");
    }
}

void clr_append_image_layers(GString *text, const struct clr_outline *outline, size_t features)
{
    append_kind(text, &layered, features);
    for (size_t i = 0; i < G_N_ELEMENTS(unchanged); i++)
        if (clr_outline_mentions(outline, unchanged[i].type))
            append_kind(text, &unchanged[i], 0);
    for (const struct pixel *pixel = pixels; pixel < pixels + G_N_ELEMENTS(pixels); pixel++)
        g_string_append_printf(text,
                               "#undef read_image%s\n#define read_image%s clr_read_image%s\n"
                               "#undef write_image%s\n#define write_image%s clr_write_image%s\n",
                               pixel->suffix, pixel->suffix, pixel->suffix, pixel->suffix,
                               pixel->suffix, pixel->suffix);
    g_string_append(text, "#undef image2d_t\n#define image2d_t image2d_array_t\n");
}
