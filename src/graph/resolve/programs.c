#include "graph/resolve/programs.h"

#include "graph/source/source.h"

enum { MAX_DEPTH = 64, FILE_OVERHEAD = 256 };

struct file {
    struct clr_included included;
    GBytes *text;
    bool in_memory;
};

static struct clr_program *find(struct clr_resolver *resolver, uint64_t id)
{
    return clr_resolver_find(resolver, id, CLR_OBJECT_PROGRAM);
}

static GBytes *load(struct clr_resolver *resolver, const struct clr_payload *data,
                    struct clr_error *err)
{
    char *bytes;

    if (!resolver->reader)
        bytes = g_string_free(g_string_new_len(data->bytes, (gssize)data->size), false);
    else if (clr_quotas_admit(&resolver->quotas, data->size, err) < 0 ||
             !(bytes = clr_reader_load(resolver->reader, data, err)))
        return NULL;
    return clr_quotas_share(&resolver->quotas, g_bytes_new_take(bytes, data->size));
}

/* Takes the code. */
static struct clr_program *enter(struct clr_resolver *resolver, uint64_t id, size_t number,
                                 enum clr_program_form form, GBytes *code)
{
    struct clr_program *program =
        clr_resolver_enter(resolver, clr_object_new(CLR_OBJECT_PROGRAM, id));

    clr_quota_use(&resolver->quotas, CLR_QUOTA_PROGRAMS, 1);
    program->number = number;
    program->form = form;
    program->step = CLR_STEP_NONE;
    program->given = code;
    program->code = g_bytes_ref(code);
    program->options = g_strdup("");
    program->on_demand = resolver->summary->window.kernel;
    return program;
}

static GHashTable *new_constants(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
}

static void copy_constant(void *id, void *bytes, void *table)
{
    g_hash_table_insert(table, id, g_bytes_ref(bytes));
}

/* Puts a program with the same code in the place of `old`, which lives until the next record. */
static struct clr_program *renew(struct clr_resolver *resolver, const struct clr_program *old)
{
    GBytes **revision = clr_find_entry(resolver->revisions, old);
    struct clr_program *program =
        enter(resolver, old->object.id, old->number, revision ? CLR_FORM_SOURCE : old->form,
              g_bytes_ref(revision ? *revision : old->given));

    if (old->constants && !revision) {
        clr_quota_use(&resolver->quotas, CLR_QUOTA_PARAMETERS, g_hash_table_size(old->constants));
        program->constants = new_constants();
        g_hash_table_foreach(old->constants, copy_constant, program->constants);
    }
    return program;
}

static int add_program(struct clr_resolver *resolver, uint64_t id, enum clr_program_form form,
                       const struct clr_payload *data, struct clr_error *err)
{
    GBytes *code = load(resolver, data, err);

    if (!code)
        return -1;
    enter(resolver, id, resolver->summary->programs++, form, code);
    if (form == CLR_FORM_BINARY)
        resolver->summary->binaries++;
    return 0;
}

static int revise(struct clr_resolver *resolver, const struct clr_revision_record *record,
                  struct clr_error *err)
{
    const struct clr_program *program = find(resolver, record->program);
    GBytes *source;

    if (!program)
        return 0;
    source = load(resolver, &record->data, err);
    if (!source)
        return -1;
    clr_remove_entry(resolver->revisions, program);
    *(GBytes **)clr_entry_of(resolver->revisions, program) = source;
    return 0;
}

/* It gives a program that is not built, since the last build may still be in use. */
static int set_constant(struct clr_resolver *resolver, const struct clr_constant_record *record,
                        struct clr_error *err)
{
    const struct clr_program *old = find(resolver, record->program);
    struct clr_program *program;
    GBytes *value;

    if (!old || old->form != CLR_FORM_SPIRV)
        return 0;
    value = load(resolver, &record->data, err);
    if (!value)
        return -1;
    program = renew(resolver, old);
    if (!program->constants)
        program->constants = new_constants();
    g_hash_table_insert(program->constants, GSIZE_TO_POINTER(record->index), value);
    return 0;
}

static void free_file(void *pointer)
{
    struct file *file = pointer;

    g_free((void *)file->included.path);
    g_bytes_unref(file->text);
    g_free(file);
}

static int add_file(struct clr_resolver *resolver, const struct clr_include_record *record,
                    struct clr_error *err)
{
    GHashTable *files = g_hash_table_lookup(resolver->includes, GSIZE_TO_POINTER(record->program));
    struct file file = {.text = load(resolver, &record->data, err), .in_memory = record->header};

