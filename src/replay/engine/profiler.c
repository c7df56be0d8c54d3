#include "replay/engine/profiler.h"

#include "base/outfile.h"
#include "base/texts.h"
#include "replay/engine/programs.h"

#include <jansson.h>

enum { MAX_PENDING = 1024 };

struct command {
    struct clr_event *event;
    const char *name; /* It is interned. */
    uint64_t queue, record;
    bool is_launch;
};

struct clr_profiler {
    struct clr_device *device;
    struct clr_executor *executor;
    struct clr_outfile *timeline;
    GQueue pending;
    GPtrArray *totals;
    GHashTable *by_name;
    struct clr_object_table *counted; /* It has an entry for each program in the totals. */
    cl_ulong origin;
    void (*take)(void *context, uint64_t record, uint64_t start,
                 uint64_t end); /* It may be NULL. */
    void *context;
};

static void free_command(void *command)
{
    clr_unref(((struct command *)command)->event);
    g_free(command);
}

static int write_text(const struct clr_profiler *profiler, const char *text, struct clr_error *err)
{
    return clr_outfile_write(profiler->timeline, text, strlen(text), err);
}

struct clr_profiler *clr_profiler_new(struct clr_device *device, struct clr_executor *executor,
                                      const char *timeline, struct clr_error *err)
{
    struct clr_profiler *profiler = g_new(struct clr_profiler, 1);

    *profiler = (struct clr_profiler){
        .device = device,
        .executor = executor,
        .timeline = *timeline ? clr_outfile_open(timeline, err) : NULL,
        .totals = g_ptr_array_new_with_free_func(g_free),
        .by_name = g_hash_table_new(NULL, NULL),
        .counted = clr_object_table_new(CLR_OBJECT_PROGRAM, sizeof(bool), NULL)};
    clr_executor_profile(executor);
    if (*timeline && (!profiler->timeline ||
                      write_text(profiler,
                                 "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n"
                                 "{\"ph\": \"M\", \"pid\": 1, \"name\": \"process_name\", "
                                 "\"args\": {\"name\": \"OpenCL queues\"}}",
                                 err) < 0))
        g_clear_pointer(&profiler, clr_profiler_free);
    return profiler;
}

void clr_profiler_free(struct clr_profiler *profiler)
{
    if (!profiler)
        return;
    g_queue_clear_full(&profiler->pending, free_command);
    clr_outfile_close(profiler->timeline);
    g_ptr_array_unref(profiler->totals);
    g_hash_table_unref(profiler->by_name);
    clr_object_table_free(profiler->counted);
    g_free(profiler);
}

void clr_profiler_listen(struct clr_profiler *profiler,
                         void (*take)(void *context, uint64_t record, uint64_t start, uint64_t end),
                         void *context)
{
    profiler->take = take;
    profiler->context = context;
}

static void add_time(struct clr_profiler *profiler, const char *name, bool is_build,
                     uint64_t nanoseconds)
{
    struct clr_time_message *total = g_hash_table_lookup(profiler->by_name, name);

    if (!total) {
        total = g_memdup2(&(struct clr_time_message){.name = name, .is_build = is_build},
                          sizeof *total);
        g_hash_table_insert(profiler->by_name, (void *)name, total);
        g_ptr_array_add(profiler->totals, total);
    }
    total->count++;
    total->nanoseconds += nanoseconds;
}

static int write_event(struct clr_profiler *profiler, const struct command *command, cl_ulong start,
                       cl_ulong end, struct clr_error *err)
{
    g_autofree char *name = g_utf8_make_valid(command->name, -1);
    json_auto_t *event =
        json_pack("{ss ss ss si sI sf sf s{sI}}", "ph", "X", "name", name, "cat",
                  command->is_launch ? "launch" : "transfer", "pid", 1, "tid",
                  (json_int_t)command->queue, "ts", (double)(start - profiler->origin) / 1e3, "dur",
                  (double)(end - start) / 1e3, "args", "record", (json_int_t)command->record);
    g_autofree char *text = json_dumps(event, JSON_REAL_PRECISION(15));

    return write_text(profiler, ",\n", err) < 0 ? -1 : write_text(profiler, text, err);
}

static int retire(struct clr_profiler *profiler, struct clr_error *err)
{
    struct command *command = g_queue_pop_head(&profiler->pending);
    cl_event event = clr_executor_event(profiler->executor, command->event);
    cl_ulong start = 0;
    cl_ulong end = 0;
    int status = 0;

    /* Contents that come with their buffer take no command. */
    if (event)
        status = clr_event_times(profiler->device, event, &start, &end, err);
    if (event && !profiler->origin)
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED, sizeof start, &profiler->origin,
                                NULL);
    if (event && status == 0 && command->is_launch)
        add_time(profiler, command->name, false, end - start);
    if (event && status == 0 && profiler->timeline)
        status = write_event(profiler, command, MAX(start, profiler->origin),
                             MAX(end, profiler->origin), err);
    if (event && status == 0 && profiler->take)
        profiler->take(profiler->context, command->record,
                       MAX(start, profiler->origin) - profiler->origin,
                       MAX(end, profiler->origin) - profiler->origin);
    free_command(command);
    return status;
}

static void add_build(struct clr_profiler *profiler, const struct clr_program *program)
{
    const struct clr_build *build = clr_program_find_build(profiler->device, program);
    g_autofree char *name = NULL;

    if (!build || clr_find_entry(profiler->counted, program))
        return;
    clr_entry_of(profiler->counted, program);
    for (guint i = 0; i < clr_input_count(program); i++)
        add_build(profiler, program->inputs->pdata[i]);
    name = g_strdup_printf("program %zu", program->number);
    add_time(profiler, clr_intern(name), true, (uint64_t)(build->seconds * 1e9));
}

int clr_profiler_execute(struct clr_profiler *profiler, const struct clr_op *op,
                         struct clr_error *err)
{
    const struct clr_launch *launch = clr_launch_of(op);
    bool times_transfers = profiler->timeline || profiler->take;
    struct clr_op watched = *op;

    if (launch || (times_transfers && clr_op_is(op, CLR_TRAIT_USES_MEMORY))) {
        struct command command = {
            .event = op->event ? clr_ref(op->event) : clr_object_new(CLR_OBJECT_EVENT, 0),
            .name = launch ? launch->kernel->name : clr_op_name(op->kind),
            .queue = op->queue ? op->queue->object.id : 0,
            .record = op->record,
            .is_launch = launch,
        };

        watched.event = command.event;
        g_queue_push_tail(&profiler->pending, g_memdup2(&command, sizeof command));
    }
    if (clr_execute(profiler->executor, &watched, err) < 0)
        return -1;
    if (op->kind == CLR_OP_BUILD)
        add_build(profiler, op->program);
    else if (launch)
        add_build(profiler, launch->kernel->program);
    return profiler->pending.length > MAX_PENDING ? retire(profiler, err) : 0;
}

int clr_profiler_wait(struct clr_profiler *profiler, struct clr_error *err)
{
    while (profiler->pending.length)
        if (retire(profiler, err) < 0)
            return -1;
    return 0;
}

int clr_profiler_finish(struct clr_profiler *profiler,
                        void (*report)(const struct clr_time_message *time), struct clr_error *err)
{
    if (clr_profiler_wait(profiler, err) < 0)
        return -1;
    for (guint i = 0; i < profiler->totals->len; i++)
        report(profiler->totals->pdata[i]);
    if (!profiler->timeline)
        return 0;
    return write_text(profiler, "\n]}\n", err) < 0
               ? -1
               : clr_outfile_commit(profiler->timeline, "", err);
}
