/* The resolver's loop, and the records of queues, events and results. */
#include "graph/resolve/resolver.h"

#include "base/texts.h"
#include "graph/resolve/commands.h"
#include "graph/resolve/maps.h"
#include "graph/resolve/memory.h"
#include "graph/resolve/programs.h"
#include "trace/codec/functions.h"

#include <CL/cl.h>

static int add_queue(struct clr_resolver *resolver, const struct clr_queue_record *record,
                     struct clr_error *err)
{
    struct clr_queue *queue =
        clr_resolver_enter(resolver, clr_object_new(CLR_OBJECT_QUEUE, record->id));

    queue->properties = record->properties;
    queue->device = record->device;
    if (!(record->properties & CL_QUEUE_ON_DEVICE))
        return 0;
    return clr_resolver_emit(
        resolver, &(struct clr_op){.kind = CLR_OP_CREATE, .object = &queue->object}, err);
}

static void add_sampler(struct clr_resolver *resolver, const struct clr_sampler_record *record)
{
    struct clr_sampler *sampler = clr_object_new(CLR_OBJECT_SAMPLER, record->id);

    sampler->settings = *record;
    clr_resolver_enter(resolver, sampler);
}

static int add_user_event(struct clr_resolver *resolver, uint64_t id, struct clr_error *err)
{
    struct clr_op op = {.kind = CLR_OP_USER_EVENT,
                        .event =
                            clr_resolver_enter(resolver, clr_object_new(CLR_OBJECT_EVENT, id))};

    return clr_resolver_emit(resolver, &op, err);
}

static int set_event(struct clr_resolver *resolver, const struct clr_set_event_record *record,
                     struct clr_error *err)
{
    struct clr_op op = {.kind = CLR_OP_SET_EVENT,
                        .event = clr_resolver_find(resolver, record->event, CLR_OBJECT_EVENT),
                        .aborts = record->outcome < 0};

    return op.event ? clr_resolver_emit(resolver, &op, err) : 0;
}

static int rewrite(struct clr_resolver *resolver, const struct clr_rewrite_record *record,
                   struct clr_error *err)
{
    struct clr_op op = {.kind = CLR_OP_REWRITE,
                        .transfer = {.data = record->data, .write_id = record->write}};

    return clr_resolver_emit(resolver, &op, err);
}

static int release(struct clr_resolver *resolver, uint64_t id, struct clr_error *err)
{
    struct clr_memory *memory = clr_resolver_find(resolver, id, CLR_OBJECT_MEMORY);
    int status = 0;

    if (memory && clr_memory_is_allocation(memory))
        resolver->live_allocations--;
    g_hash_table_remove(resolver->includes, GSIZE_TO_POINTER(id));
    if (memory)
        status = clr_resolver_emit(resolver,
                                   &(struct clr_op){.kind = CLR_OP_RELEASE, .memory = memory}, err);
    clr_resolver_forget(resolver, id);
    return status;
}

static int result(struct clr_resolver *resolver, const struct clr_result_record *record,
                  bool is_digest, struct clr_error *err)
{
    struct clr_output *output = clr_resolver_find(resolver, record->read, CLR_OBJECT_OUTPUT);
    struct clr_op op = {
        .kind = CLR_OP_RESULT,
        .transfer = {.output = output, .data = record->data, .is_digest = is_digest}};
    int status;

    if (!output)
        return 0;
    if (is_digest ? record->data.size != CLR_DIGEST_SIZE
                  : record->data.size && record->data.size != output->size)
        return clr_fail(err, CLR_BAD_INPUT, "%s is damaged: the result of read%zu has another size",
                        clr_reader_path(resolver->reader), output->number);
    clr_resolve_map_result(resolver, record->read, &record->data, is_digest);
    status = clr_resolver_emit(resolver, &op, err);
    clr_resolver_forget(resolver, record->read);
    return status;
}

static int synchronise(struct clr_resolver *resolver, enum clr_op_kind kind, uint64_t queue,
                       struct clr_numbers events, struct clr_error *err)
{
    struct clr_op op = {.kind = kind,
                        .queue = clr_resolver_find(resolver, queue, CLR_OBJECT_QUEUE)};

    clr_resolver_set_waits(resolver, &op, events);
    return op.queue || op.wait_count ? clr_resolver_emit(resolver, &op, err) : 0;
}

