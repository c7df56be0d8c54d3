#include "report/backtrace.h"

#include <glib.h>
#include <stdbool.h>

/* Returns NULL unless the text is a list that has a thread. */
static json_t *read_threads(const char *text)
{
    json_auto_t *threads = text ? json_loads(text, JSON_DISABLE_EOF_CHECK, NULL) : NULL;

    return json_array_size(threads) ? json_incref(threads) : NULL;
}

json_t *clr_with_backtrace(json_t *object, const char *threads)
{
    json_auto_t *list = read_threads(threads);
    json_t *frames = json_object_get(json_array_get(list, 0), "frames");

    json_object_set(object, "backtrace", frames ? frames : json_null());
    json_object_set(object, "threads", list ? list : json_null());
    return object;
}

static void append_frame(GString *text, size_t number, const json_t *frame)
{
    const char *library = json_string_value(json_object_get(frame, "library"));
    const char *symbol = json_string_value(json_object_get(frame, "symbol"));
    const char *file = json_string_value(json_object_get(frame, "file"));
    json_int_t line = json_integer_value(json_object_get(frame, "line"));

    g_string_append_printf(text, "  #%-2zu ", number);
    if (library)
        g_string_append_printf(
            text, "%s+0x%llx", library,
            (unsigned long long)json_integer_value(json_object_get(frame, "offset")));
    else
        g_string_append(text, "outside any library, as in a kernel that the driver has generated");
    if (symbol)
        g_string_append_printf(text, " in %s", symbol);
    if (file && line)
        g_string_append_printf(text, " at %s:%lld", file, line);
    g_string_append(text, json_is_true(json_object_get(frame, "inlined")) ? " (inlined)\n" : "\n");
}

/* A recursion without an end fills all frames with one. */
static void append_frames(GString *text, const json_t *frames)
{
    for (size_t i = 0, repeats; i < json_array_size(frames); i += 1 + repeats) {
        const json_t *frame = json_array_get(frames, i);

        for (repeats = 0; json_equal(frame, json_array_get(frames, i + 1 + repeats));)
            repeats++;
        append_frame(text, i, frame);
        if (repeats > 1)
            g_string_append_printf(text, "      and %zu more of the same\n", repeats);
        else
            repeats = 0;
    }
}

char *clr_describe_backtrace(const char *threads)
{
    json_auto_t *list = read_threads(threads);
    GString *text = g_string_new(NULL);
    const json_t *thread;
    size_t index;

    json_array_foreach(list, index, thread)
    {
        json_int_t count = json_integer_value(json_object_get(thread, "count"));

        if (json_is_true(json_object_get(thread, "main")))
            g_string_append(text, "backtrace of the main thread:\n");
        else if (count > 1)
            g_string_append_printf(text, "backtrace of %lld other threads:\n", count);
        else
            g_string_append(text, index ? "backtrace of another thread:\n" : "backtrace:\n");
        append_frames(text, json_object_get(thread, "frames"));
    }
    return g_string_free(text, false);
}
