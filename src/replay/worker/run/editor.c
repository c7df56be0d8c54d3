#include "replay/worker/run/editor.h"

#include "graph/write/ops_to_records.h"
#include "trace/rewriter.h"

#include <xxhash.h>

struct clr_editor {
    struct clr_device *device;
    struct clr_texts sets;
    struct clr_outfile *file;
    struct clr_rewriter *rewriter;
    GHashTable
        *sources; /* It has the new text of each program whose text has changed, by its id. */
    uint64_t last_id, context;
    struct clr_filter patches;
    struct clr_sink next;
    const struct clr_record *record; /* This is the current record, until it is written. */
    uint64_t number;                 /* This is that record's number. */
    struct clr_command beside; /* What a patch adds to a launch has this queue and these waits. */
};

static void set_source(struct clr_editor *editor, const struct clr_program *program)
{
    g_hash_table_insert(editor->sources, GSIZE_TO_POINTER(program->object.id),
                        g_bytes_ref(program->code));
}

/* A replaced source must not stay in the new trace, so each program starts as its first build. */
static int find_sources(struct clr_editor *editor, const struct clr_catalog *catalog,
                        struct clr_patches *patches, struct clr_error *err)
{
    for (guint i = catalog->programs->len; i > 0; i--) {
        const struct clr_program *recorded = catalog->programs->pdata[i - 1];
        const struct clr_program *program =
            clr_patches_program(patches, catalog->programs->pdata[i - 1], err);

        if (!program)
            return -1;
        if (!g_bytes_equal(program->code, recorded->code))
            set_source(editor, program);
    }
    return 0;
}

struct clr_editor *clr_editor_new(struct clr_device *device, struct clr_reader *reader,
                                  const struct clr_run_message *request,
                                  const struct clr_catalog *catalog, struct clr_patches *patches,
                                  struct clr_error *err)
{
    struct clr_editor *editor = g_new(struct clr_editor, 1);

    *editor = (struct clr_editor){
        .device = device,
        .sets = request->sets,
        .file = clr_outfile_open(request->output, err),
        .sources = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref),
        .last_id = catalog->summary.last_id,
    };
    editor->rewriter = clr_rewriter_new(editor->file, reader, false);
    if (!editor->file || find_sources(editor, catalog, patches, err) < 0)
        g_clear_pointer(&editor, clr_editor_free);
    return editor;
}

void clr_editor_free(struct clr_editor *editor)
{
    if (!editor)
        return;
    clr_rewriter_free(editor->rewriter);
    clr_outfile_close(editor->file);
    g_hash_table_unref(editor->sources);
    g_free(editor);
}

static int add(struct clr_editor *editor, struct clr_record record, struct clr_error *err)
{
    return clr_rewriter_add(editor->rewriter, &record, err);
}

/* Writes a record in the place of the current one. */
static int replace(struct clr_editor *editor, struct clr_record record, struct clr_error *err)
{
    editor->record = NULL;
    return add(editor, record, err);
}

static struct clr_payload payload_of(GBytes *bytes)
{
    return (struct clr_payload){.size = g_bytes_get_size(bytes),
                                .bytes = g_bytes_get_data(bytes, NULL)};
}

static int write_launch(struct clr_editor *editor, const struct clr_value *values, size_t count,
                        struct clr_range range, struct clr_error *err)
{
    g_autofree struct clr_arg *args = g_new(struct clr_arg, count);
    struct clr_record record = *editor->record;

    for (size_t i = 0; i < count; i++)
        args[i] = clr_arg_of(&values[i], i);
    record.launch.args = (struct clr_args){.count = count, .items = args};
    record.launch.range = range;
    return replace(editor, record, err);
}

static int write_barrier(struct clr_editor *editor, struct clr_error *err)
{
    struct clr_record record = {
        .kind = CLR_MARKER, .command = editor->beside, .marker = {.barrier = true}};

    return add(editor, record, err);
}

/* A buffer that a patch has made gets its id here. */
static int write_buffer(struct clr_editor *editor, struct clr_memory *buffer, struct clr_error *err)
{
    struct clr_record record = {
        .kind = CLR_BUFFER,
        .buffer = {.context = editor->context, .flags = CL_MEM_READ_WRITE, .size = buffer->size}};

    record.buffer.id = buffer->object.id = ++editor->last_id;
    return add(editor, record, err);
}

