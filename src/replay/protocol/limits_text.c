#include "replay/protocol/limits_text.h"

#include <glib.h>

static void append_answer(GString *text, enum clr_limit_form form,
                          const struct clr_call_value *answer)
{
    if (answer->form == CLR_IS_BYTES) {
        for (size_t i = 0; i < answer->number; i++) {
            char character = ((const char *)answer->bytes)[i];

            g_string_append_c(text, g_ascii_isprint(character) ? character : ' ');
        }
    } else if (answer->form == CLR_IS_LIST) {
        for (size_t i = 0; i < answer->number; i++)
            g_string_append_printf(text, "%s%zu", i ? " x " : "", answer->items[i]);
        if (!answer->number)
            g_string_append(text, CLR_NO_ANSWER);
    } else if (form == CLR_LIMIT_BOOL) {
        g_string_append(text, answer->number ? "true" : "false");
    } else {
        g_string_append_printf(text, form == CLR_LIMIT_BITS ? "%#zx" : "%zu", answer->number);
    }
}

char *clr_limits_text(struct clr_call_values values)
{
    GString *text = g_string_new(NULL);
    const struct clr_limit *limit;

    for (size_t row = 0; (limit = clr_limit_at(row)); row++) {
        for (size_t i = 0; i + 1 < values.count; i += 2) {
            if (values.items[i].number == limit->number) {
                append_answer(g_string_append_c(text, '='), limit->form, &values.items[i + 1]);
                break;
            }
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}

char *clr_recorded_limits(struct clr_reader *reader)
{
    struct clr_record record;
    struct clr_error ignored;
    bool is_after_context = false;

    clr_reader_rewind(reader);
    while (clr_reader_next(reader, &record, &ignored) == CLR_NEXT_FOUND) {
        if (record.kind == CLR_LIMITS)
            return clr_limits_text(record.limits.values);
        if (is_after_context)
            break;
        is_after_context = record.kind == CLR_CONTEXT;
    }
    return NULL;
}
