#include "tools/scrub/paths.h"

#include "clc/inlined_files.h"
#include "report/host_paths.h"
#include "tools/derive/copy_trace.h"

struct scrub {
    bool may_matter;
    GPtrArray *kept;
    GHashTable *sources; /* by program id: a digest of the text that its next build would get */
};

static struct clr_payload payload_of(const char *text)
{
    return (struct clr_payload){.size = strlen(text), .bytes = text};
}

static char *clean_source(struct scrub *scrub, const char *source)
{
    g_autofree char *needed = clr_source_without_skipped_files(source);

    return clr_source_without_paths(needed, &scrub->may_matter);
}

/* Returns whether the program had another text. */
static bool set_source(struct scrub *scrub, uint64_t id, const char *source)
{
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1);
    bool is_new = g_strcmp0(g_hash_table_lookup(scrub->sources, GSIZE_TO_POINTER(id)), digest) != 0;

    g_hash_table_insert(scrub->sources, GSIZE_TO_POINTER(id), digest);
    return is_new;
}

/* What is built may well be a later revision, whose own text decides whether the paths matter. */
static int write_source(struct scrub *scrub, struct clr_copy_step *step, uint64_t id,
                        struct clr_error *err)
{
    struct clr_payload *data = clr_record_payload(&step->record);
    g_autofree char *old = clr_reader_load(step->reader, data, err);
    g_autofree char *source = old ? clean_source(&(struct scrub){0}, old) : NULL;

    if (!source)
        return -1;
    if (id)
        set_source(scrub, id, source);
    *data = payload_of(source);
    return clr_copy_record(step, err);
}

/* The copy has no records of files from the disk, so a build that had some gets their text. */
static int write_revision(struct scrub *scrub, const struct clr_copy_step *step, uint64_t id,
                          struct clr_error *err)
{
    const struct clr_program *program = clr_resolver_find(step->resolver, id, CLR_OBJECT_PROGRAM);
    g_autofree char *source = NULL;

    if (!program || program->form != CLR_FORM_SOURCE)
        return 0;
    for (guint i = 0; program->inputs && i < program->inputs->len; i++) {
        const struct clr_program *header = program->inputs->pdata[i];

        if (header->form == CLR_FORM_SOURCE)
            g_free(clean_source(scrub, g_bytes_get_data(header->code, NULL)));
    }
    source = clean_source(scrub, g_bytes_get_data(program->code, NULL));
    if (!set_source(scrub, id, source))
        return 0;
    return clr_rewriter_add(
        step->rewriter, &(struct clr_record){CLR_REVISION, .revision = {id, payload_of(source)}},
        err);
}

static int write_with_options(struct scrub *scrub, struct clr_copy_step *step, const char **options,
                              struct clr_error *err)
{
    g_autofree char *clean = clr_options_without_paths(*options, &scrub->may_matter);

    *options = clean;
    return clr_copy_record(step, err);
}

/* As the #include directives spell it after their own cleaning. */
static char *clean_name(const char *name)
{
    g_autofree char *quoted = g_strconcat("\"", name, "\"", NULL);
    g_autofree char *clean = clr_text_without_paths(quoted);

    return g_strndup(clean + 1, strlen(clean) - 2);
}

static int write_compile(struct scrub *scrub, struct clr_copy_step *step, struct clr_error *err)
{
    struct clr_compile_record *compile = &step->record.compile;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; i < compile->names.count; i++)
        g_ptr_array_add(names, clean_name(compile->names.items[i]));
    compile->names.items = (void *)names->pdata;
    return write_revision(scrub, step, compile->program, err) < 0
               ? -1
               : write_with_options(scrub, step, &compile->options, err);
}

static int write_header(struct scrub *scrub, struct clr_copy_step *step, struct clr_error *err)
{
    struct clr_include_record *include = &step->record.include;
    g_autofree char *includer = clean_name(include->includer);
    g_autofree char *spelling = clr_text_without_paths(include->spelling);
    g_autofree char *path = clean_name(include->path);

    include->includer = includer;
    include->spelling = spelling;
    include->path = path;
    return write_source(scrub, step, 0, err);
}

static int write_with_text(struct clr_copy_step *step, const char **text, struct clr_error *err)
{
    g_autofree char *clean = clr_text_without_paths(*text);

    *text = clean;
    return clr_copy_record(step, err);
}

static int write_log(struct clr_copy_step *step, struct clr_error *err)
{
    g_autofree char *log = clr_reader_load(step->reader, &step->record.build_log.data, err);
    g_autofree char *clean = log ? clr_text_without_paths(log) : NULL;

    if (!clean)
        return -1;
    step->record.build_log.data = payload_of(clean);
    return clr_copy_record(step, err);
}

static int write_binary(struct scrub *scrub, const struct clr_copy_step *step,
                        struct clr_error *err)
{
    const struct clr_program *program =
        clr_resolver_find(step->resolver, step->record.binary.id, CLR_OBJECT_PROGRAM);
    g_autofree char *home = g_strconcat(g_get_home_dir(), "/", NULL);
    size_t size = 0;
    const void *code = program ? g_bytes_get_data(program->code, &size) : NULL;

    if (size && (memmem(code, size, "/home/", strlen("/home/")) ||
                 (strlen(home) > 2 && memmem(code, size, home, strlen(home)))))
        g_ptr_array_add(scrub->kept,
                        g_strdup_printf("program %zu is a binary with a path of a home folder in "
                                        "it; record a build from source to be rid of that",
                                        program->number));
    return clr_copy_record(step, err);
}

static int write_record(void *context, struct clr_copy_step *step, struct clr_error *err)
{
    struct scrub *scrub = context;
    struct clr_record *record = &step->record;

    switch (record->kind) {
    case CLR_SOURCE:
        return write_source(scrub, step, record->source.id, err);
    case CLR_REVISION:
        return write_source(scrub, step, record->revision.program, err);
    case CLR_INCLUDE:
        return record->include.header ? write_header(scrub, step, err) : 0;
    case CLR_BUILD:
        return write_revision(scrub, step, record->build.program, err) < 0
                   ? -1
                   : write_with_options(scrub, step, &record->build.options, err);
    case CLR_COMPILE:
        return write_compile(scrub, step, err);
    case CLR_LINK:
        return write_with_options(scrub, step, &record->link.options, err);
    case CLR_BUILD_LOG:
        return write_log(step, err);
    case CLR_BINARY:
    case CLR_SPIRV:
        return write_binary(scrub, step, err);
    case CLR_PATCH:
        return write_with_text(step, &record->patch.text, err);
    case CLR_END:
        return write_with_text(step, &record->end.cut_short, err);
    default:
        return clr_copy_record(step, err);
    }
}

int clr_scrub_paths(const char *trace, const char *path, bool *may_matter, GPtrArray *kept,
                    struct clr_error *err)
{
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct scrub scrub = {.kept = kept, .sources = sources};
    int status = clr_copy_trace(
        trace, path,
        (struct clr_copy_options){.write = write_record, .context = &scrub, .anonymous = true},
        err);

    *may_matter = scrub.may_matter;
    return status;
}