/* The records that only add to what is known. */
static void take_note(struct clr_resolver *resolver, const struct clr_record *record)
{
    switch (record->kind) {
    case CLR_RETURNED:
        resolver->open_calls--;
        break;
    case CLR_END:
        if (resolver->open_calls > 0 && *record->end.cut_short && !resolver->summary->ended_in)
            resolver->summary->ended_in = "call";
        resolver->summary->exit_status = record->end.exit_status;
        resolver->summary->stalled_seconds = record->end.stalled_seconds;
        if (*record->end.cut_short)
            resolver->summary->cut_short = clr_intern(record->end.cut_short);
        break;
    case CLR_TALLY:
        resolver->summary->arguments_set = record->tally.arguments_set;
        break;
    case CLR_UNRECORDED:
        clr_list_once(resolver, resolver->summary->unrecorded, record->unrecorded.call);
        break;
    case CLR_PATCH:
        clr_list_once(resolver, resolver->summary->patches, record->patch.text);
        break;
    case CLR_WINDOW:
        clr_quota_use(&resolver->quotas, CLR_QUOTA_TEXT, (int64_t)strlen(record->window.kernel));
        resolver->summary->window = record->window;
        resolver->summary->window.kernel = clr_intern(record->window.kernel);
        break;
    case CLR_CONTEXT:
        resolver->summary->device_memory =
            MAX(resolver->summary->device_memory, record->context.memory);
        break;
    case CLR_SAMPLER:
        add_sampler(resolver, &record->sampler);
        break;
    case CLR_MAPPED:
        clr_resolve_mapped(resolver, &record->mapped);
        break;
    case CLR_PRINTED:
        resolver->summary->printed_size += record->printed.data.size;
        break;
    case CLR_UNWATCHED:
        resolver->summary->unwatched++;
        break;
    default:
        break;
    }
}

static int resolve_command(struct clr_resolver *resolver, const struct clr_record *record,
                           struct clr_error *err)
{
    const struct clr_command *command = &record->command;
    struct clr_op op = {.transfer = {.initial = false}};

    if (command->event)
        op.event = clr_resolver_enter(resolver, clr_object_new(CLR_OBJECT_EVENT, command->event));
    op.queue = clr_resolver_find(resolver, command->queue, CLR_OBJECT_QUEUE);
    if (!op.queue || op.queue->properties & CL_QUEUE_ON_DEVICE)
        return clr_resolver_missing(resolver, "a queue that the trace does not hold", err);
    clr_resolver_set_waits(resolver, &op, command->waits);
    if (record->kind == CLR_MAP)
        return clr_resolve_map(resolver, &op, &record->map, err);
    if (record->kind == CLR_UNMAP)
        return clr_resolve_unmap(resolver, &op, &record->unmap, err);
    return clr_resolve_command(resolver, &op, record, err);
}

static int resolve_accepted(struct clr_resolver *resolver, const struct clr_record *record,
                            struct clr_error *err)
{
    if (clr_is_command(record->kind))
        return resolve_command(resolver, record, err);
    switch (record->kind) {
    case CLR_QUEUE:
        return add_queue(resolver, &record->queue, err);
    case CLR_BUFFER:
    case CLR_SUB_BUFFER:
    case CLR_IMAGE:
    case CLR_PIPE:
    case CLR_ALLOCATION:
        return clr_resolve_memory(resolver, record, err);
    case CLR_CONTENTS:
    case CLR_LOAD:
        return clr_resolve_host_access(resolver, record, err);
    case CLR_STORE:
        return clr_resolve_store(resolver, &record->store, err);
    case CLR_SOURCE:
    case CLR_BINARY:
    case CLR_SPIRV:
    case CLR_BUILT_IN:
    case CLR_REVISION:
    case CLR_CONSTANT:
    case CLR_INCLUDE:
    case CLR_BUILD:
    case CLR_COMPILE:
    case CLR_LINK:
    case CLR_KERNEL:
        return clr_resolve_program(resolver, record, err);
    case CLR_DIGEST:
        return result(resolver,
                      &(struct clr_result_record){record->digest.read, record->digest.data}, true,
                      err);
    case CLR_RELEASE:
        return release(resolver, record->release.id, err);
    case CLR_RESULT:
        return result(resolver, &record->result, false, err);
    case CLR_REWRITE:
        return rewrite(resolver, &record->rewrite, err);
    case CLR_USER_EVENT:
        return add_user_event(resolver, record->user_event.id, err);
    case CLR_SET_EVENT:
        return set_event(resolver, &record->set_event, err);
    case CLR_FLUSH:
        return synchronise(resolver, CLR_OP_FLUSH, record->flush.queue, (struct clr_numbers){0},
                           err);
    case CLR_FINISH:
        return synchronise(resolver, CLR_OP_FINISH, record->finish.queue, (struct clr_numbers){0},
                           err);
    case CLR_WAIT:
        return synchronise(resolver, CLR_OP_WAIT, 0, record->wait.events, err);
    default:
        take_note(resolver, record);
        return 0;
    }
}

/* A call that has a record of another kind too is named by that one, which comes after it. */
static void note_call(struct clr_resolver *resolver, const struct clr_record *record)
{
    const struct clr_function *function =
        record->status == CLR_NEVER_RETURNED ? clr_function_find(record->call.function) : NULL;

    if (function)
        resolver->summary->ended_in = resolver->summary->last_function = function->name;
    if (record->status == CLR_RETURNS_LATER)
        resolver->open_calls++;
}

int clr_resolver_take(struct clr_resolver *resolver, const struct clr_record *record,
                      struct clr_error *err)
{
    bool is_skipped = false;
    int status = 0;

