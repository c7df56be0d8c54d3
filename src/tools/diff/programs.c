#include "tools/diff/programs.h"

#include "base/texts.h"
#include "graph/source/program_parts.h"

#include <xxhash.h>

enum { MAX_SHOWN_CHARACTERS = 200, CHARACTERS_BEFORE_CHANGE = 40 };

struct pairs {
    struct clr_trace_differences *differences;
    GHashTable *compared;  /* It has the records of each pair, as a text. */
    GHashTable *paired[2]; /* These have the records of the programs that have a partner. */
    const struct clr_program *programs[2];
};

/* Each difference in a program is reported by itself. */
static struct clr_trace_difference *add(struct pairs *pairs, const char *what, const char *part)
{
    const struct clr_program *const *programs = pairs->programs;
    struct clr_trace_difference *difference = clr_count_difference(
        pairs->differences, CLR_OF_PROGRAMS,
        (struct clr_difference_key){what, .subject = pairs->differences->lists[0]->len});
    GString *title = g_string_new(NULL);

    for (size_t side = 0; side < 2; side++)
        if (programs[side])
            difference->places[side] = g_strdup_printf("program %zu", programs[side]->number);
    g_string_append(title, difference->places[programs[0] ? 0 : 1]);
    if (programs[0] && programs[1] && programs[0]->number != programs[1]->number)
        g_string_append_printf(title, " (%s)", difference->places[1]);
    if (part)
        g_string_append_printf(title, ", %s", part);
    difference->title = g_string_free(title, false);
    return difference;
}

static void add_values(struct pairs *pairs, const char *what, const char *one, const char *other)
{
    struct clr_trace_difference *difference;

    if (strcmp(one, other) == 0)
        return;
    difference = add(pairs, what, what);
    difference->values[0] = g_strdup(*one ? one : "none");
    difference->values[1] = g_strdup(*other ? other : "none");
}

static struct clr_sequence sequence_of(char **texts)
{
    size_t count = g_strv_length(texts);
    struct clr_item *items = g_new(struct clr_item, count + 1);

    for (size_t i = 0; i < count; i++)
        items[i].key = items[i].digest = XXH3_64bits(texts[i], strlen(texts[i]));
    return (struct clr_sequence){items, count};
}

/* A long line is shown from just before the place where it parts from its counterpart. */
static char *changed_line(char sign, size_t index, const char *line, const char *counterpart)
{
    size_t length = strlen(line);
    size_t start = 0;

    while (length > MAX_SHOWN_CHARACTERS && counterpart && line[start] &&
           line[start] == counterpart[start])
        start++;
    start -= MIN(start, CHARACTERS_BEFORE_CHANGE);
    return g_strdup_printf("%c%5zu  %s%.*s%s", sign, index + 1, start ? "..." : "",
                           MAX_SHOWN_CHARACTERS, line + start,
                           length - start > MAX_SHOWN_CHARACTERS ? "..." : "");
}

static void add_lines(struct clr_trace_difference *difference, const char *one, const char *other)
{
    g_auto(GStrv) old = g_strsplit(one, "\n", -1);
    g_auto(GStrv) new = g_strsplit(other, "\n", -1);
    struct clr_sequence before = sequence_of(old);
    struct clr_sequence after = sequence_of(new);
    g_autofree size_t *partners = clr_align(before, after);
    size_t kept = 0;

    partners[before.count] = after.count;
    for (size_t i = 0, j = 0, end = 0; end <= before.count; end++) {
        size_t next = partners[end];

        if (next == CLR_UNPAIRED)
            continue;
        for (size_t k = 0; i + k < end; k++)
            g_ptr_array_add(difference->lines,
                            changed_line('-', i + k, old[i + k], j + k < next ? new[j + k] : NULL));
        for (size_t k = 0; j + k < next; k++)
            g_ptr_array_add(difference->lines,
                            changed_line('+', j + k, new[j + k], i + k < end ? old[i + k] : NULL));
        kept += end < before.count;
        i = end + 1;
        j = next + 1;
    }
    difference->remark =
        g_strdup_printf("lines removed: %zu, added: %zu", before.count - kept, after.count - kept);
    g_free((void *)before.items);
    g_free((void *)after.items);
}

/* Files go by their base names, as a program may build in a new temporary folder each time. Those
 * with one name are joined. */
