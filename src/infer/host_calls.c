#include "infer/host_calls.h"

#include "infer/program_digest.h"

#include <xxhash.h>

enum { UPLOAD_PART = 16 << 20 };

enum aspect { COMMAND, PROGRAM, RANGE, ARGUMENTS, PLACE, CONTENTS };

struct step {
    uint64_t digest;
    const char *subject; /* a kernel's name, or that of another command */
    enum aspect aspect;
};

/* The launches of one name in one program, which is what a target counts. */
struct launches {
    uint64_t count;
    GPtrArray *series; /* It borrows those of their arguments. */
};

struct reading {
    struct clr_host_calls *calls;
    struct clr_reader *reader;
    bool skips_buffers;
    uint64_t digest, fills;
    GHashTable *memory, *queues; /* They number the ids by their first use. */
    GHashTable *programs;        /* This does so for the records of builds. */
    GHashTable *kernels;         /* It has a struct launches for each PROGRAM/NAME. */
    GPtrArray *others;           /* It borrows the series of fills and macros. */
};

static void free_series(void *pointer)
{
    struct clr_value_series *series = pointer;

    clr_unref(series->kernel);
    g_array_unref(series->numbers);
    g_byte_array_unref(series->bytes);
    g_free(series);
}

static void free_launches(void *launches)
{
    g_ptr_array_unref(((struct launches *)launches)->series);
    g_free(launches);
}

static void add(struct reading *reading, const void *bytes, size_t size)
{
    reading->digest = XXH3_64bits_withSeed(bytes, size, reading->digest);
}

static void add_number(struct reading *reading, uint64_t number)
{
    add(reading, &number, sizeof number);
}

static void end_step(struct reading *reading, enum aspect aspect, const char *subject)
{
    struct step step = {.digest = reading->digest, .subject = subject, .aspect = aspect};

    g_array_append_val(reading->calls->steps, step);
    reading->digest = 0;
}

/* Returns whether this is the id's first use. */
static bool add_id(struct reading *reading, GHashTable *known, uint64_t id)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(known, GSIZE_TO_POINTER(id)));

    add_number(reading, number);
    if (!number)
        g_hash_table_insert(known, GSIZE_TO_POINTER(id),
                            GSIZE_TO_POINTER(g_hash_table_size(known) + 1));
    return !number;
}

static void add_memory(struct reading *reading, const struct clr_memory *memory)
{
    if (!memory || reading->skips_buffers || !add_id(reading, reading->memory, memory->object.id))
        return;
    add(reading,
        (uint64_t[]){memory->size, memory->flags, memory->image.type, memory->image.order,
                     memory->image.channel_type, memory->image.row_pitch,
                     memory->parent ? memory->offset - memory->parent->offset : 0},
        7 * sizeof(uint64_t));
    add(reading, &memory->image.extent, sizeof memory->image.extent);
    add_memory(reading, memory->parent);
}

/* Adds the value to the series among `known` that is like `model`, or to a new one. */
static void add_value(struct reading *reading, GPtrArray *known,
                      const struct clr_value_series *model, uint64_t number, const void *bytes)
{
    struct clr_value_series *series = NULL;

    for (guint i = 0; i < known->len && !series; i++) {
        struct clr_value_series *other = known->pdata[i];

        if (other->index == model->index && other->size == model->size &&
            other->macro == model->macro && other->program == model->program)
            series = other;
    }
    if (!series) {
        series = g_memdup2(model, sizeof *model);
        clr_ref(series->kernel);
        series->numbers = g_array_new(false, false, sizeof(uint64_t));
        series->bytes = g_byte_array_new();
        g_ptr_array_add(known, series);
        g_ptr_array_add(reading->calls->series, series);
    }
    series->is_integer &= model->is_integer;
    g_array_append_val(series->numbers, number);
    g_byte_array_append(series->bytes, bytes, (guint)series->size);
}

static void add_program(struct reading *reading, const struct clr_kernel *kernel)
{
    g_autoptr(GArray) macros = NULL;

    if (!kernel->program || !add_id(reading, reading->programs, kernel->program->record))
        return;
    macros = g_array_new(false, false, sizeof(struct clr_numeric_macro));
    add_number(reading, clr_program_digest(kernel->program, macros));
    end_step(reading, PROGRAM, kernel->name);
    for (guint i = 0; i < macros->len; i++) {
        const struct clr_numeric_macro *macro = &g_array_index(macros, struct clr_numeric_macro, i);
        struct clr_value_series model = {.kind = CLR_SERIES_MACRO,
                                         .macro = macro->name,
                                         .program = macro->program,
                                         .is_float = macro->is_float,
                                         .is_integer = macro->is_integer,
                                         .size = sizeof macro->value};

        add_value(reading, reading->others, &model, 0, &macro->value);
    }
}

