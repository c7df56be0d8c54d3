#include "record/layer/tuned/questions.h"

#include "record/layer/state/history.h"
#include "record/layer/tuned/twins.h"

#include <utlist.h>

/* A patch may be computed from an argument that is new in each launch. */
enum { MAX_CHANGES = 64 };

/* The recorder's lock guards this. */
static struct history_reader reader;

static void append_past_record(void *messages, const struct past_record *record)
{
    clr_live_append(messages, (struct clr_live_head){.kind = CLR_LIVE_RECORD, .size = record->size},
                    record->bytes);
}

static void append_history(uint64_t id)
{
    history_read_locked(id, &reader);
}

static void append_device(msgpack_sbuffer *messages, cl_device_id device)
{
    char *platform = QUERY(clGetPlatformInfo, device_platform(device), CL_PLATFORM_NAME);
    char *name = QUERY(clGetDeviceInfo, device, CL_DEVICE_NAME);
    char *driver = QUERY(clGetDeviceInfo, device, CL_DRIVER_VERSION);

    clr_live_append_record(
        messages, (struct clr_live_head){.kind = CLR_LIVE_RECORD},
        RECORD(CONTEXT, context, .platform = platform, .device = name, .driver = driver));
    free(platform);
    free(name);
    free(driver);
}

/* The caller holds the patch lock. The question follows any messages that are given. */
static struct reply *ask(const struct tuned_launch *launch, msgpack_sbuffer messages,
                         enum clr_live_topic topic, size_t number)
{
    const struct function *function = launch->kernel->function;
    const struct context *context = context_of(&launch->queue->object);
    struct clr_arg *args = layer_allocate(function->count * sizeof *args);
    struct clr_record *record = RECORD(LAUNCH, launch, .kernel = function->id,
                                       .args = {function->count, args}, .range = launch->range);

    for (cl_uint i = 0; i < function->count; i++)
        args[i] = value_as_arg(&launch->kernel->values[i], i);
    record->command.queue = launch->queue->object.id;
    append_device(&messages, launch->queue->device);
    recorder_lock();
    reader = (struct history_reader){
        .number = reader.number + 1, .take = append_past_record, .context = &messages};
    append_history(launch->queue->object.id);
    kernel_name_objects(launch->kernel, append_history);
    reader.context = NULL;
    recorder_unlock();
    clr_live_append_record(&messages,
                           (struct clr_live_head){.kind = CLR_LIVE_QUESTION,
                                                  .index = (int32_t)topic,
                                                  .number = number},
                           record);
    free(args);
    return live_exchange(messages,
                         (struct probe_site){.context = context ? context->object.handle : NULL,
                                             .device = launch->queue->device});
}

/* Adds the value that the reply gives an argument, if it is such a reply. */
static void take_argument(struct arguments_list *list, const struct reply *reply)
{
    enum likeness likeness = reply->head.kind == CLR_LIVE_MASKED        ? SAME_UNDER_MASK
                             : reply->head.kind == CLR_LIVE_BUFFER_SIZE ? MEMORY_OF_SIZE
                                                                        : SAME_VALUE;
    struct value value = {0};

    if (reply->head.kind == CLR_LIVE_BYTES || reply->head.kind == CLR_LIVE_MASKED)
        value_assign(&value, CLR_ARG_BYTES, reply->head.size, reply->bytes);
    else if (reply->head.kind == CLR_LIVE_NO_POINTER)
        value_assign(&value, CLR_ARG_NO_POINTER, reply->head.number, NULL);
    else if (reply->head.kind == CLR_LIVE_BUFFER_SIZE)
        value.number = reply->head.number;
    else
        return;
    arguments_add(list, (cl_uint)reply->head.index, likeness, &value);
    free(value.large);
}

static void add_size(struct tuning *tuning, const struct reply *reply)
{
    struct tuned_size size = {.winner = (unsigned)reply->head.index,
                              .part = (enum clr_live_part)reply->head.number};

    memcpy(&size.range, reply->bytes, sizeof size.range);
    tuning->sizes = layer_resize(tuning->sizes, (tuning->count + 1) * sizeof size);
    tuning->sizes[tuning->count++] = size;
    tuning->has_parts |= size.part != CLR_PART_ALONE;
}

