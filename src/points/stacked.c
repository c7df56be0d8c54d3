#include "points/stacked.h"

#include <xxhash.h>

/* A batch has at least two points, and a message at most 4 GiB. */
enum { MAX_ROW_MEBIBYTES = 1024 };

/* The sizes of the axes follow it, and then the bytes. */
struct head {
    uint64_t stack; /* It is a hash of the stack's path. */
    uint32_t size;
    uint8_t family, number_size;
    uint16_t rank;
};

static uint64_t stack_of(const char *path)
{
    return XXH3_64bits(path, strlen(path));
}

int clr_stacked_add(GString **list, const char *path, const struct clr_output_choice *output,
                    const void *bytes, struct clr_error *err)
{
    const struct head head = {.stack = stack_of(path),
                              .size = (uint32_t)output->size,
                              .family = (uint8_t)output->type.scalar->family,
                              .number_size = (uint8_t)output->type.scalar->size,
                              .rank = (uint16_t)output->shape.rank};

    if ((*list ? (*list)->len : 0) + output->size > (size_t)MAX_ROW_MEBIBYTES << 20)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--stack takes at most %d MiB from one point; use --save for %s",
                        MAX_ROW_MEBIBYTES, path);
    if (!*list)
        *list = g_string_new(NULL);
    g_string_append_len(*list, (const char *)&head, sizeof head);
    g_string_append_len(*list, (const char *)output->shape.sizes,
                        (gssize)(head.rank * sizeof *output->shape.sizes));
    g_string_append_len(*list, bytes, (gssize)output->size);
    return 0;
}

void clr_stacked_join(GString **list, const GString *more)
{
    if (more)
        *list =
            g_string_append_len(*list ? *list : g_string_new(NULL), more->str, (gssize)more->len);
}

bool clr_stacked_find(const GString *list, const char *path, struct clr_stacked *found)
{
    uint64_t stack = stack_of(path);
    struct head head;

    for (size_t at = 0; list && list->len - at >= sizeof head;) {
        size_t axes_size;

        memcpy(&head, list->str + at, sizeof head);
        at += sizeof head;
        axes_size = head.rank * sizeof *found->shape.sizes;
        if (head.rank > CLR_MAX_AXES || axes_size + head.size > list->len - at)
            return false;
        if (head.stack != stack) {
            at += axes_size + head.size;
            continue;
        }
        found->scalar = clr_scalar_find((enum clr_family)head.family, head.number_size);
        found->shape.rank = head.rank;
        memcpy(found->shape.sizes, list->str + at, axes_size);
        found->bytes = list->str + at + axes_size;
        found->size = head.size;
        return found->scalar && head.size && head.size % head.number_size == 0 &&
               clr_shape_count(&found->shape) == head.size / head.number_size;
    }
    return false;
}

void clr_stacked_free(void *list)
{
    if (list)
        g_string_free(list, true);
}

void clr_stacked_pack(const GPtrArray *lists, GString *bytes)
{
    bool has_any = false;

    g_string_truncate(bytes, 0);
    for (guint i = 0; i < lists->len; i++)
        has_any |= lists->pdata[i] != NULL;
    for (guint i = 0; has_any && i < lists->len; i++) {
        const GString *list = lists->pdata[i];
        size_t size = list ? list->len : 0;

        g_string_append_len(bytes, (const char *)&size, sizeof size);
        if (list)
            g_string_append_len(bytes, list->str, (gssize)size);
    }
}

bool clr_stacked_unpack(GPtrArray *lists, const char *bytes, size_t size)
{
    size_t at = 0;

    for (guint i = 0; size && i < lists->len; i++) {
        size_t length;

        if (!bytes || size - at < sizeof length)
            return false;
        memcpy(&length, bytes + at, sizeof length);
        at += sizeof length;
        if (length > size - at)
            return false;
        if (length)
            lists->pdata[i] = g_string_new_len(bytes + at, (gssize)length);
        at += length;
    }
    return at == size;
}
