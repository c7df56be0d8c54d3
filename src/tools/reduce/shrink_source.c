/* A try costs two real compilers about a second each, so C-Vise first bisects lists of cuts, which
 * all compile, and the code that a cut leaves dead goes in the same try. Its passes on the text
 * itself, most of whose variants do not compile, get what is left. */
#include "tools/reduce/shrink_source.h"

#include "clc/shrink/cuts.h"
#include "clc/shrink/dead_code.h"
#include "clc/shrink/roles.h"
#include "tools/reduce/cvise/cvise.h"
#include "tools/reduce/cvise/helpers.h"

struct search {
    const struct clr_source_test *test;
    struct clr_program *program;
    GHashTable *kernels;  /* These are the names of those that are launched. */
    GHashTable *rejected; /* These are the digests of texts, which are all formatted. */
    char *text;           /* This is the best so far. */
    struct clr_syntax *syntax;
    bool drops_dead_code; /* The best text has none, so the failure does not need it. */
    struct clr_error err; /* Once it has a code, the search is over. */
};

static bool is_over(const struct search *search)
{
    return search->err.code || clr_reducer_is_over(search->test->reducer);
}

static bool have_one_head(const struct clr_syntax *one, const struct clr_syntax *other,
                          const char *kernel)
{
    const struct clr_statement *heads[] = {clr_find_function(one, kernel),
                                           clr_find_function(other, kernel)};
    size_t length = heads[0] ? heads[0][1].first - heads[0]->first : 0;

    if (length && (!heads[1] || heads[1][1].first - heads[1]->first != length))
        return false;
    for (size_t i = 0; i < length; i++)
        if (strcmp(one->words[heads[0]->first + i], other->words[heads[1]->first + i]) != 0)
            return false;
    return true;
}

/* A launch gives its arguments as bytes, which another head would take for something else. */
static bool keeps_heads(const struct search *search, const struct clr_syntax *variant)
{
    g_autoptr(GList) names = g_hash_table_get_keys(search->kernels);
    bool keeps = true;

    for (const GList *link = names; link && keeps; link = link->next)
        keeps = have_one_head(search->syntax, variant, link->data);
    return keeps;
}

/* It takes the variant if that holds. */
static bool try_exactly(struct search *search, struct clr_syntax **variant)
{
    g_autofree char *text = clr_syntax_format(*variant);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

    if (g_strcmp0(text, search->text) == 0)
        return true;
    if (g_hash_table_contains(search->rejected, digest) ||
        !clr_try_source(search->test, search->program, text)) {
        g_hash_table_add(search->rejected, g_steal_pointer(&digest));
        return false;
    }
    g_free(search->text);
    clr_syntax_free(search->syntax);
    search->text = g_steal_pointer(&text);
    search->syntax = g_steal_pointer(variant);
    return true;
}

static bool is_unchanged(const struct search *search, const struct clr_syntax *variant)
{
    g_autofree char *text = clr_syntax_format(variant);

    return strcmp(text, search->text) == 0;
}

/* It frees the variant, which may be NULL. One that only differs in dead code holds at once. */
static bool try_variant(struct search *search, struct clr_syntax *variant)
{
    g_autoptr(clr_syntax) given = variant;
    g_autoptr(clr_syntax) live =
        given && search->drops_dead_code ? clr_without_dead_code(given) : g_steal_pointer(&given);

    if (!live || live->end >= search->syntax->end)
        return live && is_unchanged(search, live);
    return keeps_heads(search, live) && try_exactly(search, &live);
}

static void drop_dead_code(struct search *search)
{
    g_autoptr(clr_syntax) live = clr_without_dead_code(search->syntax);

    search->drops_dead_code = live && keeps_heads(search, live) && try_exactly(search, &live);
}

/* Macros hide statements, but a text that they would make longer keeps them for now. */
static void expand_macros(struct search *search)
{
    const char *source =
        search->text ? search->text : g_bytes_get_data(search->program->code, NULL);
    g_autoptr(clr_syntax) expanded = clr_expand_macros(&search->test->reducer->workspace, source,
                                                       search->program->options, &search->err);
    g_autoptr(clr_syntax) live = expanded ? clr_without_dead_code(expanded) : NULL;
    g_autofree char *before = search->syntax ? clr_syntax_format(search->syntax) : NULL;
    g_autofree char *after = live ? clr_syntax_format(live) : NULL;

    if (after && (!before || strlen(after) < strlen(before)) && !try_exactly(search, &live))
        try_exactly(search, &expanded);
}

static enum clr_cvise_answer answer(const struct search *search, bool holds)
{
    if (is_over(search))
        return CLR_NO_MORE_VARIANTS;
    return holds ? CLR_VARIANT_HOLDS : CLR_VARIANT_FAILS;
}

static void run_cvise(struct search *search, struct clr_cvise_job job)
{
    struct clr_reducer *reducer = search->test->reducer;

    job.program = reducer->cvise;
    if (!is_over(search))
        clr_cvise_run(&reducer->workspace, &job, &search->err);
}

struct bisection {
    struct search *search;
    const struct clr_syntax *syntax;
    const GArray *cuts;
};

/* The variant has the numbers of the cuts that are not taken. */
static enum clr_cvise_answer test_cuts(void *context, const char *variant)
{
    const struct bisection *bisection = context;
    guint count = bisection->cuts->len;
    g_autofree bool *is_taken = g_new(bool, count);
    g_auto(GStrv) lines = g_strsplit(variant, "\n", 0);