static struct tuning *ask_for_sizes(const struct tuned_launch *launch)
{
    struct function *function = launch->kernel->function;
    struct tuning *tuning = tuning_new(launch->queue->device, function->count);
    struct reply *replies = ask(launch, (msgpack_sbuffer){0}, CLR_ASK_SIZES, 0);
    const struct reply *reply;

    DL_FOREACH (replies, reply) {
        if (reply->head.kind == CLR_LIVE_SIZE)
            add_size(tuning, reply);
        else if (reply->head.kind == CLR_LIVE_DONE)
            function->is_never_patched = reply->head.number;
        else if (tuning->count)
            take_argument(&tuning->sizes[tuning->count - 1].arguments, reply);
    }
    replies_free(replies);
    tuning->link.next = function->tunings;
    function->tunings = &tuning->link;
    return tuning;
}

static struct tuning *find_tuning(const struct tuned_launch *launch)
{
    struct deferred *link = launch->kernel->function->tunings;

    while (link && ((struct tuning *)link)->device != launch->queue->device)
        link = link->next;
    return (struct tuning *)link;
}

struct tuning *tuning_of(const struct tuned_launch *launch)
{
    struct tuning *tuning = find_tuning(launch);

    if (tuning)
        return tuning;
    lock_take(&patch_lock);
    tuning = find_tuning(launch);
    if (!tuning)
        tuning = ask_for_sizes(launch);
    lock_release(&patch_lock);
    return tuning;
}

static struct changes *ask_for_changes(const struct tuned_launch *launch, struct tuning *tuning,
                                       const struct tuned_size *size)
{
    struct changes *changes = layer_allocate(sizeof *changes);
    struct reply *replies;
    const struct reply *reply;

    lock_take(&patch_lock);
    replies = ask(launch, (msgpack_sbuffer){0}, CLR_ASK_CHANGES, (size_t)(size - tuning->sizes));
    changes->range = launch->range;
    changes->is_refused = !replies || replies->prev->head.kind != CLR_LIVE_DONE;
    DL_FOREACH (replies, reply) {
        cl_uint index = (cl_uint)reply->head.index;

        if (reply->head.kind == CLR_LIVE_RANGE)
            memcpy(&changes->range, reply->bytes, sizeof changes->range);
        else if (reply->head.kind == CLR_LIVE_DEPENDS)
            arguments_add(&changes->premises, index, SAME_VALUE, &launch->kernel->values[index]);
        else if (reply->head.kind == CLR_LIVE_SOURCE && !changes->twin && !changes->is_refused)
            changes->twin = twin_of(launch, tuning, size->winner, replies);
        else
            take_argument(&changes->arguments, reply);
    }
    lock_release(&patch_lock);
    replies_free(replies);
    return changes;
}

struct changes *changes_of(const struct tuned_launch *launch, struct tuning *tuning,
                           struct tuned_size *size)
{
    struct changes **link = &size->changes;
    struct changes *changes;

    for (size_t seen = 0; *link && seen + 1 < MAX_CHANGES; seen++) {
        if (arguments_fit(&(*link)->premises, launch->kernel))
            return *link;
        link = &(*link)->next;
    }
    changes_free(*link);
    *link = NULL;
    changes = ask_for_changes(launch, tuning, size);
    LL_PREPEND(size->changes, changes);
    return changes;
}

void tell(const struct tuned_launch *launch, enum clr_live_topic topic)
{
    lock_take(&patch_lock);
    replies_free(ask(launch, (msgpack_sbuffer){0}, topic, 0));
    lock_release(&patch_lock);
}

void tell_of_failure(const struct tuned_launch *launch, size_t size_index, cl_int status,
                     const char *log)
{
    msgpack_sbuffer messages = {0};

    clr_live_append(&messages,
                    (struct clr_live_head){
                        .kind = CLR_LIVE_ANSWER, .index = status, .size = log ? strlen(log) : 0},
                    log);
    lock_take(&patch_lock);
    replies_free(ask(launch, messages, CLR_TELL_FAILED, size_index));
    lock_release(&patch_lock);
}