static struct launches *launches_of(struct reading *reading, const struct clr_kernel *kernel,
                                    size_t program)
{
    g_autofree char *key = g_strdup_printf("%zu/%s", program, kernel->name);
    struct launches *launches = g_hash_table_lookup(reading->kernels, key);

    if (!launches) {
        launches = g_new0(struct launches, 1);
        launches->series = g_ptr_array_new();
        g_hash_table_insert(reading->kernels, g_steal_pointer(&key), launches);
    }
    return launches;
}

static void add_argument(struct reading *reading, const struct clr_value *value)
{
    bool is_pointer = value->kind == CLR_VALUE_MEMORY || value->kind == CLR_VALUE_NULL;

    if (is_pointer && reading->skips_buffers)
        return;
    add_number(reading, value->kind);
    if (value->kind == CLR_VALUE_BYTES || value->kind == CLR_VALUE_LOCAL)
        add_number(reading, value->size);
    if (value->kind == CLR_VALUE_MEMORY) {
        add_number(reading, value->offset);
        add_memory(reading, value->memory);
    }
    if (value->kind == CLR_VALUE_SAMPLER) {
        add_number(reading, value->sampler->settings.normalized);
        add_number(reading, value->sampler->settings.addressing);
        add_number(reading, value->sampler->settings.filter);
    }
}

static void add_launch(struct reading *reading, const struct clr_launch *launch)
{
    struct clr_kernel *kernel = launch->kernel;
    size_t program = kernel->program ? kernel->program->number : 0;
    struct launches *launches = launches_of(reading, kernel, program);

    add(reading, kernel->name, strlen(kernel->name));
    end_step(reading, COMMAND, kernel->name);
    add_program(reading, kernel);
    add(reading, &launch->range, sizeof launch->range);
    end_step(reading, RANGE, kernel->name);
    for (size_t i = 0; i < kernel->count; i++) {
        const struct clr_value *value = &launch->args[i];

        add_argument(reading, value);
        if (value->kind == CLR_VALUE_BYTES)
            add_value(reading, launches->series,
                      &(struct clr_value_series){
                          .kernel = kernel, .index = i, .program = program, .size = value->size},
                      launches->count, clr_value_bytes(value));
    }
    end_step(reading, ARGUMENTS, kernel->name);
    launches->count++;
    reading->calls->launches++;
}

static void add_side(struct reading *reading, struct clr_side side)
{
    side.place.memory = 0;
    add(reading, &side.place, sizeof side.place);
    add_memory(reading, side.memory);
}

static int add_upload(struct reading *reading, const struct clr_transfer *upload,
                      struct clr_error *err)
{
    if (upload->output) {
        add_number(reading, upload->output->number);
        add_number(reading, upload->output_offset);
        return 0;
    }
    for (size_t offset = 0; offset < upload->data.size; offset += UPLOAD_PART) {
        size_t size = MIN(upload->data.size - offset, UPLOAD_PART);
        g_autofree void *part =
            clr_reader_load_part(reading->reader, &upload->data, offset, size, err);

        if (!part)
            return -1;
        add(reading, part, size);
    }
    return 0;
}

static int add_fill(struct reading *reading, const struct clr_payload *pattern,
                    struct clr_error *err)
{
    g_autofree void *bytes = clr_reader_load(reading->reader, pattern, err);

    if (!bytes)
        return -1;
    add_number(reading, pattern->size);
    add_value(reading, reading->others,
              &(struct clr_value_series){.kind = CLR_SERIES_FILL, .size = pattern->size},
              reading->fills++, bytes);
    return 0;
}

static int add_transfer(struct reading *reading, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_transfer *transfer = &op->transfer;
    const char *name = clr_op_name(op->kind);

    end_step(reading, COMMAND, name);
    if (op->kind == CLR_OP_FILL && add_fill(reading, &transfer->data, err) < 0)
        return -1;
    add_side(reading, transfer->from);
    add_side(reading, transfer->to);
    add(reading, &transfer->extent, sizeof transfer->extent);
    end_step(reading, PLACE, name);
    if (op->kind != CLR_OP_WRITE)
        return 0;
    if (add_upload(reading, transfer, err) < 0)
        return -1;
    end_step(reading, CONTENTS, name);
    return 0;
}

