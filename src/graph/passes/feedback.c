#include "graph/passes/feedback.h"

#include "graph/access.h"

#include <CL/cl.h>

#define CHECK \
    "Add the program to a sweep, as `-- PROGRAM`: some runs of it then show whether it reacts, " \
    "and " \
    "if so it gives each row, as with --rerun. "
#define LIVE "; `clreplay record --set` patches the program itself"

static const char *ways_on(const struct clr_feedback *feedback)
{
    if (!feedback->has_mapped_patch)
        return CHECK "If you know that it does not, add --open-loop to use the recorded ones, or "
                     "--open-loop=read0-3 to vouch for some reads only" LIVE;
    return CHECK "The host can also store over patched bytes in a map, and a store of the value "
                 "that was there in the recording leaves no record. If it neither does that nor "
                 "reacts, add --open-loop to use the recorded commands" LIVE;
}

/* The bytes of one root that have each mark. */
struct marked_bytes {
    struct clr_spans patched, fed;
};

static void clear_marked_bytes(void *entry)
{
    clr_spans_clear(&((struct marked_bytes *)entry)->patched);
    clr_spans_clear(&((struct marked_bytes *)entry)->fed);
}

static struct marked_bytes *marked(struct clr_feedback *feedback, const struct clr_memory *root)
{
    return clr_entry_of(feedback->roots, root);
}

void clr_feedback_clear(struct clr_feedback *feedback)
{
    clr_object_table_free(feedback->roots);
    clr_object_table_free(feedback->outputs);
    clr_spans_clear(&feedback->vouched);
    *feedback = (struct clr_feedback){0};
}

struct clr_marks clr_feedback_marks(const struct clr_feedback *feedback,
                                    const struct clr_output *output)
{
    const struct clr_marks *marks = output ? clr_find_entry(feedback->outputs, output) : NULL;

    return marks ? *marks : (struct clr_marks){0};
}

bool clr_feedback_is_vouched_for(const struct clr_feedback *feedback,
                                 const struct clr_output *output)
{
    return clr_spans_touch(&feedback->vouched,
                           (struct clr_span){output->number, output->number + 1});
}

/* Whether the output may have a patched value, and the host may act on that. */
static bool may_steer_host(const struct clr_feedback *feedback, const struct clr_output *output)
{
    return clr_feedback_marks(feedback, output).patched &&
           !clr_feedback_is_vouched_for(feedback, output);
}

static void see(struct clr_feedback *feedback, const char *how, uint64_t number)
{
    if (!feedback->seen)
        g_snprintf(feedback->cause, sizeof feedback->cause, "%s%zu", how, number);
    feedback->seen = true;
}

static bool reads_all(const struct clr_transfer *read)
{
    struct clr_memory *memory = read->from.memory;

    if (memory->image.type)
        return memcmp(&read->extent, &memory->image.extent, sizeof read->extent) == 0;
    return clr_transfer_size(read) == clr_memory_owner(memory)->size;
}

static bool is_fine_grained(struct clr_memory *memory)
{
    return clr_memory_owner(memory)->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
}

/* Whether the op can shape an output. The program does not choose the range of a direct read. In
 * fine-grained memory, a store of the value that was there leaves no record. */
static bool is_choice(const struct clr_op *op)
{
    if (clr_read_of(op))
        return !op->direct &&
               (!reads_all(&op->transfer) || is_fine_grained(op->transfer.from.memory));
    return op->kind == CLR_OP_MARKER ? op->shown.ends : clr_op_is_command(op);
}

/* Some uploads show that the host had the memory before it, with no output to say what it found. */
static void follow_upload(struct clr_feedback *feedback, const struct clr_op *op)
{
    const struct clr_transfer *write = &op->transfer;
    struct clr_access access;

    if (may_steer_host(feedback, write->reworked))
        see(feedback, "read", write->reworked->number);
    if (!clr_next_access(op, &(size_t){0}, &access) ||
        !clr_spans_touch(&marked(feedback, access.root)->patched, access.span))
        return;
    if (write->merged)
        see(feedback, "the map for writing that ends at record ", op->record);
    else if (op->direct && write->way != CLR_INPUT_BY_MAP && !is_fine_grained(write->to.memory))
        see(feedback, "memory that it changes without a command, at record ", op->record);
}

static void follow_map(struct clr_feedback *feedback, const struct clr_op *op)
{
    const struct clr_shown *shown = &op->shown;
    bool is_patched = clr_spans_touch(&marked(feedback, shown->root)->patched, shown->span);

    feedback->has_mapped_patch |= is_patched;
    if (!shown->ends && is_patched)
        see(feedback, "the map for writing at record ", op->record);
    /* The host may have stored the very bytes that were there in the recording. */
    if (shown->ends && feedback->seen)
        clr_spans_add(&marked(feedback, shown->root)->fed, shown->span);
}

