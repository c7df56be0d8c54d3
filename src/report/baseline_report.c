#include "report/baseline_report.h"

#include "base/texts.h"

static void clear_made(void *pointer)
{
    struct clr_made_baseline *made = pointer;

    g_free(made->trace);
    g_free(made->output);
    g_ptr_array_unref(made->varying);
}

GArray *clr_made_baselines_new(void)
{
    GArray *files = g_array_new(false, false, sizeof(struct clr_made_baseline));

    g_array_set_clear_func(files, clear_made);
    return files;
}

void clr_made_baselines_add(GArray *files, char *trace, char *output)
{
    struct clr_made_baseline made = {.varying = g_ptr_array_new()};

    made.trace = trace;
    made.output = output;
    g_array_append_val(files, made);
}

const char *clr_report_made_baseline(struct clr_tool_result *result,
                                     const struct clr_made_baseline *made)
{
    GString *text = result->text;
    size_t start = text->len;

    if (made->failure.code) {
        g_string_append_printf(text, "%s: no baseline\n  %s\n", made->trace, made->failure.message);
        return text->str + start;
    }
    g_string_append_printf(text,
                           "%s: %lld bytes; it has the values of %zu of %zu launches, which change "
                           "%zu bytes in all\n",
                           made->output, clr_size_of_file(made->output), made->kept_launches,
                           made->launches, made->changed_bytes);
    for (guint i = 0; i < made->varying->len; i++)
        g_string_append_printf(text, "  kernel %s varies between runs\n",
                               (const char *)made->varying->pdata[i]);
    return text->str + start;
}

static json_t *made_json(const struct clr_made_baseline *made)
{
    if (made->failure.code)
        return json_pack("{so ss so}", "trace", json_text(made->trace), "status", "failed", "error",
                         json_text(made->failure.message));
    return json_pack("{so ss so sI sI sI sI so}", "trace", json_text(made->trace), "status",
                     "written", "output", json_text(made->output), "bytes",
                     clr_size_of_file(made->output), "launches", (json_int_t)made->launches,
                     "launches_kept", (json_int_t)made->kept_launches, "bytes_changed",
                     (json_int_t)made->changed_bytes, "varying",
                     json_texts(clr_texts_of_array(made->varying)));
}

/* The lowest exit status above 0 decides, as in a comparison. */
void clr_report_baselines(struct clr_tool_result *result, const GArray *files, const char *device)
{
    json_t *list = json_array();

    for (guint i = 0; i < files->len; i++) {
        const struct clr_made_baseline *made = &g_array_index(files, struct clr_made_baseline, i);
        int code = (int)made->failure.code;

        json_array_append_new(list, made_json(made));
        if (code && (!result->code || code < result->code))
            result->code = code;
    }
    result->status = result->code ? "failed" : "written";
    result->json = json_pack("{ss so so}", "status", result->status, "device",
                             json_text_or_null(device ? device : ""), "baselines", list);
    result->summary = device ? g_strdup_printf("baseline: %s", device) : NULL;
}
