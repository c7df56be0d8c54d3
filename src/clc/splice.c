#include "clc/splice.h"

struct splice {
    const char *begin, *end;
    char *text;
};

static void clear_splice(void *splice)
{
    g_free(((struct splice *)splice)->text);
}

GArray *clr_splices_new(void)
{
    GArray *splices = g_array_new(false, false, sizeof(struct splice));

    g_array_set_clear_func(splices, clear_splice);
    return splices;
}

void clr_splice(GArray *splices, const char *begin, const char *end, const char *format, ...)
{
    struct splice splice = {.begin = begin, .end = end};
    va_list arguments;

    va_start(arguments, format);
    splice.text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_array_append_val(splices, splice);
}

void clr_splice_out(GArray *splices, const struct clr_token *first, const struct clr_token *end)
{
    for (const struct clr_token *token = first; token < end && token->length; token++)
        clr_splice(splices, token->text, token->text + token->length, "%s", "");
}

/* An insertion comes before a replacement that starts at the same place. */
static int compare_splices(const void *one, const void *other)
{
    const struct splice *a = one;
    const struct splice *b = other;

    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end > a->begin) - (b->end > b->begin);
}

char *clr_splices_apply(GArray *splices, const char *source)
{
    GString *text = g_string_new(NULL);

    g_array_sort(splices, compare_splices);
    for (guint i = 0; i < splices->len; i++) {
        const struct splice *splice = &g_array_index(splices, struct splice, i);

        if (splice->begin < source)
            continue;
        g_string_append_len(text, source, splice->begin - source);
        g_string_append(text, splice->text);
        for (source = splice->begin; source < splice->end; source++)
            if (*source == '\n')
                g_string_append_c(text, '\n');
    }
    return g_string_free(g_string_append(text, source), false);
}