    for (guint i = 0; i < count; i++)
        is_taken[i] = true;
    for (char **line = lines; *line; line++) {
        guint64 number;

        if (g_ascii_string_to_unsigned(*line, 10, 0, count - 1, &number, NULL))
            is_taken[number] = false;
    }
    return answer(bisection->search,
                  try_variant(bisection->search,
                              clr_apply_cuts(bisection->syntax, bisection->cuts, is_taken)));
}

/* The list starts with the last cut, since later code is what keeps earlier code alive. */
static void bisect_cuts(struct search *search, enum clr_cut_kind kind)
{
    g_autoptr(clr_syntax) syntax = clr_syntax_read(search->text);
    g_autoptr(GArray) cuts = syntax ? clr_list_cuts(syntax, kind) : NULL;
    g_autoptr(GString) list = g_string_new(NULL);
    struct bisection bisection = {.search = search, .syntax = syntax, .cuts = cuts};

    for (guint i = cuts ? cuts->len : 0; i > 0; i--)
        g_string_append_printf(list, "%u\n", i - 1);
    if (list->len)
        run_cvise(search, (struct clr_cvise_job){.passes = CLR_CVISE_LINES,
                                                 .text = list->str,
                                                 .test = test_cuts,
                                                 .context = &bisection});
}

static enum clr_cvise_answer test_text(void *search, const char *variant)
{
    return answer(search, try_variant(search, clr_syntax_read(variant)));
}

static void reduce_text(struct search *search)
{
    g_autofree char *text = g_strdup(search->text);

    if (g_utf8_validate(text, -1, NULL))
        run_cvise(search, (struct clr_cvise_job){.passes = CLR_CVISE_TEXT,
                                                 .text = text,
                                                 .test = test_text,
                                                 .context = search});
}

/* These are the ones that make OpenCL C shorter, and keep its names. */
static void transform(struct search *search)
{
    static const char *const names[] = {
        "replace-callexpr", "simple-inliner",   "callexpr-to-value",   "param-to-local",
        "return-void",      "copy-propagation", "remove-unused-field", "replace-simple-typedef"};
    struct clr_reducer *reducer = search->test->reducer;

    for (size_t i = 0; i < CLR_COUNT(names); i++) {
        struct clr_transformation step = {.cvise = reducer->cvise, .name = names[i], .place = 1};
        struct clr_syntax *variant;

        while (!is_over(search) &&
               (variant = clr_transform(&reducer->workspace, search->text, step, &search->err))) {
            size_t words = search->syntax->end;

            try_variant(search, variant);
            step.place += search->syntax->end == words;
        }
    }
}

/* Returns whether the text has changed. Where dead code matters, no statement is spared. */
static bool cut_round(struct search *search)
{
    static const enum clr_cut_kind kinds[] = {
        CLR_CUT_KERNEL_STATEMENTS, CLR_CUT_CALLS,         CLR_CUT_HELPER_STATEMENTS, CLR_CUT_FRAMES,
        CLR_CUT_LATER_TERMS,       CLR_CUT_EARLIER_TERMS, CLR_CUT_INITIALISERS};
    g_autofree char *before = g_strdup(search->text);

    for (size_t i = 0; i < CLR_COUNT(kinds) && !is_over(search); i++) {
        drop_dead_code(search);
        bisect_cuts(search, i || search->drops_dead_code ? kinds[i] : CLR_CUT_ANY_STATEMENTS);
    }
    return strcmp(before, search->text) != 0;
}

static bool polish_round(struct search *search)
{
    g_autofree char *before = g_strdup(search->text);

    expand_macros(search);
    transform(search);
    reduce_text(search);
    /* Some failures go with dead code that a cut leaves behind. */
    search->drops_dead_code = false;
    bisect_cuts(search, CLR_CUT_ANY_STATEMENTS);
    return strcmp(before, search->text) != 0;
}

/* Sets the first text, which is as small as one try can make it. */
static void begin(struct search *search)
{
    const char *source = g_bytes_get_data(search->program->code, NULL);
    g_autoptr(clr_syntax) whole = clr_syntax_read(source);

    search->syntax = clr_syntax_read(source);
    expand_macros(search);
    if (search->syntax && !search->text)
        drop_dead_code(search);
    if (whole && !search->text)
        try_exactly(search, &whole);
    if (search->text || is_over(search))
        return;
    clr_error_set(&search->err, CLR_FAILED, "program %zu %s", search->program->number,
                  whole ? "does not fail in the same way once it is formatted"
                        : "is too long or too deeply nested, or its brackets do not pair up");
}

int clr_shrink_source(const struct clr_source_test *test, struct clr_program *program,
                      struct clr_error *err)
{
    g_autoptr(GHashTable) kernels = clr_editable_kernels(&test->reducer->editable);
    g_autoptr(GHashTable) rejected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct search search = {
        .test = test, .program = program, .kernels = kernels, .rejected = rejected};

    begin(&search);
    while (!is_over(&search) && (cut_round(&search) || polish_round(&search)))
        continue;
    g_free(search.text);
    clr_syntax_free(search.syntax);
    *err = search.err;
    return err->code ? -1 : 0;
}
