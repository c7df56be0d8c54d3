/* The readers of a sweep's command line: each line is a variable, a word of the program, an option
 * of sbatch and a list of reads at once. */
#include "fuzz.h"

#include "graph/passes/vouched_reads.h"
#include "patch/variables.h"
#include "tools/sweep/placeholders.h"
#include "tools/sweep/sbatch_options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of(data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    struct clr_texts words = clr_texts_of(lines);
    g_autoptr(GHashTable) variables = clr_variables_of(words);
    g_autoptr(GHashTable) names =
        clr_names_in_command(&(struct clr_sweep_options){.program = words.items});
    struct clr_sbatch_options options = clr_sbatch_options_of(words);
    struct clr_spans reads = {0};
    struct clr_error err;
    g_auto(GStrv) filled = clr_fill_placeholders(words, variables, &err);

    if (!g_hash_table_size(variables))
        g_assert_true(g_strv_equal((void *)filled, (void *)lines));
    g_assert_cmpuint(g_hash_table_size(names), <=, size);
    clr_check_variables(words, &err);
    g_assert_cmpuint(options.common->len, <=, words.count);
    clr_sbatch_options_clear(&options);
    for (size_t i = 0; i < words.count; i++)
        clr_parse_vouched_reads(lines[i], i % 2 ? SIZE_MAX : i, &reads, &err);
    clr_spans_clear(&reads);
    return 0;
}
