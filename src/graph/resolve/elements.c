#include "graph/resolve/elements.h"

#include "clc/types.h"

#include <CL/cl.h>
#include <math.h>

/* The type that all the source's typedefs of this name agree on, if there is one. */
static struct clr_type typedef_of(const struct clr_origin *origin)
{
    g_autofree char *name = g_regex_escape_string(origin->type, (int)strcspn(origin->type, "*"));
    g_autofree char *pattern = g_strdup_printf("\\btypedef ([\\w ]{1,20}) %s *;", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    struct clr_type type = {0};

    if (!regex || !origin->program || origin->program->form != CLR_FORM_SOURCE)
        return type;
    g_regex_match(regex, g_bytes_get_data(origin->program->code, NULL), 0, &match);
    for (bool first = true; g_match_info_matches(match); first = false) {
        g_autofree char *spelling = g_match_info_fetch(match, 1);

        if (!first && clr_type_parse(spelling).scalar != type.scalar)
            return (struct clr_type){0};
        type = clr_type_parse(spelling);
        g_match_info_next(match, NULL);
    }
    return type;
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
