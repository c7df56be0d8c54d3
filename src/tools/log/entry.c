#include "tools/log/entry.h"

#include "graph/calls/names.h"

#include <CL/cl_ext.h>

enum { MAX_KEPT_BYTES = 16 << 20, MICROSECONDS = 1000000 };

struct clr_line_writer {
    const struct clr_sites *sites;
    bool is_json, whole_stacks;
    GString *line;
    GHashTable *site_texts; /* It has the end of a line for each site. */
    size_t kept_bytes;
};

struct clr_log_entry *clr_log_entry_new(bool is_json)
{
    struct clr_log_entry *entry = g_new(struct clr_log_entry, 1);

    *entry = (struct clr_log_entry){.link.data = entry,
                                    .name = g_string_new(NULL),
                                    .kernel = g_string_new(NULL),
                                    .made = g_string_new(NULL),
                                    .arguments = {g_string_new(NULL), is_json},
                                    .results = {g_string_new(NULL), is_json},
                                    .kernel_arguments = {g_string_new(NULL), is_json}};
    return entry;
}

void clr_log_entry_free(void *entry)
{
    struct clr_log_entry *owned = entry;

    g_string_free(owned->name, true);
    g_string_free(owned->kernel, true);
    g_string_free(owned->made, true);
    g_string_free(owned->arguments.text, true);
    g_string_free(owned->results.text, true);
    g_string_free(owned->kernel_arguments.text, true);
    g_free(owned);
}

void clr_log_entry_reset(struct clr_log_entry *entry)
{
    GString *texts[] = {entry->name,           entry->kernel,       entry->made,
                        entry->arguments.text, entry->results.text, entry->kernel_arguments.text};

    for (size_t i = 0; i < CLR_COUNT(texts); i++)
        g_string_truncate(texts[i], 0);
    entry->function = NULL;
    entry->query = entry->asked = 0;
    entry->launch = -1;
    entry->is_launch = entry->is_shown = false;
}

void clr_log_entry_keep_call(struct clr_log_entry *entry)
{
    struct clr_fields *lists[] = {&entry->arguments, &entry->results, &entry->kernel_arguments};

    for (size_t i = 0; i < CLR_COUNT(lists); i++) {
        g_string_free(lists[i]->text, true);
        lists[i]->text = g_string_new(NULL);
    }
    entry->launch = -1;
    entry->is_launch = false;
    entry->is_shown = true;
}

size_t clr_log_entry_size(const struct clr_log_entry *entry)
{
    return sizeof *entry + entry->arguments.text->allocated_len +
           entry->results.text->allocated_len + entry->kernel_arguments.text->allocated_len;
}

struct clr_line_writer *clr_line_writer_new(const struct clr_sites *sites, bool is_json,
                                            bool whole_stacks)
{
    struct clr_line_writer writer = {.sites = sites,
                                     .is_json = is_json,
                                     .whole_stacks = whole_stacks,
                                     .line = g_string_new(NULL),
                                     .site_texts = g_hash_table_new_full(NULL, NULL, NULL, g_free)};

    return g_memdup2(&writer, sizeof writer);
}

void clr_line_writer_free(struct clr_line_writer *writer)
{
    g_string_free(writer->line, true);
    g_hash_table_unref(writer->site_texts);
    g_free(writer);
}

static void put_json_text(GString *text, const char *key, const char *value)
{
    g_string_append_printf(text, "\"%s\": ", key);
    if (*value)
        clr_put_quoted(text, value, strlen(value));
    else
        clr_put(text, "null");
    clr_put(text, ", ");
}

static void put_json_frame(GString *text, const struct clr_site_frame *frame)
{
    clr_put(text, "{");
    put_json_text(text, "function", frame->function);
    put_json_text(text, "file", frame->file);
    put_json_text(text, "module", frame->module);
    g_string_append_printf(text, "\"line\": %zu, \"offset\": %zu, \"own\": %s}",
                           MIN(frame->line, INT64_MAX), MIN(frame->offset, INT64_MAX),
                           frame->is_own ? "true" : "false");
}

static void put_stack(GString *text, const struct clr_line_writer *writer, uint64_t site)
{
    const struct clr_site_frame *stack[CLR_MAX_STACK];
    size_t count = clr_sites_stack(writer->sites, site, writer->whole_stacks, stack);

    for (size_t i = 0; i < count; i++) {
        if (writer->is_json && stack[i]) {
            clr_put(text, i ? ", " : "");
            put_json_frame(text, stack[i]);
        } else if (!writer->is_json) {
            clr_put(text, writer->whole_stacks ? "\n        at " : i ? " < " : " at ");
            clr_append_site_frame(text, stack[i]);
        }
    }
}

static const char *site_text(struct clr_line_writer *writer, uint64_t site)
{
    char *known = site ? g_hash_table_lookup(writer->site_texts, GSIZE_TO_POINTER(site)) : "";
    GString *text;

    if (known)
        return known;
    if (writer->kept_bytes > MAX_KEPT_BYTES) {
        g_hash_table_remove_all(writer->site_texts);
        writer->kept_bytes = 0;
    }
    text = g_string_new(NULL);
    put_stack(text, writer, site);
    writer->kept_bytes += text->allocated_len;
    known = g_string_free(text, false);
    g_hash_table_insert(writer->site_texts, GSIZE_TO_POINTER(site), known);
    return known;
}

