#include "clc/batch_images.h"

#include "clc/batch_source.h"

/* The built-in functions are overloaded, and none takes an array with two coordinates. So these
 * overloads catch just the calls that were for an image2d_t, also in the kernel's helpers.
 *
 * An image that all points share has one layer, to which a sampler clamps by itself. Images have no
 * guards, so a store outside one is dropped, as a GPU does: it would otherwise reach another
 * point's layer. */
static const char macros[] =
    "#undef image2d_t\n"
    "#define image2d_t image2d_array_t\n"
    "#define CLR_OVERLOAD CLR_FUNCTION __attribute__((overloadable, always_inline))\n"
    "#define CLR_LAYER min((int)clr_point(), (int)get_image_array_size(clr_i) - 1)\n"
    "#define CLR_SAMPLE(type, name, plane, place) \\\n"
    "  CLR_OVERLOAD type name(__read_only image2d_t clr_i, sampler_t clr_s, plane clr_c) { \\\n"
    "    return name(clr_i, clr_s, (place)(clr_c.x, clr_c.y, (int)clr_point(), 0)); }\n"
    "#define CLR_READ(type, name, access) \\\n"
    "  CLR_OVERLOAD type name(access image2d_t clr_i, int2 clr_c) { \\\n"
    "    return name(clr_i, (int4)(clr_c, CLR_LAYER, 0)); }\n"
    "#define CLR_WRITE(type, name, access) \\\n"
    "  CLR_OVERLOAD void name(access image2d_t clr_i, int2 clr_c, type clr_v) { \\\n"
    "    if ((uint)clr_c.x < (uint)get_image_width(clr_i) && \\\n"
    "        (uint)clr_c.y < (uint)get_image_height(clr_i)) \\\n"
    "      name(clr_i, (int4)(clr_c, (int)clr_point(), 0), clr_v); }\n";

static void append_access(GString *text, const char *type, const char *suffix, const char *reader,
                          const char *writer)
{
    g_string_append_printf(text,
                           "CLR_READ(%s, read_image%s, %s)\nCLR_WRITE(%s, write_image%s, %s)\n",
                           type, suffix, reader, type, suffix, writer);
}

void clr_append_image_layers(GString *text, size_t features)
{
    static const struct {
        const char *type, *suffix;
    } pixels[] = {{"float4", "f"}, {"int4", "i"}, {"uint4", "ui"}};

    g_string_append(text, macros);
    for (size_t i = 0; i < G_N_ELEMENTS(pixels); i++) {
        const char *type = pixels[i].type;
        const char *suffix = pixels[i].suffix;

        g_string_append_printf(text, "CLR_SAMPLE(%s, read_image%s, int2, int4)\n", type, suffix);
        if (!(features & CLR_BATCH_FORBIDS_REAL_PLACES))
            g_string_append_printf(text, "CLR_SAMPLE(%s, read_image%s, float2, float4)\n", type,
                                   suffix);
        append_access(text, type, suffix, "__read_only", "__write_only");
        if (features & CLR_BATCH_READ_WRITE_LAYERS)
            append_access(text, type, suffix, "__read_write", "__read_write");
    }
}
