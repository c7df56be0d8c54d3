#include "clc/inlined_files.h"
#include "report/host_paths.h"
#include "tools/scrub/copy_check.h"
#include "tools/scrub/steps.h"
#include "trace/codec/functions.h"

struct paths {
    bool may_matter; /* Only a replay can show that the programs still do the same. */
    GPtrArray *kept;
    GHashTable *sources; /* This has a digest of each program's latest text, by the program's id. */
};

static char *clean_source(const char *source, bool *may_matter)
{
    g_autofree char *needed = clr_source_without_skipped_files(source);

    return clr_source_without_paths(needed, may_matter);
}

/* Returns whether the program had another text. */
static bool set_source(struct paths *paths, uint64_t id, const char *source)
{
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1);
    bool is_new = g_strcmp0(g_hash_table_lookup(paths->sources, GSIZE_TO_POINTER(id)), digest) != 0;

    g_hash_table_insert(paths->sources, GSIZE_TO_POINTER(id), digest);
    return is_new;
}

/* What is built may well be a later revision, whose own text decides whether the paths matter. */
static int edit_source(struct paths *paths, struct clr_copy_step *step, uint64_t id,
                       struct clr_error *err)
{
    const char *old = clr_copy_edit_payload(step, err);
    char *source;

    if (!old)
        return -1;
    source = clr_copy_keep(step, clean_source(old, &(bool){false}));
    if (id)
        set_source(paths, id, source);
    *clr_record_payload(&step->record) = (struct clr_payload){strlen(source), source};
    return 0;
}

/* The copy has no records of files from the disk, so a build that had some gets their text. */
static int add_revision(struct paths *paths, const struct clr_copy_step *step, uint64_t id,
                        struct clr_error *err)
{
    const struct clr_program *program = clr_resolver_find(step->resolver, id, CLR_OBJECT_PROGRAM);
    struct clr_record revision = {.kind = CLR_REVISION, .revision = {.program = id}};
    g_autofree char *source = NULL;

    if (!program || program->form != CLR_FORM_SOURCE)
        return 0;
    for (guint i = 0; program->inputs && i < program->inputs->len; i++) {
        const struct clr_program *header = program->inputs->pdata[i];

        if (header->form == CLR_FORM_SOURCE)
            g_free(clean_source(g_bytes_get_data(header->code, NULL), &paths->may_matter));
    }
    source = clean_source(g_bytes_get_data(program->code, NULL), &paths->may_matter);
    revision.revision.data = (struct clr_payload){strlen(source), source};
    return set_source(paths, id, source) ? clr_rewriter_add(step->rewriter, &revision, err) : 0;
}

static void edit_options(struct paths *paths, struct clr_copy_step *step, const char **options)
{
    *options = clr_copy_keep(step, clr_options_without_paths(*options, &paths->may_matter));
}

static void edit_text(struct clr_copy_step *step, const char **text)
{
    *text = clr_copy_keep(step, clr_text_without_paths(*text));
}

/* The name becomes what the #include directives spell after their own cleaning. */
static void edit_name(struct clr_copy_step *step, const char **name)
{
    g_autofree char *quoted = g_strconcat("\"", *name, "\"", NULL);
    g_autofree char *clean = clr_text_without_paths(quoted);

    *name = clr_copy_keep(step, g_strndup(clean + 1, strlen(clean) - 2));
}

static int edit_compile(struct paths *paths, struct clr_copy_step *step, struct clr_error *err)
{
    struct clr_compile_record *compile = &step->record.compile;
    const char **names =
        clr_copy_keep(step, g_memdup2(compile->names.items, compile->names.count * sizeof *names));

    for (size_t i = 0; i < compile->names.count; i++)
        edit_name(step, &names[i]);
    compile->names.items = names;
    edit_options(paths, step, &compile->options);
    return add_revision(paths, step, compile->program, err);
}

static int edit_include(struct paths *paths, struct clr_copy_step *step, struct clr_error *err)
{
    struct clr_include_record *include = &step->record.include;

    step->is_dropped = !include->header;
    if (step->is_dropped)
        return 0;
    edit_name(step, &include->includer);
    edit_text(step, &include->spelling);
    edit_name(step, &include->path);
    return edit_source(paths, step, 0, err);
}

static int edit_log(struct clr_copy_step *step, struct clr_error *err)
{
    const char *log = clr_copy_edit_payload(step, err);

    if (!log)
        return -1;
    edit_text(step, &log);
    step->record.build_log.data = (struct clr_payload){strlen(log), log};
    return 0;
}

