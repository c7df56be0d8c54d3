#include "graph/resolve/elements.h"

#include "graph/source/source.h"

#include <CL/cl.h>
#include <math.h>

/* The type whose scalar all the source's typedefs of this name agree on, if there is one. */
static struct clr_type typedef_of(const struct clr_origin *origin)
{
    g_autoptr(GArray) types = clr_possible_types(origin->program, origin->type);
    const struct clr_type *items = (void *)types->data;

    for (guint i = 1; i < types->len; i++)
        if (items[i].scalar != items->scalar)
            return (struct clr_type){0};
    return types->len ? *items : (struct clr_type){0};
}

size_t clr_element_size(const struct clr_memory *memory, struct clr_origin origin)
{
    struct clr_type type = origin.type ? clr_type_parse(origin.type) : (struct clr_type){0};

    if (memory->image.type)
        return memory->pixel_size;
    if (origin.type && !type.scalar)
        type = typedef_of(&origin);
    return type.scalar ? type.scalar->size : sizeof(cl_int);
}

/* Bytes of an image often come four alike, which those of a real number hardly ever do. */
static bool is_usual_float(const char *bytes)
{
    float value;

    memcpy(&value, bytes, sizeof value);
    return value == 0 || (fabsf(value) > 1e-12F && fabsf(value) < 1e12F &&
                          memcmp(bytes, bytes + 1, sizeof value - 1) != 0);
}

bool clr_holds_floats(const char *bytes, size_t size)
{
    for (size_t at = 0; at + sizeof(float) <= size; at += sizeof(float))
        if (!is_usual_float(bytes + at))
            return false;
    return size % sizeof(float) == 0;
}
