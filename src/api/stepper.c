/* Stepping. The host knows how each state was reached, so it can bring any worker there. */
#include "api/objects.h"
#include "patch/ndarray.h"
#include "replay/protocol/shared_memory.h"

#include <clreplay/step.h>

struct write {
    uint64_t stop; /* It was made at this stop. */
    char *name;
    size_t offset;
    GBytes *bytes;
};

/* A stop, as step_messages.h numbers them, and the writes on the way there. */
struct state {
    uint64_t stop;
    GPtrArray *writes;
};

struct snapshot {
    struct state state;
    GBytes *memory; /* It is NULL if only a replay can restore the state. */
};

struct clr_stepper {
    struct clr_replay *replay; /* This is a copy, which holds the session. */
    struct clr_message set_up;
    struct state state;
    bool worker_has_state; /* Without it, the worker must replay from the start. */
    GHashTable *snapshots; /* These are by their numbers. */
    int snapshots_taken;
    struct clr_ndarray array; /* This is the latest that was read. */
};

static void clear_write(void *write)
{
    g_free(((struct write *)write)->name);
    g_bytes_unref(((struct write *)write)->bytes);
}

static void release_write(void *write)
{
    g_rc_box_release_full(write, clear_write);
}

/* The state at `stop`, with those of the model's writes that were made up to there. */
static struct state state_at(const struct state *model, uint64_t stop)
{
    struct state state = {.stop = stop, .writes = g_ptr_array_new_with_free_func(release_write)};

    for (guint i = 0; model && i < model->writes->len; i++)
        if (((const struct write *)model->writes->pdata[i])->stop <= stop)
            g_ptr_array_add(state.writes, g_rc_box_acquire(model->writes->pdata[i]));
    return state;
}

static void free_snapshot(void *snapshot)
{
    g_ptr_array_unref(((struct snapshot *)snapshot)->state.writes);
    g_bytes_unref(((struct snapshot *)snapshot)->memory);
    g_free(snapshot);
}

static int ask_and_listen(struct clr_stepper *stepper, struct clr_message request,
                          struct clr_listener listener, struct clr_outcome *outcome,
                          struct clr_error *err)
{
    if (clr_session_ask(stepper->replay->session, &request, listener, outcome, err) < 0)
        return -1;
    return outcome->report.code ? clr_report_error(&outcome->report, err) : 0;
}

static int ask(struct clr_stepper *stepper, struct clr_message request, struct clr_error *err)
{
    struct clr_outcome outcome;

    return ask_and_listen(stepper, request, (struct clr_listener){0}, &outcome, err);
}

static int send_run_to(struct clr_stepper *stepper, uint64_t stop, struct clr_error *err)
{
    return ask(stepper, (struct clr_message){.kind = CLR_MESSAGE_RUN_TO, .run_to = {stop}}, err);
}

static int rewind_worker(struct clr_stepper *stepper, struct clr_error *err)
{
    const struct clr_message request = {.kind = CLR_MESSAGE_REWIND};
    struct clr_outcome outcome = {0};
    int status = ask_and_listen(stepper, request, (struct clr_listener){0}, &outcome, err);

    return outcome.report.needs_fresh_worker ? ask(stepper, request, err) : status;
}

static int ask_with_bytes(struct clr_stepper *stepper, struct clr_message request, GBytes *bytes,
                          struct clr_error *err)
{
    size_t size = g_bytes_get_size(bytes);
    unsigned char *shared = clr_session_map(stepper->replay->session, size, err);

    if (!shared)
        return -1;
    if (size)
        memcpy(shared, g_bytes_get_data(bytes, NULL), size);
    return ask(stepper, request, err);
}

static int send_write(struct clr_stepper *stepper, const struct write *write, struct clr_error *err)
{
    struct clr_message request = {.kind = CLR_MESSAGE_WRITE_MEMORY,
                                  .write_memory = {.name = write->name,
                                                   .offset = write->offset,
                                                   .size = g_bytes_get_size(write->bytes)}};

    return ask_with_bytes(stepper, request, write->bytes, err);
}

/* Brings the worker to the state from the start of the trace. */
static int replay_to(struct clr_stepper *stepper, const struct state *state, struct clr_error *err)
{
    if (rewind_worker(stepper, err) < 0)
        return -1;
    for (guint i = 0; i < state->writes->len; i++) {
        const struct write *write = state->writes->pdata[i];

        if (send_run_to(stepper, write->stop, err) < 0 || send_write(stepper, write, err) < 0)
            return -1;
    }
    return send_run_to(stepper, state->stop, err);
}

/* Takes the state's writes. The stepper moves there only if `status` says that the worker has. */
static int arrive(struct clr_stepper *stepper, struct state state, int status)
{
    stepper->worker_has_state = status == 0;
    g_ptr_array_unref(status == 0 ? stepper->state.writes : state.writes);
    if (status == 0)
        stepper->state = state;
    return status;
}

