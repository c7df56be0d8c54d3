/* The requests of a clr_stepper: a replay that stops at launches, where its memory can be read,
 * written and copied. To restore a copy, it passes over the ops up to that stop without running
 * their commands, which gives it the same memory objects in the same order. */
#include "patch/ndarray.h"
#include "replay/engine/playback.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/server.h"

struct stepping {
    uint64_t launches; /* The trace has that many. */
    struct clr_patches *patches;
    struct clr_playback playback;
    /* An op uses bytes that no memory object shows: those of a read, or of released memory. */
    bool uses_hidden_bytes;

    /* The rest is about the way from the start to the present stop. */
    uint64_t stop;
    struct clr_op *launch; /* It is NULL at the start. */
    bool skips_commands;
    GPtrArray *memories;           /* These are not released, in the order of their first use. */
    struct clr_object_table *seen; /* This has an entry for all that have been among them. */
    uint64_t unfinished_reads;
    bool has_hidden_state; /* A pipe or a program's variables have been used. */
};

static void free_stepping(void *pointer)
{
    struct stepping *stepping = pointer;

    clr_playback_clear(&stepping->playback);
    clr_executor_free(stepping->playback.executor);
    clr_op_free(stepping->launch);
    g_ptr_array_unref(stepping->memories);
    clr_object_table_free(stepping->seen);
    clr_patches_free(stepping->patches);
    g_free(stepping);
}

static void add_memory(struct stepping *stepping, struct clr_memory *memory)
{
    if (!memory || clr_find_entry(stepping->seen, memory))
        return;
    add_memory(stepping, memory->parent);
    clr_entry_of(stepping->seen, memory);
    if (memory->pipe.id)
        stepping->has_hidden_state = true;
    else
        g_ptr_array_add(stepping->memories, clr_ref(memory));
}

static void add_memories(struct stepping *stepping, const struct clr_op *op)
{
    struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        add_memory(stepping, memory);
}

static enum clr_op_choice before_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct stepping *stepping = context;

    add_memories(stepping, op);
    if (op->kind == CLR_OP_RELEASE)
        g_ptr_array_remove(stepping->memories, op->memory);
    if (clr_read_of(op))
        stepping->unfinished_reads++;
    if (clr_result_of(op))
        stepping->unfinished_reads--;
    if (clr_launch_of(op)) {
        struct clr_device *device = clr_executor_device(stepping->playback.executor);
        struct clr_program *program = op->launch.kernel->program;
        struct clr_build *build = clr_program_build(device, program, err);

        if (!build)
            return CLR_ABORT_PLAY;
        if (clr_has_variables(build) || clr_program_may_keep_state(device, program))
            stepping->has_hidden_state = true;
    }
    if (stepping->skips_commands && (clr_op_is_command(op) || clr_result_of(op)))
        return CLR_SKIP_OP;
    return CLR_RUN_OP;
}

int clr_serve_rewind(struct clr_server *server, const struct clr_rewind_message *request,
                     struct clr_error *err)
{
    struct stepping *stepping = server->state;

    (void)request;
    clr_playback_clear(&stepping->playback);
    g_clear_pointer(&stepping->launch, clr_op_free);
    g_ptr_array_set_size(stepping->memories, 0);
    clr_object_table_free(stepping->seen);
    stepping->seen = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(bool), NULL);
    stepping->stop = CLR_STOP_AT_START;
    stepping->unfinished_reads = 0;
    stepping->has_hidden_state = false;
    stepping->playback.patches = clr_patches_start(stepping->patches);
    if (clr_executor_restart(stepping->playback.executor, err) < 0)
        return -1;
    return clr_server_check_fresh(server, err);
}