static struct clr_host_array *find_array(struct clr_feedback *feedback, uint64_t id)
{
    for (size_t i = 0; i < feedback->array_count; i++)
        if (feedback->arrays[i].id == id)
            return &feedback->arrays[i];
    return NULL;
}

static void expose(struct clr_feedback *feedback, struct clr_memory *memory, uint64_t record)
{
    const struct clr_memory *owner = clr_memory_owner(memory);

    if (!(owner->flags & CL_MEM_USE_HOST_PTR) || find_array(feedback, owner->object.id))
        return;
    if (feedback->array_count == CLR_FEEDBACK_HISTORY)
        see(feedback, "one of many CL_MEM_USE_HOST_PTR arrays, by record ", record);
    else
        feedback->arrays[feedback->array_count++] = (struct clr_host_array){.id = owner->object.id};
}

/* On a CPU, a program finds results in its own array once it has waited, with or without a map. */
static void follow_host_arrays(struct clr_feedback *feedback, const struct clr_op *op, bool patched)
{
    bool is_transfer = clr_op_has_transfer(op);
    struct clr_host_array *array;

    for (size_t i = 0; patched && i < clr_op_argument_count(op); i++)
        if (op->launch.args[i].kind == CLR_VALUE_MEMORY &&
            clr_param_looks_written(&op->launch.kernel->params[i]) &&
            clr_may_write(op->launch.kernel, i, op->launch.args[i].memory) &&
            !(op->launch.args[i].memory->flags & CL_MEM_READ_ONLY))
            expose(feedback, op->launch.args[i].memory, op->record);
    if (is_transfer && op->transfer.patched && !op->transfer.way)
        return;
    /* A patched input is what the program itself would have had there. */
    if (patched && is_transfer && op->transfer.to.memory && !op->transfer.patched)
        expose(feedback, op->transfer.to.memory, op->record);
    if (clr_read_of(op) && op->transfer.output->object.id && reads_all(&op->transfer) &&
        (array = find_array(feedback, clr_memory_owner(op->transfer.from.memory)->object.id)))
        *array = feedback->arrays[--feedback->array_count];
    if (clr_op_is(op, CLR_TRAIT_HOST_WAITS) ||
        (op->blocking && !op->direct && !(is_transfer && op->transfer.initial)))
        for (size_t i = 0; i < feedback->array_count; i++)
            feedback->arrays[i].settled = true;
}

static const struct clr_repeated_read *follow_rounds(struct clr_feedback *feedback,
                                                     const struct clr_output *output)
{
    struct clr_repeated_read *read = NULL;

    for (size_t i = 0; i < MIN(feedback->read_count, CLR_FEEDBACK_HISTORY); i++)
        if (feedback->reads[i].memory == output->place.memory &&
            feedback->reads[i].kernel == output->origin.kernel)
            read = &feedback->reads[i];
    if (!read) {
        read = &feedback->reads[feedback->read_count++ % CLR_FEEDBACK_HISTORY];
        *read = (struct clr_repeated_read){.memory = output->place.memory,
                                           .kernel = output->origin.kernel};
    } else if (read->launches < feedback->launches) {
        read->earlier_rounds++;
        read->patched_earlier |= read->patched;
    }
    read->output = output->number;
    read->launches = feedback->launches;
    read->patched = may_steer_host(feedback, output);
    return read;
}

/* If a loop may go on, its own reads are still right, as long as no earlier round was patched. */
static void mark_output(struct clr_feedback *feedback, const struct clr_output *output,
                        struct clr_marks marks)
{
    struct clr_marks *entry = clr_entry_of(feedback->outputs, output);
    const struct clr_repeated_read *read;

    *entry = marks;
    if (!output->object.id)
        return;
    read = follow_rounds(feedback, output);
    entry->fed |= feedback->loop_may_go_on && (!read->earlier_rounds || read->patched_earlier);
}

/* The marks that an op has apart from the memory that it reads. */
static struct clr_marks own_marks(struct clr_feedback *feedback, const struct clr_op *op)
{
    const struct clr_transfer *transfer = &op->transfer;

