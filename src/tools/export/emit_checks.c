/* The statements that check an exported program's outputs. */
#include "tools/derive/result_places.h"
#include "tools/export/c_program.h"

/* A longer list of a struct's used bytes goes into a file. */
enum { MAX_INLINE_MASK = 64 };

void clr_c_program_note_read(struct clr_c_program *out, const struct clr_transfer *read)
{
    g_hash_table_insert(out->reads, read->output, GUINT_TO_POINTER(g_hash_table_size(out->reads)));
    if (!clr_variable_of(out, clr_memory_owner(read->from.memory)))
        g_hash_table_add(out->untouched, read->output);
}

static void append_padding(struct clr_c_program *out, GString *text,
                           const struct clr_comparator *comparator, size_t number)
{
    size_t period = comparator->layout.element_size;
    g_autofree unsigned char *is_used = memset(g_malloc(period), 1, period);
    g_autofree char *file = g_strdup_printf("data/used_bytes_read%zu.bin", number);

    clr_comparator_clear_padding(comparator, is_used, period);
    g_string_append_printf(text, ", .period = %zu, .is_used = ", period);
    if (period > MAX_INLINE_MASK) {
        g_string_append_printf(text, "load(\"%s\")", clr_emit_file(out, file, is_used, period));
        return;
    }
    g_string_append_c(text, '"');
    for (size_t i = 0; i < period; i++)
        g_string_append(text, is_used[i] ? "\\1" : "\\0");
    g_string_append_c(text, '"');
}

static void append_bound(GString *text, const char *name, double bound)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (bound > 0)
        g_string_append_printf(text, ", .%s = %s", name,
                               g_ascii_dtostr(number, sizeof number, bound));
}

/* The comparator's rules, as the helper takes them. */
static char *rules_for(struct clr_c_program *out, const struct clr_output *output)
{
    struct clr_comparator comparator = clr_comparator_for(&out->tolerances, out->probes, output);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "(struct rules){.kind = '%c', .size = %zu", comparator.scalar->family,
                    comparator.scalar->size);
    if (output->normalized)
        g_string_append(text, ", .is_normalized = 1");
    if (comparator.bounds.given)
        g_string_append(text, ", .has_bounds = 1");
    append_bound(text, "ulp", comparator.bounds.ulp);
    append_bound(text, "rtol", comparator.bounds.relative);
    append_bound(text, "atol", comparator.bounds.absolute);
    if (comparator.layout.size)
        append_padding(out, text, &comparator, output->number);
    return g_string_free(g_string_append_c(text, '}'), false);
}

/* NULL if the trace has only a digest, and the replay did not match it. */
static void *expected_bytes(struct clr_c_program *out, const struct clr_transfer *result)
{
    size_t number = GPOINTER_TO_UINT(g_hash_table_lookup(out->reads, result->output));
    g_autofree void *recorded = clr_reader_load(out->reader, &result->data, &out->failure);
    g_autofree unsigned char *replayed = NULL;
    struct clr_comparator comparator;
    size_t size = result->output->size;

    if (!recorded || !result->is_digest)
        return g_steal_pointer(&recorded);
    replayed = clr_device_results_bytes(out->replay, number, size);
    if (!replayed || !clr_is_recorded(replayed, size, recorded, true))
        return NULL;
    comparator = clr_comparator_for(&out->tolerances, out->probes, result->output);
    clr_comparator_clear_padding(&comparator, replayed, size);
    return g_steal_pointer(&replayed);
}

static void emit_expectation(struct clr_c_program *out, const struct clr_output *output,
                             const void *bytes)
{
    const char *name = clr_variable_of(out, output);
    g_autofree char *file = g_strdup_printf("data/expected_read%zu.bin", output->number);
    const char *path = clr_emit_file(out, file, bytes, output->size);
    g_autofree char *rules = rules_for(out, output);

    if (clr_reader_header(out->reader)->zeroed) {
        clr_emit(out, "expect(\"read%zu\", %s, \"%s\", %s);", output->number, name, path, rules);
    } else if (!out->has_filled) {
        clr_emit(out, "if (!filler)");
        clr_emit(out, "    expect(\"read%zu\", %s, \"%s\", %s);", output->number, name, path,
                 rules);
    } else {
        g_string_append_printf(out->variables, "static struct suspect %s_suspect;\n", name);
        clr_emit(out, "expect_if_written(\"read%zu\", &%s_suspect, %s, \"%s\", %s);",
                 output->number, name, name, path, rules);
    }
}

static void report_unchecked(struct clr_c_program *out, const struct clr_output *output,
                             const char *reason)
{
    g_string_append_printf(out->unchecked, "- read%zu is not checked: %s.\n", output->number,
                           reason);
}

void clr_emit_check(struct clr_c_program *out, const struct clr_transfer *result)
{
    static const char only_digest[] = "the trace has only a digest of it, which no replay matched";
    const struct clr_output *output = result->output;
    g_autofree void *bytes = NULL;

    clr_emit(out, "CHECK(clWaitForEvents(1, &%s_done));", clr_variable_of(out, output));
    if (out->failure.code)
        return;
    if (!result->data.size) {
        report_unchecked(out, output, "the recorded program never saw its bytes");
    } else if (!clr_reader_header(out->reader)->zeroed &&
               g_hash_table_contains(out->untouched, output)) {
        report_unchecked(out, output, "it reads new memory that no command has had");
    } else if ((bytes = expected_bytes(out, result))) {
        emit_expectation(out, output, bytes);
    } else {
        report_unchecked(out, output, only_digest);
        clr_emit(out, "cannot_check(\"read%zu\", \"%s\");", output->number, only_digest);
    }
}