static int stop_before(struct stepping *stepping, uint64_t launch, struct clr_error *err)
{
    const struct clr_op *next;

    if (launch >= stepping->launches)
        return clr_fail(err, CLR_BAD_INPUT, "the trace has %zu launches, counted from 0",
                        stepping->launches);
    if (clr_play_to(&stepping->playback, launch, err) < 0)
        return -1;
    next = clr_playback_next(&stepping->playback);
    if (!next || next->launch.number != launch)
        return clr_fail(err, CLR_BAD_INPUT,
                        "launch %zu waits for a user event, and does not run in its turn; stop at "
                        "another launch",
                        launch);
    clr_op_free(stepping->launch);
    stepping->launch = clr_op_copy(next);
    add_memories(stepping, next);
    return 0;
}

static int advance(struct stepping *stepping, uint64_t stop, struct clr_error *err)
{
    uint64_t launch = clr_launch_of_stop(stop);

    if (stop <= stepping->stop)
        return 0;
    if (stop_before(stepping, launch, err) < 0 ||
        (stop > clr_stop_before(launch) && clr_play_next_launch(&stepping->playback, err) < 0))
        return -1;
    stepping->stop = stop;
    return 0;
}

struct hidden_bytes_search {
    struct clr_object_table *released;
    bool has_found;
};

static int look_for_hidden_bytes(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct hidden_bytes_search *search = context;
    struct clr_memory *memory;

    (void)err;
    if (op->kind == CLR_OP_RELEASE) {
        clr_entry_of(search->released, op->memory);
        return 0;
    }
    if (op->kind == CLR_OP_WRITE && op->transfer.output)
        search->has_found = true;
    CLR_EACH_MEMORY (op, memory)
        if (memory && clr_find_entry(search->released, memory))
            search->has_found = true;
    return 0;
}

static int find_hidden_bytes(struct stepping *stepping, struct clr_error *err)
{
    struct hidden_bytes_search search = {
        .released = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(bool), NULL)};
    struct clr_route route = {.sink = {.take = look_for_hidden_bytes, .context = &search},
                              .filter = clr_patches_start(stepping->patches)};
    int status = clr_ops_walk(stepping->playback.ops, route, err);

    stepping->uses_hidden_bytes = search.has_found;
    clr_object_table_free(search.released);
    return status;
}

int clr_serve_start_stepping(struct clr_server *server,
                             const struct clr_start_stepping_message *request,
                             struct clr_error *err)
{
    struct stepping *stepping = g_new0(struct stepping, 1);

    stepping->playback =
        (struct clr_playback){.executor = clr_executor_new(server->device, server->reader, 0),
                              .ops = server->ops,
                              .before = before_op,
                              .context = stepping};
    stepping->memories = g_ptr_array_new_with_free_func(clr_unref);
    clr_server_keep(server, stepping, free_stepping);
    clr_device_keep_builds(server->device);
    stepping->patches = clr_server_patches(server, request->sets, err);
    if (!stepping->patches || clr_patches_ready(stepping->patches, err) < 0)
        return -1;
    stepping->launches = server->catalog.summary.launches;
    clr_channel_note_gaps(&server->catalog.summary);
    if (clr_check_replayable(server->device, server->ops, stepping->patches, err) < 0)
        return -1;
    return find_hidden_bytes(stepping, err);
}

int clr_serve_run_to(struct clr_server *server, const struct clr_run_to_message *request,
                     struct clr_error *err)
{
    return advance(server->state, request->stop, err);
}

/* NULL unless that argument of the launch is memory that can be read. */
static struct clr_memory *memory_of_argument(const struct stepping *stepping, size_t index)
{
    const struct clr_value *value = &stepping->launch->launch.args[index];

    return value->kind == CLR_VALUE_MEMORY && !value->memory->pipe.id ? value->memory : NULL;
}

static size_t argument_count(const struct stepping *stepping)
{
    return stepping->launch ? clr_op_argument_count(stepping->launch) : 0;
}