static GTree *included_texts(const struct clr_program *program)
{
    GTree *texts = g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, NULL, g_free, g_free);
    g_autoptr(GPtrArray) files = clr_included_files(program);

    for (guint i = 0; i < files->len; i++) {
        const struct clr_included *file = files->pdata[i];
        char *name = g_path_get_basename(file->path);
        const char *earlier = g_tree_lookup(texts, name);

        g_tree_insert(texts, name, g_strconcat(earlier ? earlier : "", file->text, NULL));
    }
    return texts;
}

static void compare_includes(struct pairs *pairs)
{
    g_autoptr(GTree) first = included_texts(pairs->programs[0]);
    g_autoptr(GTree) second = included_texts(pairs->programs[1]);
    GTree *const trees[] = {first, second};

    for (size_t side = 0; side < 2; side++) {
        for (GTreeNode *node = g_tree_node_first(trees[side]); node;
             node = g_tree_node_next(node)) {
            const char *text = g_tree_node_value(node);
            const char *other = g_tree_lookup(trees[!side], g_tree_node_key(node));
            g_autofree char *part = g_strconcat("file ", g_tree_node_key(node), NULL);

            if (!other)
                g_clear_pointer(&add(pairs, "include", part)->places[!side], g_free);
            else if (side == 0 && strcmp(text, other) != 0)
                add_lines(add(pairs, "include", part), text, other);
        }
    }
}

static void compare_code(struct pairs *pairs)
{
    const struct clr_program *one = pairs->programs[0];
    const struct clr_program *other = pairs->programs[1];
    struct clr_trace_difference *difference;

    if (one->form != other->form || g_bytes_equal(one->given, other->given))
        return;
    if (one->form == CLR_FORM_SOURCE || one->form == CLR_FORM_BUILT_IN) {
        add_lines(add(pairs, "source", "source"), g_bytes_get_data(one->given, NULL),
                  g_bytes_get_data(other->given, NULL));
        return;
    }
    difference = add(pairs, "binary", "binary");
    difference->remark = g_strdup("the bytes differ");
    for (size_t side = 0; side < 2; side++)
        difference->values[side] =
            g_strdup_printf("%zu bytes", g_bytes_get_size(pairs->programs[side]->given));
}

static int by_id(const void *one, const void *other)
{
    return (one > other) - (one < other);
}

static char *constants_text(const struct clr_program *program)
{
    g_autoptr(GList) ids =
        program->constants ? g_list_sort(g_hash_table_get_keys(program->constants), by_id) : NULL;
    GString *text = g_string_new(NULL);

    for (const GList *link = ids; link; link = link->next) {
        GBytes *value = g_hash_table_lookup(program->constants, link->data);

        g_string_append_printf(text, "%s%zu=", text->len ? " " : "", GPOINTER_TO_SIZE(link->data));
        clr_append_literal(text, (struct clr_type){0}, g_bytes_get_data(value, NULL),
                           g_bytes_get_size(value));
    }
    return g_string_free(text, false);
}

static void compare_pair(struct pairs *pairs, const struct clr_program *one,
                         const struct clr_program *other)
{
    g_autofree char *options = NULL;
    g_autofree char *other_options = NULL;
    g_autofree char *constants = NULL;
    g_autofree char *other_constants = NULL;
    guint inputs = one->inputs && other->inputs ? MIN(one->inputs->len, other->inputs->len) : 0;

    if (!g_hash_table_add(pairs->compared,
                          g_strdup_printf("%zu %zu %zu %zu", one->number, one->record,
                                          other->number, other->record)))
        return;
    g_hash_table_add(pairs->paired[0], GSIZE_TO_POINTER(one->record));
    g_hash_table_add(pairs->paired[1], GSIZE_TO_POINTER(other->record));
    pairs->programs[0] = one;
    pairs->programs[1] = other;
    options = clr_own_options(one);
    other_options = clr_own_options(other);
    constants = constants_text(one);
    other_constants = constants_text(other);
    add_values(pairs, "form", clr_form_name(one->form), clr_form_name(other->form));
    add_values(pairs, "options", options, other_options);
    add_values(pairs, "constants", constants, other_constants);
    compare_code(pairs);
    if (one->form == other->form)
        compare_includes(pairs);
    for (guint i = 0; i < inputs; i++)
        compare_pair(pairs, one->inputs->pdata[i], other->inputs->pdata[i]);
}