/* Writes the upload or fill with which a patch gives a buffer its contents. */
static int write_load(struct clr_editor *editor, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_transfer *load = &op->transfer;
    struct clr_record record = {.kind = CLR_FILL, .command = editor->beside};
    struct clr_place to = {0};

    if (!load->to.memory->object.id && write_buffer(editor, load->to.memory, err) < 0)
        return -1;
    to.memory = load->to.memory->object.id;
    if (op->kind == CLR_OP_WRITE) {
        record.kind = CLR_WRITE;
        record.write = (struct clr_write_record){
            .to = to, .extent = load->extent, .blocking = true, .data = load->data};
        return add(editor, record, err);
    }
    record.fill = (struct clr_fill_record){.to = to, .extent = load->extent, .pattern = load->data};
    return add(editor, record, err) < 0 ? -1 : write_barrier(editor, err);
}

/* A map that the patch has replaced no longer depends on what the host found there. Without its
 * id, no later record changes the upload's bytes. */
static int write_input(struct clr_editor *editor, const struct clr_transfer *input,
                       struct clr_error *err)
{
    struct clr_record record = *editor->record;

    *clr_record_payload(&record) = input->data;
    if (record.kind == CLR_WRITE) {
        record.write.id = record.write.relay = record.write.relay_offset = 0;
    } else if (record.kind == CLR_UNMAP) {
        record.unmap.id = record.unmap.relay = record.unmap.relay_offset = 0;
        record.unmap.flags = CL_MAP_WRITE_INVALIDATE_REGION;
    } else if (record.kind == CLR_STORE) {
        record.store.map = 0;
    }
    return replace(editor, record, err);
}

/* The barrier puts the copy after the launch in a queue that is out of order. */
static int write_copy(struct clr_editor *editor, const struct clr_transfer *copy,
                      struct clr_error *err)
{
    struct clr_record record = {.kind = CLR_COPY,
                                .command = editor->beside,
                                .copy = {.from = copy->from.place,
                                         .to = copy->to.place,
                                         .extent = copy->extent,
                                         .blocking = true}};

    record.copy.from.memory = copy->from.memory->object.id;
    record.copy.to.memory = copy->to.memory->object.id;
    return write_barrier(editor, err) < 0 ? -1 : add(editor, record, err);
}

static int write_build(struct clr_editor *editor, const struct clr_program *program,
                       struct clr_error *err)
{
    GBytes *source = g_hash_table_lookup(editor->sources, GSIZE_TO_POINTER(program->object.id));
    struct clr_record record = *editor->record;

    if (source && !g_bytes_equal(source, program->code)) {
        set_source(editor, program);
        if (add(editor,
                (struct clr_record){
                    .kind = CLR_REVISION,
                    .revision = {.program = program->object.id, .data = payload_of(program->code)}},
                err) < 0)
            return -1;
    }
    if (record.kind == CLR_LINK) {
        record.link.options = program->options;
    } else if (record.kind == CLR_BUILD && program->patches) {
        record.build.options = program->options;
        record.build.added_options = "";
    } else if (program->patches) {
        record.compile.options = program->options;
        record.compile.added_options = "";
    }
    return replace(editor, record, err);
}

static int take_patched(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_editor *editor = context;
    int status = 0;

    if (clr_launch_of(op))
        status =
            write_launch(editor, op->launch.args, op->launch.kernel->count, op->launch.range, err);
    else if (op->kind == CLR_OP_BUILD)
        status = write_build(editor, op->program, err);
    else if (op->kind == CLR_OP_WRITE && op->transfer.patched && op->transfer.way)
        status = write_input(editor, &op->transfer, err);
    else if (op->kind == CLR_OP_COPY && op->transfer.patched)
        status = write_copy(editor, &op->transfer, err);
    else if (clr_op_has_transfer(op) && op->transfer.patched)
        status = write_load(editor, op, err);
    return status < 0 ? -1 : editor->next.take(editor->next.context, op, err);
}

static int pass(void *context, const struct clr_op *op, struct clr_sink next, struct clr_error *err)
{
    struct clr_editor *editor = context;

    editor->next = next;
    return editor->patches.pass(editor->patches.context, op,
                                (struct clr_sink){.take = take_patched, .context = editor}, err);
}

struct clr_filter clr_editor_filter(struct clr_editor *editor, struct clr_filter patches)
{
    editor->patches = patches;
    return (struct clr_filter){.pass = pass, .context = editor};
}

int clr_editor_take_result(struct clr_editor *editor, const struct clr_op *op,
                           struct clr_executor *executor, struct clr_error *err)
{
    const struct clr_output *output = op->transfer.output;
    g_autoptr(GBytes) bytes = NULL;
    XXH128_canonical_t digest;
    struct clr_record record;