/* Returns a copy of the texts, each of which ends in a NUL. */
static struct clr_call_value edit_names(struct clr_copy_step *step, const char *names, size_t size)
{
    GString *all = g_string_new(NULL);

    for (size_t at = 0; at < size; at += strlen(names + at) + 1) {
        const char *name = names + at;

        edit_name(step, &name);
        g_string_append_len(all, name, (gssize)strlen(name) + 1);
    }
    size = all->len;
    return clr_bytes_value(clr_copy_keep(step, g_string_free(all, false)), size);
}

/* A call that builds has the same options and names of headers as its record. */
static void edit_call(struct paths *paths, struct clr_copy_step *step)
{
    const struct clr_function *function = clr_function_find(step->record.call.function);
    struct clr_call_value *values;

    if (!function || function->effect != CLR_BUILDS)
        return;
    values = clr_copy_edit_values(step);
    for (size_t i = 0; i < MIN(step->record.call.values.count, CLR_MAX_ARGUMENTS); i++) {
        char *copy;
        const char *text;

        if (values[i].form != CLR_IS_BYTES)
            continue;
        text = copy = clr_copy_keep(step, g_malloc0(values[i].number + 1));
        memcpy(copy, values[i].bytes, values[i].number);
        if (function->roles[i] == CLR_ROLE_TEXTS) {
            values[i] = edit_names(step, text, values[i].number);
        } else {
            edit_options(paths, step, &text);
            values[i] = clr_bytes_value(text, strlen(text));
        }
    }
}

static void note_binary(struct paths *paths, const struct clr_copy_step *step)
{
    const struct clr_program *program =
        clr_resolver_find(step->resolver, step->record.binary.id, CLR_OBJECT_PROGRAM);
    g_autofree char *home = g_strconcat(g_get_home_dir(), "/", NULL);
    size_t size = 0;
    const void *code = program ? g_bytes_get_data(program->code, &size) : NULL;

    if (size && (memmem(code, size, "/home/", strlen("/home/")) ||
                 (strlen(home) > 2 && memmem(code, size, home, strlen(home)))))
        g_ptr_array_add(paths->kept,
                        g_strdup_printf("program %zu is a binary with a path of a home folder in "
                                        "it; record a build from source to be rid of that",
                                        program->number));
}

static int edit_record(void *context, struct clr_copy_step *step, struct clr_error *err)
{
    struct paths *paths = context;
    struct clr_record *record = &step->record;

    switch (record->kind) {
    case CLR_SOURCE:
        return edit_source(paths, step, record->source.id, err);
    case CLR_REVISION:
        return edit_source(paths, step, record->revision.program, err);
    case CLR_INCLUDE:
        return edit_include(paths, step, err);
    case CLR_BUILD:
        edit_options(paths, step, &record->build.options);
        return add_revision(paths, step, record->build.program, err);
    case CLR_COMPILE:
        return edit_compile(paths, step, err);
    case CLR_BUILD_LOG:
        return edit_log(step, err);
    case CLR_LINK:
        edit_options(paths, step, &record->link.options);
        return 0;
    case CLR_CALL:
        edit_call(paths, step);
        return 0;
    case CLR_BINARY:
    case CLR_SPIRV:
        note_binary(paths, step);
        return 0;
    case CLR_PATCH:
        edit_text(step, &record->patch.text);
        return 0;
    case CLR_END:
        edit_text(step, &record->end.cut_short);
        return 0;
    default:
        return 0;
    }
}

int clr_scrub_paths(struct clr_scrub *scrub, struct clr_error *err)
{
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct paths paths = {.kept = scrub->kept, .sources = sources};
    struct clr_copy_options options = {.edit = edit_record, .context = &paths, .anonymous = true};
    struct clr_copy_check check = {.workspace = scrub->workspace, .trace = scrub->trace};
    enum clr_copy_outcome outcome;

    if (clr_scrub_copy(scrub, options, err) < 0)
        return -1;
    if (!paths.may_matter || scrub->level != CLR_SCRUB_CHECKED)
        return 0;
    outcome = clr_check_copy(&check, scrub->copy, err);
    clr_copy_check_clear(&check);
    if (outcome == CLR_COPY_OTHER)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "a program of the trace does not do the same without the paths of this "
                        "machine: it uses one as a value, or needs a file that the trace does not "
                        "hold; change its options or source with `clreplay edit`");
    return outcome == CLR_COPY_STOPPED ? -1 : 0;
}