static GPtrArray *unpaired(const struct pairs *pairs, const struct clr_steps *sides, size_t side)
{
    const GPtrArray *all = sides[side].catalog.programs;
    GPtrArray *left = g_ptr_array_new();

    for (guint i = 0; i < all->len; i++)
        if (!g_hash_table_contains(pairs->paired[side],
                                   GSIZE_TO_POINTER(((struct clr_program *)all->pdata[i])->record)))
            g_ptr_array_add(left, all->pdata[i]);
    return left;
}

static struct clr_sequence sequence_of_programs(const GPtrArray *programs)
{
    struct clr_item *items = g_new(struct clr_item, programs->len + 1);

    for (guint i = 0; i < programs->len; i++) {
        const struct clr_program *program = programs->pdata[i];

        items[i] = (struct clr_item){.key = program->step,
                                     .digest = (uint64_t)g_bytes_hash(program->given) << 32 |
                                               g_str_hash(program->options)};
    }
    return (struct clr_sequence){items, programs->len};
}

static int by_contents(const void *one, const void *other)
{
    const struct clr_program *first = *(const struct clr_program *const *)one;
    const struct clr_program *second = *(const struct clr_program *const *)other;
    int order = g_bytes_compare(first->given, second->given);

    return order ? order : strcmp(first->options, second->options);
}

/* Threads build in any order. */
static void pair_equal_programs(struct pairs *pairs, const struct clr_steps *sides)
{
    g_autoptr(GPtrArray) ones = unpaired(pairs, sides, 0);
    g_autoptr(GPtrArray) others = unpaired(pairs, sides, 1);

    g_ptr_array_sort(ones, by_contents);
    g_ptr_array_sort(others, by_contents);
    for (guint i = 0, j = 0; i < ones->len && j < others->len;) {
        int order = by_contents(&ones->pdata[i], &others->pdata[j]);

        if (order == 0 && ((struct clr_program *)ones->pdata[i])->form != CLR_FORM_LINKED)
            compare_pair(pairs, ones->pdata[i], others->pdata[j]);
        i += order <= 0;
        j += order >= 0;
    }
}

static void pair_by_order(struct pairs *pairs, const struct clr_steps *sides)
{
    g_autoptr(GPtrArray) ones = unpaired(pairs, sides, 0);
    g_autoptr(GPtrArray) others = unpaired(pairs, sides, 1);
    struct clr_sequence first = sequence_of_programs(ones);
    struct clr_sequence second = sequence_of_programs(others);
    g_autofree size_t *partners = clr_align(first, second);

    for (guint i = 0; i < ones->len; i++)
        if (partners[i] != CLR_UNPAIRED)
            compare_pair(pairs, ones->pdata[i], others->pdata[partners[i]]);
    g_free((void *)first.items);
    g_free((void *)second.items);
}

static void pair_by_launches(struct pairs *pairs, const struct clr_steps *sides,
                             const size_t *partners)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < sides[0].list->len; i++) {
        const struct clr_step *step = clr_step_at(&sides[0], i);
        struct clr_program *one;
        struct clr_program *other;

        if (step->kind != CLR_OP_LAUNCH || partners[i] == CLR_UNPAIRED)
            continue;
        one = step->launch->kernel->program;
        other = clr_step_at(&sides[1], partners[i])->launch->kernel->program;
        if (!one || !other || g_hash_table_lookup(latest, one) == other)
            continue;
        g_hash_table_insert(latest, one, other);
        compare_pair(pairs, one, other);
    }
}

void clr_diff_programs(const struct clr_steps *sides, const size_t *partners,
                       struct clr_trace_differences *differences)
{
    g_autoptr(GHashTable) compared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) first = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) second = g_hash_table_new(NULL, NULL);
    struct pairs pairs = {differences, compared, {first, second}};

    pair_by_launches(&pairs, sides, partners);
    pair_equal_programs(&pairs, sides);
    pair_by_order(&pairs, sides);
    for (size_t side = 0; side < 2; side++) {
        g_autoptr(GPtrArray) left = unpaired(&pairs, sides, side);

        for (guint i = 0; i < left->len; i++) {
            pairs.programs[side] = left->pdata[i];
            pairs.programs[!side] = NULL;
            add(&pairs, "program", NULL);
        }
    }
}