static void send_memory(const struct clr_memory *memory, const char *name, const char *type)
{
    struct clr_memory_object_message object = {.name = name,
                                               .id = memory->object.id,
                                               .kind = "buffer",
                                               .type = type,
                                               .size = clr_whole_size(memory)};

    if (memory->image.type)
        object.kind = "image";
    else if (clr_memory_is_allocation(memory))
        object.kind = "svm";
    clr_channel_send(
        &(struct clr_message){.kind = CLR_MESSAGE_MEMORY_OBJECT, .memory_object = object});
}

int clr_serve_list_memory(struct clr_server *server, const struct clr_list_memory_message *request,
                          struct clr_error *err)
{
    const struct stepping *stepping = server->state;

    (void)request, (void)err;
    for (size_t i = 0; i < argument_count(stepping); i++) {
        const struct clr_kernel *kernel = stepping->launch->launch.kernel;

        if (memory_of_argument(stepping, i))
            send_memory(memory_of_argument(stepping, i), clr_argument_name(kernel, i),
                        kernel->params[i].type);
    }
    for (guint i = 0; i < stepping->memories->len; i++) {
        const struct clr_memory *memory = stepping->memories->pdata[i];
        g_autofree char *name = g_strdup_printf("#%zu", memory->object.id);

        if (memory->object.id)
            send_memory(memory, name, "");
    }
    return 0;
}

static bool spells_number(const char *text, uint64_t number)
{
    return g_ascii_string_to_unsigned(text, 10, number, number, NULL, NULL);
}

/* Returns the index of the memory argument of that name, or else the number of arguments. */
static size_t find_argument(const struct stepping *stepping, const char *name)
{
    for (size_t i = 0; i < argument_count(stepping); i++)
        if (memory_of_argument(stepping, i) &&
            (spells_number(name, i) ||
             strcmp(name, clr_argument_name(stepping->launch->launch.kernel, i)) == 0))
            return i;
    return argument_count(stepping);
}

static struct clr_memory *find_memory(const struct stepping *stepping, const char *name,
                                      struct clr_error *err)
{
    size_t argument = find_argument(stepping, name);

    for (guint i = 0; *name == '#' && i < stepping->memories->len; i++) {
        struct clr_memory *memory = stepping->memories->pdata[i];

        if (memory->object.id && spells_number(name + 1, memory->object.id))
            return memory;
    }
    if (argument < argument_count(stepping))
        return memory_of_argument(stepping, argument);
    clr_error_set(err, CLR_BAD_INPUT,
                  "there is no memory \"%s\" at this stop; clr_stepper_walk_memory gives the names",
                  name);
    return NULL;
}

static int share_memory(struct clr_server *server, struct clr_memory *memory, struct clr_error *err)
{
    const struct stepping *stepping = server->state;
    g_autofree void *bytes =
        clr_executor_fetch_as_recorded(stepping->playback.executor, memory, err);

    return bytes ? clr_server_share(server, bytes, clr_whole_size(memory), err) : -1;
}

/* Describes the memory as an output, with the type that the name, the image or the argument gives.
 */
static int describe_memory(const struct stepping *stepping, struct clr_memory *memory,
                           const char *name, struct clr_output_choice *choice,
                           struct clr_error *err)
{
    g_autofree char *bare = clr_name_before_spec(name);
    size_t argument = find_argument(stepping, bare);
    const struct clr_transfer whole = clr_whole_upload(memory, NULL);

    *choice = (struct clr_output_choice){.size = clr_whole_size(memory),
                                         .grid = clr_grid_of_upload(&whole)};
    if (memory->image.type) {
        choice->origin.type = memory->channel_type;
    } else if (argument < argument_count(stepping)) {
        choice->origin.type = stepping->launch->launch.kernel->params[argument].type;
        choice->origin.program = stepping->launch->launch.kernel->program;
    }
    if (clr_array_spec_of_name(&choice->given, name, err) < 0)
        return -1;
    choice->type = choice->given.type;
    return clr_type_output_if_known(stepping->patches, name, choice, err);
}