    if (!file.text)
        return -1;
    if (!files) {
        files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file);
        g_hash_table_insert(resolver->includes, GSIZE_TO_POINTER(record->program), files);
    }
    file.included =
        (struct clr_included){g_strdup(record->path), g_bytes_get_data(file.text, NULL)};
    clr_quota_use(&resolver->quotas, CLR_QUOTA_TEXT, FILE_OVERHEAD);
    g_hash_table_insert(files, clr_program_file_key(record->includer, record->spelling),
                        g_memdup2(&file, sizeof file));
    if (!file.in_memory)
        clr_list_once(resolver, resolver->summary->includes, record->path);
    return 0;
}

static gboolean is_from_disk(void *key, void *file, void *unused)
{
    (void)key, (void)unused;
    return !((const struct file *)file)->in_memory;
}

/* A source that grows past the limit keeps its directives. */
static void expand(struct clr_resolver *resolver, struct clr_program *program, GHashTable *files)
{
    char *text = clr_expand_includes(g_bytes_get_data(program->given, NULL), program->options,
                                     (struct clr_includer){clr_program_file, files});

    if (!text) {
        clr_quota_use(&resolver->quotas, CLR_QUOTA_TEXT, CLR_MAX_EXPANDED_SOURCE);
        return;
    }
    g_bytes_unref(program->code);
    program->code = clr_quotas_share(&resolver->quotas,
                                     g_bytes_new_with_free_func(text, strlen(text), free, text));
}

/* With only in-memory headers, the driver gets the same texts as it did. */
static void embed_files(struct clr_resolver *resolver, struct clr_program *program)
{
    void *id = GSIZE_TO_POINTER(program->object.id);
    GHashTable *files = g_hash_table_lookup(resolver->includes, id);

    if (files && program->form == CLR_FORM_SOURCE && g_hash_table_find(files, is_from_disk, NULL))
        expand(resolver, program, files);
    program->files = files;
    g_hash_table_steal(resolver->includes, id);
}

/* Returns false if the trace does not hold all the inputs. */
static bool set_inputs(struct clr_resolver *resolver, struct clr_program *program,
                       struct clr_numbers ids)
{
    program->inputs = g_ptr_array_new_with_free_func(clr_unref);
    for (size_t i = 0; i < ids.count; i++) {
        struct clr_program *input = find(resolver, ids.items[i]);

        if (!input || input == program || input->depth >= MAX_DEPTH)
            return false;
        program->depth = MAX(program->depth, input->depth + 1);
        g_ptr_array_add(program->inputs, clr_ref(input));
    }
    return true;
}

static int emit_build(struct clr_resolver *resolver, struct clr_program *program, bool whole,
                      struct clr_error *err)
{
    if (!whole)
        return clr_resolver_missing(resolver, "a program that the trace does not hold", err);
    program->record = resolver->summary->records;
    embed_files(resolver, program);
    return clr_resolver_emit(resolver, &(struct clr_op){.kind = CLR_OP_BUILD, .program = program},
                             err);
}

static bool is_for_device(const struct clr_program *program, uint64_t device)
{
    for (guint i = 0; program->devices && i < program->devices->len; i++)
        if (g_array_index(program->devices, uint64_t, i) == device)
            return true;
    return !program->devices;
}

static bool replaces(const struct clr_program *program, const struct clr_program *old)
{
    for (guint i = 0; old->devices && i < old->devices->len; i++)
        if (!is_for_device(program, g_array_index(old->devices, uint64_t, i)))
            return false;
    return old->devices;
}

/* Returns NULL if there is nothing to build. */
static struct clr_program *next_build(struct clr_resolver *resolver,
                                      const struct clr_build_record *record,
                                      enum clr_program_step step)
{
    struct clr_program *old = find(resolver, record->program);
    struct clr_program *program;

    if (!old || old->form == CLR_FORM_LINKED)
        return NULL;
    program = renew(resolver, old);
    program->step = step;
    g_free(program->options);
    program->options =
        g_strconcat(record->options, *record->options && *record->added_options ? " " : "",
                    record->added_options, NULL);
    if (!record->devices.count)
        return program;
    program->devices = g_array_append_vals(g_array_new(false, false, sizeof(uint64_t)),
                                           record->devices.items, (guint)record->devices.count);
    if (replaces(program, old))
        old = old->earlier;
    if (old && old->step == CLR_STEP_BUILD && old->depth < MAX_DEPTH) {
        program->earlier = clr_ref(old);
        program->depth = old->depth + 1;
    }
    return program;
}