static bool counts(const struct reading *reading, const struct clr_op *op)
{
    if (!clr_op_is(op, CLR_TRAIT_USES_MEMORY))
        return false;
    if (!reading->skips_buffers || op->kind == CLR_OP_LAUNCH)
        return true;
    return op->kind == CLR_OP_READ || (op->kind == CLR_OP_FILL && !op->transfer.patched);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct reading *reading = context;

    if (op->kind == CLR_OP_MISSING)
        return clr_op_fail_missing(op, err);
    if (!counts(reading, op))
        return 0;
    add_number(reading, op->kind);
    add_id(reading, reading->queues, op->queue ? op->queue->object.id : 0);
    if (!clr_launch_of(op))
        return add_transfer(reading, op, err);
    add_launch(reading, &op->launch);
    return 0;
}

struct clr_host_calls *clr_host_calls_read(struct clr_reader *reader, struct clr_patches *patches,
                                           bool skips_buffers, struct clr_error *err)
{
    struct clr_host_calls *calls = g_new0(struct clr_host_calls, 1);
    g_autoptr(GHashTable) memory = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) queues = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) kernels =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_launches);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    struct reading reading = {.calls = calls,
                              .reader = reader,
                              .skips_buffers = skips_buffers,
                              .memory = memory,
                              .queues = queues,
                              .programs = programs,
                              .kernels = kernels,
                              .others = others};
    struct clr_route route = {.sink = {take, &reading}};

    calls->steps = g_array_new(false, false, sizeof(struct step));
    calls->series = g_ptr_array_new_with_free_func(free_series);
    if (patches)
        route.filter = clr_patches_start(patches);
    if (clr_resolve(reader, route, NULL, err) < 0 || clr_reader_check_whole(reader, err) < 0)
        g_clear_pointer(&calls, clr_host_calls_free);
    return calls;
}

void clr_host_calls_free(struct clr_host_calls *calls)
{
    if (!calls)
        return;
    g_array_unref(calls->steps);
    g_ptr_array_unref(calls->series);
    g_free(calls);
}

static char *describe(const struct step *expected, const struct step *found)
{
    switch (expected->aspect == found->aspect ? found->aspect : COMMAND) {
    case PROGRAM:
        return g_strdup_printf("builds %s from another source, or with other options",
                               found->subject);
    case RANGE:
        return g_strdup_printf("launches %s over another range", found->subject);
    case ARGUMENTS:
        return g_strdup_printf("gives %s other memory", found->subject);
    case PLACE:
        return g_strdup_printf("makes %s of another size or place", found->subject);
    case CONTENTS:
        return g_strdup("uploads other bytes");
    default:
        return g_strdup_printf("goes on with %s in place of %s", found->subject, expected->subject);
    }
}

static bool have_like_series(const struct clr_host_calls *expected,
                             const struct clr_host_calls *found)
{
    bool are_alike = expected->series->len == found->series->len;

    for (guint i = 0; are_alike && i < found->series->len; i++) {
        const struct clr_value_series *one = expected->series->pdata[i];
        const struct clr_value_series *other = found->series->pdata[i];

        are_alike = one->kind == other->kind && one->size == other->size &&
                    one->bytes->len == other->bytes->len;
    }
    return are_alike;
}

char *clr_host_calls_difference(const struct clr_host_calls *expected,
                                const struct clr_host_calls *found)
{
    const struct step *old = (void *)expected->steps->data;
    const struct step *new = (void *)found->steps->data;

    if (expected->launches != found->launches)
        return g_strdup_printf("makes %zu launches in place of %zu", found->launches,
                               expected->launches);
    for (guint i = 0; i < MIN(expected->steps->len, found->steps->len); i++)
        if (old[i].digest != new[i].digest)
            return describe(&old[i], &new[i]);
    if (expected->steps->len != found->steps->len)
        return g_strdup_printf("makes %s transfers at its end",
                               found->steps->len > expected->steps->len ? "more" : "fewer");
    return have_like_series(expected, found) ? NULL : g_strdup("has other programs");
}