    if (!editor->record || op->record != editor->number || !op->transfer.data.size)
        return 0;
    record = *editor->record;
    bytes = clr_executor_result(executor, output);
    *clr_record_payload(&record) = payload_of(bytes);
    if (record.kind == CLR_DIGEST) {
        XXH128_canonicalFromHash(&digest,
                                 XXH3_128bits(g_bytes_get_data(bytes, NULL), output->size));
        record.digest.data = (struct clr_payload){.size = sizeof digest, .bytes = &digest};
    }
    return replace(editor, record, err);
}

/* The outputs are this device's now, and come from a replay, whose new memory is zeros. */
static int write_context(struct clr_editor *editor, uint64_t id, struct clr_error *err)
{
    g_autofree char *name = clr_device_text(editor->device, CL_DEVICE_NAME);
    g_autofree char *driver = clr_device_text(editor->device, CL_DRIVER_VERSION);
    g_autofree char *platform = clr_device_platform(editor->device);

    editor->context = id;
    return add(editor,
               (struct clr_record){.kind = CLR_CONTEXT,
                                   .context = {.id = id,
                                               .platform = platform,
                                               .device = name,
                                               .driver = driver,
                                               .memory = editor->device->global_memory,
                                               .zeroed = true}},
               err);
}

static int write_end(struct clr_editor *editor, const struct clr_record *record,
                     struct clr_error *err)
{
    for (size_t i = 0; i < editor->sets.count; i++)
        if (add(editor, (struct clr_record){.kind = CLR_PATCH, .patch = {editor->sets.items[i]}},
                err) < 0)
            return -1;
    return add(editor, *record, err) < 0 ? -1 : clr_outfile_commit(editor->file, "", err);
}

/* Returns the id of the program whose code the record holds, or 0 for any other record. */
static uint64_t code_owner(const struct clr_record *record)
{
    switch (record->kind) {
    case CLR_SOURCE:
    case CLR_BINARY:
    case CLR_SPIRV:
    case CLR_BUILT_IN:
        return record->source.id;
    case CLR_INCLUDE:
        return record->include.program;
    default:
        return record->kind == CLR_REVISION ? record->revision.program : 0;
    }
}

/* Writes a record that has given no op to write it from. */
static int write_rest(struct clr_editor *editor, struct clr_resolver *resolver,
                      const struct clr_record *record, struct clr_error *err)
{
    GBytes *source = g_hash_table_lookup(editor->sources, GSIZE_TO_POINTER(code_owner(record)));
    const struct clr_kernel *kernel =
        record->kind == CLR_LAUNCH
            ? clr_resolver_find(resolver, record->launch.kernel, CLR_OBJECT_KERNEL)
            : NULL;

    if (kernel)
        return write_launch(editor, clr_resolver_setting(resolver, kernel)->args, kernel->count,
                            clr_resolver_setting(resolver, kernel)->range, err);
    if (source && (record->kind == CLR_INCLUDE || record->kind == CLR_REVISION))
        return 0;
    if (source)
        return add(editor,
                   (struct clr_record){.kind = CLR_SOURCE,
                                       .source = {.id = record->source.id,
                                                  .context = record->source.context,
                                                  .data = payload_of(source)}},
                   err);
    if (record->kind == CLR_RESULT || record->kind == CLR_DIGEST)
        return add(editor,
                   (struct clr_record){.kind = CLR_RESULT, .result = {.read = record->result.read}},
                   err);
    /* They are those of the recording's device, whose place this one takes. */
    if (record->kind == CLR_LIMITS)
        return 0;
    if (record->kind == CLR_CONTEXT)
        return write_context(editor, record->context.id, err);
    return record->kind == CLR_END ? write_end(editor, record, err) : add(editor, *record, err);
}

int clr_editor_observe(struct clr_editor *editor, struct clr_resolver *resolver,
                       const struct clr_record *record, struct clr_error *err)
{
    struct clr_record mapped;
    int status;

    if (clr_resolver_mapped_record(resolver, record, &mapped) && add(editor, mapped, err) < 0)
        return -1;
    editor->record = record;
    editor->beside =
        (struct clr_command){.queue = record->command.queue, .waits = record->command.waits};
    status = clr_resolver_take(resolver, record, err);
    if (status == 0 && editor->record)
        status = write_rest(editor, resolver, record, err);
    editor->record = NULL;
    editor->number++;
    return status;
}