    if (clr_read_of(op))
        return (struct clr_marks){.fed = feedback->seen && is_choice(op)};
    for (size_t i = 0; i < feedback->array_count; i++)
        if (feedback->arrays[i].settled)
            see(feedback, "a CL_MEM_USE_HOST_PTR array, after a wait before record ", op->record);
    if (clr_launch_of(op))
        return (struct clr_marks){.patched = clr_launch_is_patched(&op->launch),
                                  .fed = feedback->seen};
    if (op->kind == CLR_OP_WRITE)
        follow_upload(feedback, op);
    return (struct clr_marks){
        .patched = transfer->patched || clr_feedback_marks(feedback, transfer->output).patched,
        .fed = feedback->seen,
    };
}

static void set_mark(struct clr_spans *spans, const struct clr_access *access, bool mark)
{
    if (mark)
        clr_spans_add(spans, access->span);
    else if (!access->reads)
        clr_spans_remove(spans, access->span);
}

static struct clr_marks follow_data(struct clr_feedback *feedback, const struct clr_op *op)
{
    struct clr_marks marks = own_marks(feedback, op);
    struct clr_access access;

    CLR_EACH_ACCESS (op, access) {
        marks.patched |=
            access.reads && clr_spans_touch(&marked(feedback, access.root)->patched, access.span);
        marks.fed |=
            access.reads && clr_spans_touch(&marked(feedback, access.root)->fed, access.span);
    }
    CLR_EACH_ACCESS (op, access) {
        if (access.writes) {
            set_mark(&marked(feedback, access.root)->patched, &access, marks.patched);
            set_mark(&marked(feedback, access.root)->fed, &access, marks.fed);
        }
    }
    return marks;
}

void clr_feedback_follow(struct clr_feedback *feedback, const struct clr_op *op)
{
    struct clr_marks marks = {0};

    if (!feedback->roots) {
        feedback->roots = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(struct marked_bytes),
                                               clear_marked_bytes);
        feedback->outputs = clr_object_table_new(CLR_OBJECT_OUTPUT, sizeof marks, NULL);
    }
    /* That a launch no longer writes the recorded buffer is an effect of the patch too. */
    if (op->kind == CLR_OP_BYPASS)
        clr_spans_add(&marked(feedback, op->memory->root)->patched, clr_memory_span(op->memory));
    if (clr_op_is(op, CLR_TRAIT_USES_MEMORY))
        marks = follow_data(feedback, op);
    if (op->shown.root)
        follow_map(feedback, op);
    follow_host_arrays(feedback, op, marks.patched);
    if (is_choice(op))
        feedback->choices++;
    if (clr_launch_of(op))
        feedback->launches++;
    if (clr_read_of(op))
        mark_output(feedback, op->transfer.output, marks);
}

void clr_feedback_observe(struct clr_feedback *feedback, const struct clr_output *output)
{
    struct clr_marks *marks = clr_find_entry(feedback->outputs, output);

    if (!marks || !may_steer_host(feedback, output) || feedback->seen)
        return;
    see(feedback, "read", output->number);
    for (size_t i = 0; i < MIN(feedback->read_count, CLR_FEEDBACK_HISTORY); i++) {
        const struct clr_repeated_read *read = &feedback->reads[i];

        if (read->output != output->number)
            continue;
        /* Patched rounds can give the recorded bytes, as a flag does that says "go on". */
        marks->fed |= read->patched_earlier;
        feedback->loop_may_go_on = read->patched_earlier || read->earlier_rounds > 1;
    }
}

int clr_feedback_check(const struct clr_feedback *feedback, const struct clr_output *output,
                       struct clr_error *err)
{
    char name[32];

    if (!clr_feedback_marks(feedback, output).fed)
        return 0;
    g_snprintf(name, sizeof name, "read%zu", output->number);
    if (feedback->loop_may_go_on)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a patched value reaches the host in %s, which the program reads in a "
                        "loop. The commands that follow, and so its results, may depend on that "
                        "value, and the host is not in the trace. %s",
                        feedback->cause, ways_on(feedback));
    return clr_fail(err, CLR_BAD_INPUT,
                    "a patched value reaches the host in %s, and later commands shape %s. "
                    "They may depend on that value, and the host is not in the trace. %s",
                    feedback->cause, output->object.id ? name : "the buffer that is asked for",
                    ways_on(feedback));
}

int clr_feedback_check_timed(const struct clr_feedback *feedback, const struct clr_launch *launch,
                             struct clr_error *err)
{
    if (!feedback->seen)
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "a patched value reaches the host in %s, and launches of %s follow whose time "
                    "is measured. They may depend on that value, and the host is not in the "
                    "trace. %s. If the outputs should stay as recorded, --verify serves",
                    feedback->cause, launch->kernel->name, ways_on(feedback));
}