/* End the call even after a failure. */
static int begin_call(struct clr_stepper *stepper, struct clr_error *err)
{
    struct clr_replay *replay = stepper->replay;
    int status = clr_replay_begin_call_of(replay, "stepper", err);

    if (status <= 0)
        return status;
    stepper->worker_has_state = false;
    clr_session_set_up(replay->session, &stepper->set_up);
    return 0;
}

/* The same for a call that works at the present stop. */
static int begin_call_at_stop(struct clr_stepper *stepper, struct clr_error *err)
{
    if (begin_call(stepper, err) < 0)
        return -1;
    if (!stepper->worker_has_state && replay_to(stepper, &stepper->state, err) < 0)
        return -1;
    stepper->worker_has_state = true;
    return 0;
}

static int end_call(struct clr_stepper *stepper, int status)
{
    clr_replay_end_call(stepper->replay);
    return status;
}

struct clr_stepper *clr_stepper_new(const struct clr_replay *replay, struct clr_error *err)
{
    struct clr_replay *copy = clr_replay_copy(replay, err);
    struct clr_stepper *stepper;

    if (!copy)
        return NULL;
    stepper = g_new0(struct clr_stepper, 1);
    stepper->replay = copy;
    stepper->set_up = (struct clr_message){
        .kind = CLR_MESSAGE_START_STEPPING,
        .start_stepping = {.sets = clr_texts_of_array(stepper->replay->patches)}};
    stepper->state = state_at(NULL, CLR_STOP_AT_START);
    stepper->snapshots = g_hash_table_new_full(NULL, NULL, NULL, free_snapshot);
    if (end_call(stepper, begin_call_at_stop(stepper, err)) < 0)
        g_clear_pointer(&stepper, clr_stepper_free);
    return stepper;
}

void clr_stepper_free(struct clr_stepper *stepper)
{
    if (!stepper)
        return;
    clr_replay_free(stepper->replay);
    g_ptr_array_unref(stepper->state.writes);
    g_hash_table_unref(stepper->snapshots);
    g_free(stepper);
}

static int move(struct clr_stepper *stepper, uint64_t stop, struct clr_error *err)
{
    struct state state = state_at(&stepper->state, stop);
    int status = begin_call(stepper, err);

    if (status == 0 && stepper->worker_has_state && stop >= stepper->state.stop)
        status = send_run_to(stepper, stop, err);
    else if (status == 0)
        status = replay_to(stepper, &state, err);
    return end_call(stepper, arrive(stepper, state, status));
}

int clr_stepper_run_to(struct clr_stepper *stepper, uint64_t launch, struct clr_error *err)
{
    return move(stepper, clr_stop_before(launch), err);
}

int clr_stepper_run_through(struct clr_stepper *stepper, uint64_t launch, struct clr_error *err)
{
    return move(stepper, clr_stop_before(launch) + 1, err);
}

struct listing {
    GArray *objects;
    GStringChunk *texts;
};

static int add_to_listing(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct listing *listing = context;
    const struct clr_memory_object_message *found = &message->memory_object;
    struct clr_memory_object object;

    if (message->kind != CLR_MESSAGE_MEMORY_OBJECT)
        return clr_fail_garbled(err);
    object = (struct clr_memory_object){.name = g_string_chunk_insert(listing->texts, found->name),
                                        .id = found->id,
                                        .kind = g_string_chunk_insert(listing->texts, found->kind),
                                        .type = g_string_chunk_insert(listing->texts, found->type),
                                        .size = found->size};
    g_array_append_val(listing->objects, object);
    return 0;
}

int clr_stepper_walk_memory(struct clr_stepper *stepper,
                            bool (*visit)(void *context, const struct clr_memory_object *memory),
                            void *context, struct clr_error *err)
{
    g_autoptr(GArray) objects = g_array_new(false, false, sizeof(struct clr_memory_object));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(BUFSIZ);
    struct listing listing = {.objects = objects, .texts = texts};
    struct clr_outcome outcome;
    int status = begin_call_at_stop(stepper, err);

    if (status == 0)
        status = ask_and_listen(stepper, (struct clr_message){.kind = CLR_MESSAGE_LIST_MEMORY},
                                (struct clr_listener){add_to_listing, &listing}, &outcome, err);
    end_call(stepper, status);
    for (guint i = 0; status == 0 && i < objects->len; i++)
        if (!visit(context, &g_array_index(objects, struct clr_memory_object, i)))
            return 1;
    return status;
}

