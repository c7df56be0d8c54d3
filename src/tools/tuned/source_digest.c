#include "tools/tuned/source_digest.h"

#include "clc/text/includes.h"

#include <xxhash.h>

static uint64_t digest_of_options(const char *options, uint64_t digest)
{
    g_auto(GStrv) words = NULL;

    /* A shell would take all after a # for a comment. */
    if (strchr(options, '#') || !g_shell_parse_argv(options, NULL, &words, NULL))
        words = g_strsplit_set(options, " \t\n", 0);
    for (char **word = words; *word; word++) {
        if (strcmp(*word, "-I") == 0 && word[1])
            word++;
        else if (**word && !g_str_has_prefix(*word, "-I") && strcmp(*word, CLR_ARGUMENT_INFO) != 0)
            digest = XXH3_64bits_withSeed(*word, strlen(*word), digest);
    }
    return digest;
}

/* A table has no order, so these digests are added up. Each value starts with the file. */
static void add_file(void *key, void *file, void *sum)
{
    const char *text = ((const struct clr_included *)file)->text;

    (void)key;
    *(uint64_t *)sum += XXH3_64bits(text, strlen(text));
}

static void add_constant(void *id, void *bytes, void *sum)
{
    *(uint64_t *)sum += XXH3_64bits_withSeed(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                             GPOINTER_TO_SIZE(id));
}

/* This leaves out the inputs. */
static uint64_t digest_of(const struct clr_program *program, uint64_t digest)
{
    uint64_t sum = 0;

    if (program->files)
        g_hash_table_foreach(program->files, add_file, &sum);
    if (program->constants)
        g_hash_table_foreach(program->constants, add_constant, &sum);
    digest = XXH3_64bits_withSeed(g_bytes_get_data(program->given, NULL),
                                  g_bytes_get_size(program->given), digest + sum);
    return digest_of_options(program->options, digest);
}

char *clr_source_digest(struct clr_program *program)
{
    g_autoptr(GPtrArray) programs = clr_program_and_inputs(program);
    uint64_t digest = 0;

    for (guint i = 0; i < programs->len; i++)
        digest = digest_of(programs->pdata[i], digest);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", digest);
}

GPtrArray *clr_program_and_inputs(struct clr_program *program)
{
    GPtrArray *list = g_ptr_array_new();

    if (program)
        g_ptr_array_add(list, program);
    for (guint i = 0; i < list->len; i++) {
        const struct clr_program *listed = list->pdata[i];

        for (guint j = 0; listed->form == CLR_FORM_LINKED && j < listed->inputs->len; j++)
            if (!g_ptr_array_find(list, listed->inputs->pdata[j], NULL))
                g_ptr_array_add(list, listed->inputs->pdata[j]);
    }
    return list;
}
