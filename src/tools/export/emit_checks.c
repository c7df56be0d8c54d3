/* The statements that check an exported program's outputs. */
#include "tools/export/c_program.h"

/* A longer list of a struct's used bytes goes into a file. */
enum { MAX_INLINE_MASK = 64 };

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

    if (bound != 0)
        g_string_append_printf(text, ", .%s = %s", name,
                               g_ascii_dtostr(number, sizeof number, bound));
}

static void append_line(GString *text, const struct clr_comparator *comparator,
                        const struct clr_rule *rule)
{
    g_string_append_printf(text, "{.has_bounds = %d", rule->has_bounds);
    if (rule->lanes)
        g_string_append_printf(text, ", .lanes = \"%s\", .stride = %zu", rule->lanes, rule->stride);
    append_bound(text, "ulp", rule->ulp);
    if (comparator->is_real || rule->type == comparator->scalar)
        append_bound(text, "rtol", rule->relative);
    append_bound(text, "atol", rule->absolute);
    append_bound(text, "distance", rule->distance);
    append_bound(text, "norm", rule->norm);
    append_bound(text, "max_norm", rule->max_norm);
    append_bound(text, "ignores", rule->ignores);
    append_bound(text, "has_range", rule->has_range);
    append_bound(text, "low", rule->low);
    append_bound(text, "high", rule->high);
    g_string_append_c(text, '}');
}

static void append_lines(GString *text, const struct clr_comparator *comparator)
{
    const struct clr_bounds *bounds = &comparator->bounds;

    g_string_append_printf(text, ", .line_count = %zu, .lines = (const struct line[]){",
                           bounds->rule_count);
    for (size_t i = 0; i < bounds->rule_count; i++)
        append_line(g_string_append(text, i ? ", " : ""), comparator, bounds->rules[i]);
    g_string_append_c(text, '}');
    append_bound(text, "is_retyped", comparator->is_retyped);
    append_bound(text, "first", (double)comparator->first);
    append_bound(text, "group", (double)comparator->group);
    append_bound(text, "block", (double)comparator->block);
}

/* The comparator's rules, as the helper takes them. */
static char *rules_for(struct clr_c_program *out, const struct clr_output *output)
{
    struct clr_comparator comparator = clr_comparator_for(out->tolerances, out->probes, output);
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
    if (comparator.bounds.rule_count)
        append_lines(text, &comparator);
    if (comparator.layout.size)
        append_padding(out, text, &comparator, output->number);
    return g_string_free(g_string_append_c(text, '}'), false);
}

/* Returns NULL if the trace has only a digest, and no replay matched it. */
static void *expected_bytes(struct clr_c_program *out, const struct clr_transfer *result,
                            GBytes *seen)
{
    size_t size = result->output->size;
    struct clr_comparator comparator;
    void *bytes;

    if (seen && g_bytes_get_size(seen) == size)
        bytes = g_memdup2(g_bytes_get_data(seen, NULL), size);
    else if (result->is_digest)
        bytes = clr_bytes_behind_digest(out->expected, result->output);
    else
        return clr_reader_load(out->reader, &result->data, &out->failure);
    comparator = clr_comparator_for(out->tolerances, out->probes, result->output);
    if (bytes)
        clr_comparator_clear_padding(&comparator, bytes, size);
    return bytes;
}

static void emit_expectation(struct clr_c_program *out, const struct clr_output *output,
                             const char *name, const void *bytes)
{
    g_autofree char *file = g_strdup_printf("data/expected_read%zu.bin", output->number);
    const char *path = clr_emit_file(out, file, bytes, output->size);
    g_autofree char *rules = rules_for(out, output);

    if (out->expected->is_zeroed) {
        clr_emit(out, "expect(\"read%zu\", %s, \"%s\", %s);", output->number, name, path, rules);
    } else if (!out->has_filled) {
        clr_emit(out, "if (!filler)");
        clr_emit(out, "    expect(\"read%zu\", %s, \"%s\", %s);", output->number, name, path,
                 rules);
    } else {
        g_string_append_printf(out->variables, "static struct suspect read%zu_suspect;\n",
                               output->number);
        clr_emit(out, "expect_if_written(\"read%zu\", &read%zu_suspect, %s, \"%s\", %s);",
                 output->number, output->number, name, path, rules);
    }
}

static void report_unchecked(struct clr_c_program *out, const struct clr_output *output,
                             const char *reason)
{
    g_string_append_printf(out->unchecked, "- read%zu is not checked: %s.\n", output->number,
                           reason);
}

void clr_emit_doubt(struct clr_c_program *out, const char *name)
{
    static const char reason[] = "a replay on the recorded driver contradicts the recording, and "
                                 "either may be wrong; export with --baseline to settle that";

    g_string_append_printf(out->unchecked, "- %s is not checked: %s.\n", name, reason);
    clr_emit(out, "cannot_check(\"%s\", \"%s\");", name, reason);
    out->doubts++;
}

static bool is_in_doubt(struct clr_c_program *out, const struct clr_transfer *result, GBytes *seen)
{
    struct clr_comparator comparator;
    g_autofree void *recorded = NULL;

    if (clr_output_is_contradicted(out->expected, result->output))
        return true;
    if (!seen || out->expected->are_the_baselines || !out->expected->is_zeroed ||
        g_bytes_get_size(seen) != result->output->size ||
        !(recorded = expected_bytes(out, result, NULL)))
        return false;
    comparator = clr_comparator_for(out->tolerances, out->probes, result->output);
    return clr_compare_arrays(&comparator,
                              (struct clr_arrays){.actual = g_bytes_get_data(seen, NULL),
                                                  .expected = recorded,
                                                  .size = result->output->size},
                              NULL)
        .elements;
}

void clr_emit_check(struct clr_c_program *out, const struct clr_transfer *result, const char *got,
                    GBytes *seen)
{
    static const char only_digest[] = "the trace has only a digest of it, which no replay matched";
    const struct clr_output *output = result->output;
    g_autofree char *name = g_strdup_printf("read%zu", output->number);
    g_autofree void *bytes = NULL;

    if (out->failure.code)
        return;
    if (!result->data.size) {
        report_unchecked(out, output, "the recorded program never saw its bytes");
    } else if (!out->expected->is_zeroed &&
               g_hash_table_contains(out->untouched, GSIZE_TO_POINTER(output->number))) {
        report_unchecked(out, output, "it reads new memory that no command has had");
    } else if (is_in_doubt(out, result, seen)) {
        clr_emit_doubt(out, name);
    } else if ((bytes =
                    expected_bytes(out, result, out->expected->are_the_baselines ? seen : NULL))) {
        emit_expectation(out, output, got, bytes);
    } else {
        report_unchecked(out, output, only_digest);
        clr_emit(out, "cannot_check(\"%s\", \"%s\");", name, only_digest);
    }
}
