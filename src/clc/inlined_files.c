#include "clc/inlined_files.h"

#include "clc/text/directives.h"

/* One #if whose #endif is still to come. */
struct condition {
    bool is_skipped;   /* The current branch is never compiled. */
    bool rest_skipped; /* The later branches are never compiled. */
};

/* A file whose end is still to come. */
struct open_file {
    struct clr_inlined_file *file;
    guint depth;
    char *includer;
};

struct search {
    GPtrArray *files;
    GArray *conditions, *open;
    char *name; /* It is the current file's, in quotes. */
};

static struct open_file *innermost(const struct search *search)
{
    return search->open->len ? &g_array_index(search->open, struct open_file, search->open->len - 1)
                             : NULL;
}

static void close_file(struct search *search, const char *end)
{
    innermost(search)->file->end = end;
    g_free(search->name);
    search->name = innermost(search)->includer;
    g_array_set_size(search->open, search->open->len - 1);
}

static struct condition *current_condition(const struct search *search)
{
    return &g_array_index(search->conditions, struct condition, search->conditions->len - 1);
}

static void follow_marker(struct search *search, const struct clr_directive *directive)
{
    const char *name = directive->operand + strcspn(directive->operand, "\"");
    const struct open_file *open = innermost(search);
    struct clr_inlined_file *file;

    if (!g_str_has_prefix(directive->operand, "1 \"")) {
        if (open && open->depth == search->conditions->len && strcmp(open->includer, name) == 0)
            close_file(search, directive->begin);
        return;
    }
    file = g_new(struct clr_inlined_file, 1);
    *file = (struct clr_inlined_file){.begin = directive->begin,
                                      .is_skipped = current_condition(search)->is_skipped};
    g_ptr_array_add(search->files, file);
    g_array_append_vals(search->open,
                        &(struct open_file){.file = file,
                                            .depth = search->conditions->len,
                                            .includer = search->name},
                        1);
    search->name = g_strdup(name);
}

static void enter_branch(struct condition *condition, const struct clr_directive *directive)
{
    bool has_expression = g_str_has_suffix(directive->name, "if");

    condition->is_skipped =
        condition->rest_skipped || (has_expression && (strcmp(directive->operand, "0") == 0 ||
                                                       strcmp(directive->operand, "(0)") == 0));
    condition->rest_skipped |= has_expression && strcmp(directive->operand, "1") == 0;
}

static void follow_condition(struct search *search, const struct clr_directive *directive)
{
    enum clr_branching branching = clr_branching_of(directive->name);

    if (branching == CLR_OPENS_BRANCH) {
        struct condition inner = {.rest_skipped = current_condition(search)->is_skipped};

        enter_branch(&inner, directive);
        g_array_append_val(search->conditions, inner);
    } else if (branching != CLR_NO_BRANCHING && search->conditions->len > 1) {
        /* A file cannot go on past the branch that it started in. */
        while (innermost(search) && innermost(search)->depth == search->conditions->len)
            close_file(search, directive->begin);
        if (branching == CLR_CLOSES_BRANCH)
            g_array_set_size(search->conditions, search->conditions->len - 1);
        else
            enter_branch(current_condition(search), directive);
    }
}

GPtrArray *clr_inlined_files(const char *source)
{
    g_autoptr(GArray) conditions = g_array_new(false, true, sizeof(struct condition));
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(struct open_file));
    struct search search = {.files = g_ptr_array_new_with_free_func(g_free),
                            .conditions = g_array_set_size(conditions, 1),
                            .open = open,
                            .name = g_strdup("\"source\"")};
    struct clr_directive directive = {.end = source};

    while (clr_next_directive(&directive)) {
        if (clr_directive_is(&directive, "line"))
            follow_marker(&search, &directive);
        else
            follow_condition(&search, &directive);
    }
    while (innermost(&search))
        close_file(&search, directive.begin);
    g_free(search.name);
    return search.files;
}

static int compare_starts(const void *one, const void *other)
{
    const struct clr_inlined_file *a = *(struct clr_inlined_file *const *)one;
    const struct clr_inlined_file *b = *(struct clr_inlined_file *const *)other;

    return (a->begin > b->begin) - (a->begin < b->begin);
}

char *clr_source_without_files(const char *source, const GPtrArray *files, const char *replacement)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    GString *text = g_string_new(NULL);

    g_ptr_array_extend(sorted, (GPtrArray *)files, NULL, NULL);
    g_ptr_array_sort(sorted, compare_starts);
    for (guint i = 0; i < sorted->len; i++) {
        const struct clr_inlined_file *file = sorted->pdata[i];

        if (file->begin < source)
            continue;
        g_string_append_len(text, source, file->begin - source);
        g_string_append(text, replacement);
        source = file->end;
    }
    return g_string_free(g_string_append(text, source), false);
}

char *clr_source_without_skipped_files(const char *source)
{
    g_autoptr(GPtrArray) files = clr_inlined_files(source);
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();

    for (guint i = 0; i < files->len; i++)
        if (((const struct clr_inlined_file *)files->pdata[i])->is_skipped)
            g_ptr_array_add(skipped, files->pdata[i]);
    return clr_source_without_files(source, skipped, "");
}