static int build(struct clr_resolver *resolver, const struct clr_build_record *record,
                 struct clr_error *err)
{
    struct clr_program *program = next_build(resolver, record, CLR_STEP_BUILD);

    return program ? emit_build(resolver, program, true, err) : 0;
}

static int compile(struct clr_resolver *resolver, const struct clr_compile_record *record,
                   struct clr_error *err)
{
    struct clr_program *program =
        next_build(resolver,
                   &(struct clr_build_record){record->program, record->options,
                                              record->added_options, record->devices},
                   CLR_STEP_COMPILE);

    if (!program)
        return 0;
    program->header_names = g_new0(char *, record->headers.count + 1);
    for (size_t i = 0; i < record->headers.count; i++)
        program->header_names[i] = g_strdup(i < record->names.count ? record->names.items[i] : "");
    return emit_build(resolver, program, set_inputs(resolver, program, record->headers), err);
}

static int link_programs(struct clr_resolver *resolver, const struct clr_link_record *record,
                         struct clr_error *err)
{
    struct clr_program *program = enter(resolver, record->id, resolver->summary->programs++,
                                        CLR_FORM_LINKED, g_bytes_new_static("", 0));

    g_free(program->options);
    program->options = g_strdup(record->options);
    return emit_build(resolver, program, set_inputs(resolver, program, record->inputs), err);
}

struct clr_kernel *clr_kernel_on_device(const struct clr_resolver *resolver,
                                        struct clr_kernel *kernel, uint64_t device)
{
    const struct clr_kernel_state *state = clr_find_entry(resolver->kernels, kernel);

    if (!state->earlier || is_for_device(kernel->program, device))
        return kernel;
    for (guint i = 0; i < state->earlier->len; i++)
        if (is_for_device(((struct clr_kernel *)state->earlier->pdata[i])->program, device))
            return state->earlier->pdata[i];
    return kernel;
}

static struct clr_kernel *new_kernel(struct clr_resolver *resolver, struct clr_program *program,
                                     const struct clr_kernel_record *record)
{
    clr_quota_use(&resolver->quotas, CLR_QUOTA_KERNELS, 1);
    clr_quota_use(&resolver->quotas, CLR_QUOTA_PARAMETERS, (int64_t)record->params.count);
    return clr_kernel_new(record->id, program, record->name, record->params);
}

static void add_kernel(struct clr_resolver *resolver, const struct clr_kernel_record *record)
{
    struct clr_program *program = find(resolver, record->program);
    struct clr_kernel *kernel = clr_resolver_enter(resolver, new_kernel(resolver, program, record));
    struct clr_kernel_state *state = clr_entry_of(resolver->kernels, kernel);

    state->values = clr_values_new(kernel->count);
    state->setting.args = (struct clr_value *)state->values->data;
    if (program && program->earlier)
        state->earlier = g_ptr_array_new_with_free_func(clr_unref);
    while (program && (program = program->earlier))
        g_ptr_array_add(state->earlier, new_kernel(resolver, program, record));
}

int clr_resolve_program(struct clr_resolver *resolver, const struct clr_record *record,
                        struct clr_error *err)
{
    /* Its names, options and lists are kept, and a number takes up to eight times its bytes. */
    if (resolver->reader)
        clr_quota_use(&resolver->quotas, CLR_QUOTA_TEXT,
                      (int64_t)clr_reader_record_size(resolver->reader) *
                          (record->kind == CLR_KERNEL || record->kind == CLR_INCLUDE ? 1 : 8));
    switch (record->kind) {
    case CLR_SOURCE:
        return add_program(resolver, record->source.id, CLR_FORM_SOURCE, &record->source.data, err);
    case CLR_BINARY:
        return add_program(resolver, record->binary.id, CLR_FORM_BINARY, &record->binary.data, err);
    case CLR_SPIRV:
        return add_program(resolver, record->spirv.id, CLR_FORM_SPIRV, &record->spirv.data, err);
    case CLR_BUILT_IN:
        return add_program(resolver, record->built_in.id, CLR_FORM_BUILT_IN, &record->built_in.data,
                           err);
    case CLR_REVISION:
        return revise(resolver, &record->revision, err);
    case CLR_CONSTANT:
        return set_constant(resolver, &record->constant, err);
    case CLR_INCLUDE:
        return add_file(resolver, &record->include, err);
    case CLR_BUILD:
        return build(resolver, &record->build, err);
    case CLR_COMPILE:
        return compile(resolver, &record->compile, err);
    case CLR_LINK:
        return link_programs(resolver, &record->link, err);
    default:
        add_kernel(resolver, &record->kernel);
        return 0;
    }
}