/* Without `as_array`, the array is one of bytes. */
static int read_memory(struct clr_stepper *stepper, const char *name, bool as_array,
                       struct clr_error *err)
{
    struct clr_message request = {.kind = CLR_MESSAGE_READ_MEMORY,
                                  .read_memory = {.name = name, .as_array = as_array}};
    struct clr_outcome outcome;
    const void *bytes;

    if (begin_call_at_stop(stepper, err) < 0 ||
        ask_and_listen(stepper, request, (struct clr_listener){0}, &outcome, err) < 0 ||
        clr_session_shared_arrays(stepper->replay->session, &outcome.report, 1, &bytes, err) < 0)
        return -1;
    return clr_ndarray_of_shared(as_array ? &outcome.report.shared_shapes : NULL, bytes,
                                 outcome.report.shared_sizes.items[0], &stepper->array)
               ? 0
               : clr_fail_garbled(err);
}

const void *clr_stepper_read(struct clr_stepper *stepper, const char *name, size_t *size,
                             struct clr_error *err)
{
    if (end_call(stepper, read_memory(stepper, name, false, err)) < 0)
        return NULL;
    if (size)
        *size = stepper->array.shape[0];
    return stepper->array.data;
}

const struct clr_ndarray *clr_stepper_read_array(struct clr_stepper *stepper, const char *name,
                                                 struct clr_error *err)
{
    return end_call(stepper, read_memory(stepper, name, true, err)) < 0 ? NULL : &stepper->array;
}

int clr_stepper_write(struct clr_stepper *stepper, const char *name, size_t offset,
                      const void *bytes, size_t size, struct clr_error *err)
{
    struct write *write = g_rc_box_new(struct write);

    /* The bytes are copied first, since they may be those of a read. */
    *write = (struct write){.stop = stepper->state.stop,
                            .name = g_strdup(name),
                            .offset = offset,
                            .bytes = g_bytes_new(bytes, size)};
    if (begin_call_at_stop(stepper, err) < 0 || send_write(stepper, write, err) < 0) {
        release_write(write);
        return end_call(stepper, -1);
    }
    g_ptr_array_add(stepper->state.writes, write);
    return end_call(stepper, 0);
}

/* Returns NULL if the worker cannot copy the state, as with a program's variables. */
static GBytes *copy_snapshot(struct clr_stepper *stepper, const struct clr_report_message *report)
{
    struct clr_error ignored;
    const void *bytes;
    size_t size = 0;

    for (size_t i = 0; i < report->shared_sizes.count; i++)
        size += clr_shared_memory_room(report->shared_sizes.items[i]);
    bytes = report->code ? NULL : clr_session_map(stepper->replay->session, size, &ignored);
    return bytes ? g_bytes_new(bytes, size) : NULL;
}

int clr_stepper_snapshot(struct clr_stepper *stepper, struct clr_error *err)
{
    const struct clr_message request = {.kind = CLR_MESSAGE_SNAPSHOT};
    struct snapshot *snapshot;
    struct clr_outcome outcome;

    if (begin_call_at_stop(stepper, err) < 0 ||
        clr_session_ask(stepper->replay->session, &request, (struct clr_listener){0}, &outcome,
                        err) < 0)
        return end_call(stepper, -1);
    snapshot = g_new(struct snapshot, 1);
    *snapshot = (struct snapshot){.state = state_at(&stepper->state, stepper->state.stop),
                                  .memory = copy_snapshot(stepper, &outcome.report)};
    g_hash_table_insert(stepper->snapshots, GINT_TO_POINTER(stepper->snapshots_taken), snapshot);
    return end_call(stepper, stepper->snapshots_taken++);
}

static int restore(struct clr_stepper *stepper, const struct snapshot *snapshot,
                   struct clr_error *err)
{
    struct clr_message request = {.kind = CLR_MESSAGE_RESTORE,
                                  .restore = {.stop = snapshot->state.stop}};

    if (!snapshot->memory)
        return replay_to(stepper, &snapshot->state, err);
    if (rewind_worker(stepper, err) < 0)
        return -1;
    request.restore.size = g_bytes_get_size(snapshot->memory);
    return ask_with_bytes(stepper, request, snapshot->memory, err);
}

int clr_stepper_restore(struct clr_stepper *stepper, int snapshot, struct clr_error *err)
{
    const struct snapshot *found =
        g_hash_table_lookup(stepper->snapshots, GINT_TO_POINTER(snapshot));
    int status;

    if (!found)
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no snapshot %d; give one that was taken and not dropped",
                        snapshot);
    status = begin_call(stepper, err) < 0 ? -1 : restore(stepper, found, err);
    return end_call(stepper, arrive(stepper, state_at(&found->state, found->state.stop), status));
}

void clr_stepper_drop_snapshot(struct clr_stepper *stepper, int snapshot)
{
    g_hash_table_remove(stepper->snapshots, GINT_TO_POINTER(snapshot));
}
