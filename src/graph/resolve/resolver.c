/* The resolver's loop, and the records of queues, events and results. */
#include "base/texts.h"
#include "graph/resolve/state.h"

#include <CL/cl.h>

struct clr_summary clr_summary_copy(const struct clr_summary *summary)
{
    g_ptr_array_ref(summary->unrecorded);
    g_ptr_array_ref(summary->includes);
    g_ptr_array_ref(summary->patches);
    return *summary;
}

void clr_summary_clear(struct clr_summary *summary)
{
    g_clear_pointer(&summary->unrecorded, g_ptr_array_unref);
    g_clear_pointer(&summary->includes, g_ptr_array_unref);
    g_clear_pointer(&summary->patches, g_ptr_array_unref);
    *summary = (struct clr_summary){0};
}

char *clr_summary_unrecorded(const struct clr_summary *summary)
{
    GString *names;

    if (!summary->unrecorded || !summary->unrecorded->len)
        return NULL;
    names = g_string_new(NULL);
    for (guint i = 0; i < summary->unrecorded->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", (char *)summary->unrecorded->pdata[i]);
    return g_string_free(names, false);
}

static struct clr_object **recent_of(struct clr_resolver *resolver, uint64_t id)
{
    return &resolver->recent[id % CLR_COUNT(resolver->recent)];
}

void *clr_resolver_find(struct clr_resolver *resolver, uint64_t id, enum clr_object_kind kind)
{
    struct clr_object **recent = recent_of(resolver, id);

    if (!*recent || (*recent)->id != id)
        *recent = g_hash_table_lookup(resolver->objects, GSIZE_TO_POINTER(id));
    return *recent && (*recent)->kind == kind ? *recent : NULL;
}

static void count(struct clr_resolver *resolver, const struct clr_object *object, int change)
{
    if (object)
        clr_quota_use(&resolver->quotas,
                      object->kind == CLR_OBJECT_EVENT ? CLR_QUOTA_EVENTS : CLR_QUOTA_OBJECTS,
                      change);
}

static void forget(struct clr_resolver *resolver, uint64_t id)
{
    count(resolver, g_hash_table_lookup(resolver->objects, GSIZE_TO_POINTER(id)), -1);
    *recent_of(resolver, id) = NULL;
    g_hash_table_remove(resolver->objects, GSIZE_TO_POINTER(id));
}

void *clr_resolver_enter(struct clr_resolver *resolver, void *object)
{
    void *id = GSIZE_TO_POINTER(((struct clr_object *)object)->id);
    void *displaced = g_hash_table_lookup(resolver->objects, id);

    /* The op being made may point to it. */
    if (displaced)
        g_ptr_array_add(resolver->displaced, clr_ref(displaced));
    g_hash_table_insert(resolver->objects, id, object);
    count(resolver, displaced, -1);
    count(resolver, object, 1);
    resolver->summary->last_id = MAX(resolver->summary->last_id, GPOINTER_TO_SIZE(id));
    *recent_of(resolver, GPOINTER_TO_SIZE(id)) = object;
    return object;
}

/* Events of unrecorded calls are left out; the summary names those calls. */
void clr_resolver_set_waits(struct clr_resolver *resolver, struct clr_op *op,
                            struct clr_numbers events)
{
    if (!events.count)
        return;
    g_ptr_array_set_size(resolver->waits, 0);
    for (size_t i = 0; i < events.count; i++) {
        struct clr_event *event = clr_resolver_find(resolver, events.items[i], CLR_OBJECT_EVENT);

        if (event)
            g_ptr_array_add(resolver->waits, event);
    }
    op->wait_count = resolver->waits->len;
    op->waits = (struct clr_event **)resolver->waits->pdata;
}

const struct clr_kernel_setting *clr_resolver_setting(struct clr_resolver *resolver,
                                                      const struct clr_kernel *kernel)
{
    return &((const struct clr_kernel_state *)clr_find_entry(resolver->kernels, kernel))->setting;
}

int clr_resolver_emit(struct clr_resolver *resolver, struct clr_op *op, struct clr_error *err)
{
    const struct clr_filter *filter = &resolver->route.filter;
    struct clr_sink gates = {.take = clr_gates_take, .context = &resolver->gates};
    int64_t held = (int64_t)resolver->gates.held_bytes;
    int status;

    op->record = resolver->summary->records;
    clr_origins_follow(resolver->origins, op);
    status = filter->pass ? filter->pass(filter->context, op, gates, err)
                          : clr_gates_take(&resolver->gates, op, err);
    clr_quota_use(&resolver->quotas, CLR_QUOTA_HELD, (int64_t)resolver->gates.held_bytes - held);
    return status;
}

int clr_resolver_missing(struct clr_resolver *resolver, const char *what, struct clr_error *err)
{
    return clr_resolver_emit(resolver, &(struct clr_op){.kind = CLR_OP_MISSING, .missing = what},
                             err);
}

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
    forget(resolver, id);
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
    forget(resolver, record->read);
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

void clr_list_once(struct clr_resolver *resolver, GPtrArray *list, const char *text)
{
    const char *interned = clr_intern(text);

    if (g_ptr_array_find(list, interned, NULL))
        return;
    g_ptr_array_add(list, (void *)interned);
    clr_quota_use(&resolver->quotas, CLR_QUOTA_NAMES, 1);
    clr_quota_use(&resolver->quotas, CLR_QUOTA_TEXT, (int64_t)strlen(text));
}

/* The records that only add to what is known. */
static void take_note(struct clr_resolver *resolver, const struct clr_record *record)
{
    switch (record->kind) {
    case CLR_END:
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
    case CLR_UNWATCHED:
        resolver->summary->unwatched++;
        break;
    default:
        break;
    }
}

static int resolve_accepted(struct clr_resolver *resolver, const struct clr_record *record,
                            struct clr_error *err)
{
    if (clr_is_command(record->kind))
        return clr_resolve_command(resolver, record, err);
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
    case CLR_STORE:
    case CLR_LOAD:
        return clr_resolve_host_access(resolver, record, err);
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

int clr_resolver_take(struct clr_resolver *resolver, const struct clr_record *record,
                      struct clr_error *err)
{
    int status = 0;

    if (resolver->displaced->len)
        g_ptr_array_set_size(resolver->displaced, 0);
    if (record->kind == CLR_LAUNCH)
        clr_resolve_delta(resolver, &record->launch);
    if (record->status == CLR_NEVER_RETURNED)
        resolver->summary->ended_in = clr_record_schema(record->kind)->name;
    if (record->status < 0)
        resolver->summary->rejected++;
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
