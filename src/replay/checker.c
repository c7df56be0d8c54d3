#include "replay/checker.h"

#include "graph/types.h"
#include "replay/channel.h"

enum { MAX_DESCRIBED = 10, NO_FILLER = -1 };

struct difference {
    size_t count, first; /* of differing bytes that are not the filler */
    size_t masked;       /* differing bytes that are */
    bool all_filler;
};

static struct difference compare(const struct clr_output *output, const unsigned char *recorded,
                                 int filler)
{
    struct difference difference = {.all_filler = true};

    for (size_t i = 0; i < output->size; i++) {
        difference.all_filler &= output->bytes[i] == filler;
        if (output->bytes[i] == recorded[i])
            continue;
        if (output->bytes[i] == filler)
            difference.masked++;
        else if (!difference.count++)
            difference.first = i;
    }
    return difference;
}

static void blame(struct clr_checker *checker, const struct clr_output *output, const char *how)
{
    const char *kernel = output->origin.kernel;

    checker->differing++;
    if (++checker->unexplained <= MAX_DESCRIBED)
        clr_channel_note("read%zu%s%s%s %s", output->number,
                         kernel ? ", last given to kernel " : "", kernel ? kernel : "",
                         kernel ? "," : "", how);
}

static void blame_bytes(struct clr_checker *checker, const struct clr_output *output,
                        const unsigned char *recorded, struct difference difference)
{
    struct clr_type type = {clr_type_parse(output->origin.type).scalar, 1};
    g_autoptr(GString) how = g_string_new(NULL);
    size_t size;
    size_t element;

    if (!type.scalar || output->size % type.scalar->size)
        type = clr_type_parse("uchar");
    size = type.scalar->size;
    element = difference.first / size;
    g_string_printf(how, "differs in %zu of %zu bytes; first in %s %zu, which is ",
                    difference.count, output->size, type.scalar->name, element);
    clr_append_literal(how, type, output->bytes + element * size, size);
    g_string_append(how, " and was ");
    clr_append_literal(how, type, recorded + element * size, size);
    blame(checker, output, how->str);
}

void clr_checker_clear(struct clr_checker *checker)
{
    g_clear_pointer(&checker->suspects, g_hash_table_unref);
}

bool clr_check_output(struct clr_checker *checker, const struct clr_output *output,
                      const unsigned char *recorded, bool filled)
{
    struct difference difference;

    checker->checked++;
    if (memcmp(output->bytes, recorded, output->size) == 0)
        return false;
    if (output->patched) {
        checker->differing++;
        return true;
    }
    difference = compare(output, recorded, filled ? 0 : NO_FILLER);
    if (output->undefined) {
        checker->masked += difference.masked;
    } else if (difference.count) {
        difference.count += difference.masked;
        blame_bytes(checker, output, recorded, difference);
    } else {
        if (!checker->suspects)
            checker->suspects = g_hash_table_new(NULL, NULL);
        g_hash_table_add(checker->suspects, GSIZE_TO_POINTER(output->number));
    }
    return true;
}

bool clr_is_suspect(const struct clr_checker *checker, const struct clr_output *output)
{
    return g_hash_table_contains(checker->suspects, GSIZE_TO_POINTER(output->number));
}

void clr_check_suspect(struct clr_checker *checker, const struct clr_output *output,
                       const unsigned char *recorded)
{
    struct difference difference = compare(output, recorded, CLR_POISON);

    if (difference.count)
        blame_bytes(checker, output, recorded, difference);
    else if (difference.all_filler && output->origin.kernel)
        blame(checker, output, "differs: on this device nothing wrote any of it");
    else
        checker->masked += difference.masked;
}