static void put_status(GString *line, int32_t status)
{
    const char *name = status ? clr_status_name(status) : "CL_SUCCESS";

    if (status == CL_PLATFORM_NOT_FOUND_KHR)
        name = "CL_PLATFORM_NOT_FOUND_KHR";
    else if (status == CL_INVALID_COMMAND_BUFFER_KHR)
        name = "CL_INVALID_COMMAND_BUFFER_KHR";
    if (name)
        clr_put(line, name);
    else
        g_string_append_printf(line, "%d", status);
}

static void put_seconds(GString *line, int64_t microseconds, size_t width)
{
    clr_put_padded(line, (uint64_t)microseconds / MICROSECONDS, width, ' ');
    clr_put(line, ".");
    clr_put_padded(line, (uint64_t)microseconds % MICROSECONDS, 6, '0');
}

static void put_between(GString *line, const char *before, const GString *text, const char *after)
{
    clr_put(line, before);
    clr_put_bytes(line, text->str, text->len);
    clr_put(line, after);
}

static bool has_status(const struct clr_log_entry *entry)
{
    return entry->state == CLR_CALL_RETURNED || entry->state == CLR_CALL_RESUMED;
}

static void put_outcome(GString *line, const struct clr_log_entry *entry)
{
    if (entry->state == CLR_CALL_IS_OPEN)
        clr_put(line, " returns later");
    else if (entry->state == CLR_CALL_NEVER_RETURNED)
        clr_put(line, " never returned");
    if (has_status(entry)) {
        put_between(line, " = ", entry->made, entry->made->len && entry->status ? ", " : "");
        if (!entry->made->len || entry->status)
            put_status(line, entry->status);
    }
    if (entry->results.text->len)
        put_between(line, " -> ", entry->results.text, "");
}

static void put_text(GString *line, const struct clr_log_entry *entry)
{
    const struct clr_caller *caller = &entry->caller;

    clr_put_padded(line, entry->record, 6, ' ');
    if (caller->time >= 0) {
        put_seconds(line, caller->time, 4);
        clr_put(line, caller->is_exact ? " " : "+");
    }
    if (caller->thread) {
        clr_put(line, " T");
        clr_put_number(line, caller->thread);
    }
    put_between(line, " ", entry->name, "");
    if (entry->state == CLR_CALL_RESUMED)
        clr_put(line, " returns");
    else
        put_between(line, "(", entry->arguments.text, ")");
    put_outcome(line, entry);
    if (entry->launch >= 0) {
        clr_put(line, " [launch ");
        clr_put_number(line, (uint64_t)entry->launch);
    }
    if (entry->is_launch) {
        put_between(line, entry->launch >= 0 ? ": " : " [", entry->kernel, "");
        put_between(line, "(", entry->kernel_arguments.text, ")]");
    }
    if (caller->duration >= 0) {
        clr_put(line, " in ");
        clr_put_number(line, (uint64_t)caller->duration);
        clr_put(line, " us");
    }
}

static void put_json_number(GString *line, const char *key, int64_t number, bool is_time)
{
    clr_put(line, key);
    if (number < 0)
        clr_put(line, "null");
    else if (is_time)
        put_seconds(line, number, 0);
    else
        clr_put_number(line, (uint64_t)number);
}

static void put_json_name(GString *line, const char *key, const GString *name)
{
    clr_put(line, key);
    if (name->len)
        put_between(line, "\"", name, "\"");
    else
        clr_put(line, "null");
}

static void put_json(GString *line, const struct clr_log_entry *entry)
{
    static const char *const states[] = {[CLR_CALL_RETURNED] = "returned",
                                         [CLR_CALL_IS_OPEN] = "returns later",
                                         [CLR_CALL_RESUMED] = "returns",
                                         [CLR_CALL_NEVER_RETURNED] = "never returned",
                                         [CLR_NO_CALL] = "no call"};
    const struct clr_caller *caller = &entry->caller;

    put_json_number(line, "{\"record\": ", (int64_t)entry->record, false);
    put_between(line, ", \"function\": \"", entry->name, "\"");
    put_json_number(line, ", \"thread\": ", caller->thread ? (int64_t)caller->thread : -1, false);
    put_json_number(line, ", \"time\": ", caller->time, true);
    clr_put(line, caller->is_exact ? ", \"exact\": true" : ", \"exact\": false");
    put_json_number(line, ", \"duration\": ", caller->duration, true);
    put_between(line, ", \"arguments\": {", entry->arguments.text, "}, \"state\": \"");
    clr_put(line, states[entry->state]);
    clr_put(line, has_status(entry) ? "\", \"status\": \"" : "\", \"status\": null");
    if (has_status(entry)) {
        put_status(line, entry->status);
        clr_put(line, "\"");
    }
    put_json_name(line, ", \"made\": ", entry->made);
    put_between(line, ", \"results\": {", entry->results.text, "}");
    put_json_name(line, ", \"kernel\": ", entry->kernel);
    put_json_number(line, ", \"launch\": ", entry->launch, false);
    put_between(line, ", \"kernel_arguments\": {", entry->kernel_arguments.text, "}, \"stack\": [");
}

const char *clr_line_of(struct clr_line_writer *writer, const struct clr_log_entry *entry)
{
    GString *line = g_string_truncate(writer->line, 0);

    (writer->is_json ? put_json : put_text)(line, entry);
    clr_put(line, site_text(writer, entry->caller.site));
    if (writer->is_json)
        clr_put(line, "]}");
    return line->str;
}