static int share_array(struct clr_server *server, const char *name, struct clr_error *err)
{
    const struct stepping *stepping = server->state;
    g_autofree char *bare = clr_name_before_spec(name);
    struct clr_memory *memory = find_memory(stepping, bare, err);
    g_autofree void *bytes = NULL;
    struct clr_output_choice choice;

    if (!memory || describe_memory(stepping, memory, name, &choice, err) < 0)
        return -1;
    bytes = clr_executor_fetch_as_recorded(stepping->playback.executor, memory, err);
    return bytes ? clr_server_share_array(server, bytes, &choice, err) : -1;
}

int clr_serve_read_memory(struct clr_server *server, const struct clr_read_memory_message *request,
                          struct clr_error *err)
{
    struct clr_memory *memory;

    if (request->as_array)
        return share_array(server, request->name, err);
    memory = find_memory(server->state, request->name, err);
    return memory ? share_memory(server, memory, err) : -1;
}

int clr_serve_write_memory(struct clr_server *server,
                           const struct clr_write_memory_message *request, struct clr_error *err)
{
    const struct stepping *stepping = server->state;
    struct clr_executor *executor = stepping->playback.executor;
    struct clr_memory *memory = find_memory(stepping, request->name, err);
    const void *given = memory ? clr_shared_memory_map(&server->shared, request->size, err) : NULL;
    size_t size = memory ? clr_whole_size(memory) : 0;
    g_autofree char *bytes = NULL;

    if (!given)
        return -1;
    if (request->offset > size || request->size > size - request->offset)
        return clr_fail(err, CLR_BAD_INPUT, "%s has %zu bytes, so %zu from byte %zu on do not fit",
                        request->name, size, request->size, request->offset);
    if (request->size == size)
        return clr_executor_store(executor, memory, given, err);
    bytes = clr_executor_fetch_as_recorded(executor, memory, err);
    if (!bytes)
        return -1;
    memcpy(bytes + request->offset, given, request->size);
    return clr_executor_store(executor, memory, bytes, err);
}

/* A view keeps its owner's bytes alive after the program has released the owner. */
static bool has_only_visible_state(const struct stepping *stepping)
{
    for (guint i = 0; i < stepping->memories->len; i++)
        if (clr_executor_storage(stepping->playback.executor,
                                 clr_memory_owner(stepping->memories->pdata[i]))
                ->released)
            return false;
    return !stepping->uses_hidden_bytes && !stepping->has_hidden_state &&
           !stepping->unfinished_reads;
}

/* A snapshot has the bytes of each memory object that is no view of another. */
int clr_serve_snapshot(struct clr_server *server, const struct clr_snapshot_message *request,
                       struct clr_error *err)
{
    const struct stepping *stepping = server->state;

    (void)request;
    if (!has_only_visible_state(stepping))
        return clr_fail(err, CLR_CANNOT_RUN, "the memory objects do not hold all of the state");
    for (guint i = 0; i < stepping->memories->len; i++) {
        struct clr_memory *memory = stepping->memories->pdata[i];

        if (!memory->parent && share_memory(server, memory, err) < 0)
            return -1;
    }
    return 0;
}

/* It comes just after a rewind. */
int clr_serve_restore(struct clr_server *server, const struct clr_restore_message *request,
                      struct clr_error *err)
{
    struct stepping *stepping = server->state;
    const unsigned char *next = clr_shared_memory_map(&server->shared, request->size, err);
    int status;

    stepping->skips_commands = true;
    status = next ? advance(stepping, request->stop, err) : -1;
    stepping->skips_commands = false;
    for (guint i = 0; status == 0 && i < stepping->memories->len; i++) {
        struct clr_memory *memory = stepping->memories->pdata[i];

        if (memory->parent)
            continue;
        status = clr_executor_store(stepping->playback.executor, memory, next, err);
        next += clr_shared_memory_room(clr_whole_size(memory));
    }
    return status;
}
