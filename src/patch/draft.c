#include "patch/draft.h"

#include "base/files.h"
#include "clc/rewrite.h"
#include "clc/text/lexer.h"
#include "graph/source/source.h"

struct change {
    bool is_define;
    const char *old, *new;
};

struct file {
    struct clr_included included;
    bool on_disk;
};

struct clr_draft {
    const struct clr_program *program;
    const char *path;
    char *source;
    GArray *changes;
    GStringChunk *texts;
    GHashTable *files; /* by path: the struct file of the current expansion */
};

static char *read_source(const char *path, struct clr_error *err)
{
    size_t size;
    g_autofree char *text = clr_read_file(path, &size, err);

    if (!text)
        return NULL;
    if (!size || strlen(text) != size)
        clr_error_set(
            err, CLR_BAD_INPUT,
            size ? "%s holds NUL bytes, as UTF-16 and binaries do; save the source as UTF-8"
                 : "%s is empty",
            path);
    else
        return g_steal_pointer(&text);
    return NULL;
}

struct clr_draft *clr_draft_new(const struct clr_program *program, const char *path,
                                struct clr_error *err)
{
    struct clr_draft draft = {program, path,
                              path ? read_source(path, err)
                                   : g_strdup(g_bytes_get_data(program->given, NULL))};

    if (!draft.source)
        return NULL;
    draft.changes = g_array_new(false, false, sizeof(struct change));
    draft.texts = g_string_chunk_new(4096);
    draft.files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return g_memdup2(&draft, sizeof draft);
}

void clr_draft_free(struct clr_draft *draft)
{
    if (!draft)
        return;
    g_free(draft->source);
    g_array_unref(draft->changes);
    g_string_chunk_free(draft->texts);
    g_hash_table_unref(draft->files);
    g_free(draft);
}

static const char *keep(struct clr_draft *draft, const char *text)
{
    return text ? g_string_chunk_insert(draft->texts, text) : NULL;
}

void clr_draft_replace(struct clr_draft *draft, const char *old, const char *new)
{
    g_array_append_vals(draft->changes, &(struct change){false, keep(draft, old), keep(draft, new)},
                        1);
}

void clr_draft_define(struct clr_draft *draft, const char *name, const char *definition)
{
    g_array_append_vals(draft->changes,
                        &(struct change){true, keep(draft, name), keep(draft, definition)}, 1);
}

static char *changed(const struct clr_draft *draft, const char *original)
{
    char *text = g_strdup(clr_after_byte_order_mark(original));

    for (guint i = 0; i < draft->changes->len; i++) {
        const struct change *change = &g_array_index(draft->changes, struct change, i);
        char *next =
            (change->is_define ? clr_redefine : clr_replace_text)(text, change->old, change->new);

        if (next) {
            g_free(text);
            text = next;
        }
    }
    return text;
}

/* Only a file that the user has named, or that such a file includes, leads to the disk. */
static char *path_on_disk(const struct clr_draft *draft, const char *includer, const char *spelling)
{
    const char *from = *includer ? includer : draft->path;
    const struct file *known = g_hash_table_lookup(draft->files, includer);
    g_autofree char *name = g_strndup(spelling + 1, strlen(spelling) - 2);
    g_autofree char *folder = NULL;

    if (!from || (*includer && !(known && known->on_disk)))
        return NULL;
    folder = g_path_get_dirname(from);
    return g_path_is_absolute(name) ? g_steal_pointer(&name) : g_build_filename(folder, name, NULL);
}

static const struct clr_included *find(void *context, const char *includer, const char *spelling)
{
    struct clr_draft *draft = context;
    g_autofree char *path = path_on_disk(draft, includer, spelling);
    struct clr_error ignored;
    g_autofree char *read =
        path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_source(path, &ignored) : NULL;
    const struct clr_included *found =
        read ? &(struct clr_included){path, read}
             : clr_program_file(draft->program->files, includer, spelling);
    g_autofree char *text = NULL;
    struct file *file = found ? g_hash_table_lookup(draft->files, found->path) : NULL;

    if (!found || file)
        return file ? &file->included : NULL;
    text = changed(draft, found->text);
    file = g_memdup2(&(struct file){{keep(draft, found->path), keep(draft, text)}, read != NULL},
                     sizeof *file);
    g_hash_table_insert(draft->files, (void *)file->included.path, file);
    return &file->included;
}

char *clr_draft_text(struct clr_draft *draft, const char *options, struct clr_error *err)
{
    g_autoptr(GString) source = g_string_new(NULL);
    g_autofree char *own = changed(draft, draft->source);
    char *text;

    /* Drivers differ in how they read quotes and spaces in -D. */
    for (guint i = 0; i < draft->changes->len; i++) {
        const struct change *change = &g_array_index(draft->changes, struct change, i);

        if (change->is_define)
            g_string_append_printf(source, "#undef %s\n", change->old);
        if (change->is_define && change->new)
            g_string_append_printf(source, "#define %s%s\n", change->old, change->new);
    }
    g_string_append(source, source->len ? "#line 1\n" : "");
    g_string_append(source, own);
    g_hash_table_remove_all(draft->files);
    text = clr_expand_includes(source->str, options, (struct clr_includer){find, draft});
    if (!text)
        clr_error_set(err, CLR_BAD_INPUT, "the source would have over %d MiB",
                      CLR_MAX_EXPANDED_SOURCE >> 20);
    return text;
}