    if (resolver->displaced->len)
        g_ptr_array_set_size(resolver->displaced, 0);
    if (record->kind == CLR_LAUNCH)
        is_skipped = clr_resolve_delta(resolver, record) && resolver->route.skips_repeats;
    if (record->is_from_later_release && record->kind != CLR_UNRECORDED)
        clr_list_once(resolver, resolver->summary->unrecorded,
                      "fields that only a newer clreplay knows");
    if (record->kind == CLR_CALL)
        note_call(resolver, record);
    else if (record->status == CLR_NEVER_RETURNED)
        resolver->summary->ended_in = clr_record_schema(record->kind)->name;
    if (record->status == CLR_NEVER_RETURNED && record->kind == CLR_LAUNCH && record->launch.object)
        resolver->summary->last_function = "clEnqueueNDRangeKernel";
    if (record->status < 0 && record->kind != CLR_CALL)
        resolver->summary->rejected++;
    else if (is_skipped)
        resolver->summary->launches++;
    else
        status = resolve_accepted(resolver, record, err);
    resolver->summary->records++;
    return status == 0 && resolver->quotas.exceeded ? clr_quotas_fail(&resolver->quotas, err)
                                                    : status;
}

/* Reads that the program never waited for still get a result, without bytes. */
static int end_outputs(struct clr_resolver *resolver, struct clr_error *err)
{
    g_autoptr(GList) objects = g_hash_table_get_values(resolver->objects);

    for (const GList *link = objects; link; link = link->next) {
        const struct clr_object *object = link->data;

        if (object->kind == CLR_OBJECT_OUTPUT &&
            result(resolver, &(struct clr_result_record){.read = object->id}, false, err) < 0)
            return -1;
    }
    return 0;
}

int clr_resolver_step(struct clr_resolver *resolver, bool *has_ended, struct clr_error *err)
{
    const struct clr_route *route = &resolver->route;
    struct clr_record record;
    int count = clr_reader_next(resolver->reader, &record, err);

    *has_ended = count == 0;
    if (count <= 0)
        return *has_ended ? end_outputs(resolver, err) : -1;
    return route->observe ? route->observe(route->sink.context, resolver, &record, err)
                          : clr_resolver_take(resolver, &record, err);
}

void clr_resolver_skip_as(struct clr_resolver *resolver, const struct clr_route *route)
{
    resolver->route.skips_changes = route->skips_changes;
    resolver->route.skips_repeats = route->skips_repeats;
}

static void clear_kernel_state(void *entry)
{
    struct clr_kernel_state *state = entry;

    g_array_unref(state->values);
    g_clear_pointer(&state->earlier, g_ptr_array_unref);
}

static void clear_revision(void *entry)
{
    g_bytes_unref(*(GBytes **)entry);
}

struct clr_resolver *clr_resolver_new(struct clr_reader *reader, struct clr_route route,
                                      struct clr_summary *summary)
{
    struct clr_resolver *resolver = g_new(struct clr_resolver, 1);

    *resolver = (struct clr_resolver){
        .reader = reader,
        .summary = summary,
        .route = route,
        .gates = {.sink = route.sink},
        .kernels = clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(struct clr_kernel_state),
                                        clear_kernel_state),
        .revisions = clr_object_table_new(CLR_OBJECT_PROGRAM, sizeof(GBytes *), clear_revision),
        .origins = clr_origins_new(),
        .objects = g_hash_table_new_full(NULL, NULL, NULL, clr_unref),
        .displaced = g_ptr_array_new_with_free_func(clr_unref),
        .includes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .maps = g_hash_table_new_full(NULL, NULL, NULL, clr_open_map_free),
        .waits = g_ptr_array_new(),
    };
    clr_quotas_init(&resolver->quotas, reader);
    clr_summary_clear(summary);
    summary->unrecorded = g_ptr_array_new();
    summary->includes = g_ptr_array_new();
    summary->patches = g_ptr_array_new();
    return resolver;
}

void clr_resolver_free(struct clr_resolver *resolver)
{
    clr_gates_clear(&resolver->gates);
    clr_quotas_clear(&resolver->quotas);
    g_hash_table_unref(resolver->objects);
    g_ptr_array_unref(resolver->displaced);
    g_ptr_array_unref(resolver->waits);
    g_hash_table_unref(resolver->includes);
    g_hash_table_unref(resolver->maps);
    clr_object_table_free(resolver->kernels);
    clr_object_table_free(resolver->revisions);
    clr_object_table_free(resolver->origins);
    clr_unref(resolver->address_space);
    g_free(resolver);
}

int clr_resolve(struct clr_reader *reader, struct clr_route route, struct clr_summary *summary,
                struct clr_error *err)
{
    struct clr_summary unwanted = {0};
    struct clr_resolver *resolver = clr_resolver_new(reader, route, summary ? summary : &unwanted);
    bool has_ended = false;
    int status = 0;

    clr_reader_rewind(reader);
    while (status == 0 && !has_ended)
        status = clr_resolver_step(resolver, &has_ended, err);
    clr_resolver_free(resolver);
    clr_summary_clear(&unwanted);
    return status;
}
