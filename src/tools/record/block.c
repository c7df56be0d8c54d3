#include "tools/record/block.h"

#include "base/thread.h"
#include "tools/record/recorder.h"
#include "tools/record/standby.h"

#include <errno.h>
#include <unistd.h>

struct clr_block {
    const struct clr_standby *layer;
    struct clr_recorder recorder;
    char *path;
    const char *program[2];
    pid_t owner;
    pthread_t collector;
    pthread_cond_t wakeup;
    bool is_ending; /* `polling` guards it. */
};

/* This guards the open block, and the calls of the layer's functions. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct clr_block *open_block;

/* A fork waits for this. A child would write what it finds in a stream's buffer to the trace. */
static pthread_mutex_t polling = PTHREAD_MUTEX_INITIALIZER;

static void before_fork(void)
{
    pthread_mutex_lock(&polling);
}

static void in_forking_parent(void)
{
    pthread_mutex_unlock(&polling);
}

static void in_forked_child(void)
{
    pthread_mutex_unlock(&polling);
    pthread_mutex_init(&lock, NULL);
    open_block = NULL;
}

static void follow_forks(void)
{
    pthread_atfork(before_fork, in_forking_parent, in_forked_child);
}

static void take_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, follow_forks);
    pthread_mutex_lock(&lock);
}

int clr_prepare_for_blocks(struct clr_error *err)
{
    const struct clr_standby *layer;
    int status;

    take_lock();
    layer = clr_stand_by(err);
    status = layer ? clr_check_layer_in_place(layer, false, err) : -1;
    pthread_mutex_unlock(&lock);
    return status;
}

static void *collect(void *context)
{
    struct clr_block *block = context;

    pthread_mutex_lock(&polling);
    while (!block->is_ending) {
        long pause = clr_collector_poll(block->recorder.collector) * 1000000L;
        struct timespec until;

        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += (until.tv_nsec + pause) / 1000000000L;
        until.tv_nsec = (until.tv_nsec + pause) % 1000000000L;
        pthread_cond_clockwait(&block->wakeup, &polling, CLOCK_MONOTONIC, &until);
    }
    pthread_mutex_unlock(&polling);
    return NULL;
}

static void stop_collecting(struct clr_block *block)
{
    pthread_mutex_lock(&polling);
    block->is_ending = true;
    pthread_cond_signal(&block->wakeup);
    pthread_mutex_unlock(&polling);
    pthread_join(block->collector, NULL);
}

/* Returns the result so far. */
static struct clr_record_result *free_block(struct clr_block *block)
{
    struct clr_record_result *result = clr_recorder_end(&block->recorder);

    clr_collector_close(block->recorder.collector);
    pthread_cond_destroy(&block->wakeup);
    g_free((char *)block->program[0]);
    g_free(block->path);
    g_free(block);
    return result;
}

static int start(struct clr_block *block, bool keep_padding, struct clr_error *err)
{
    const struct clr_spool_options options = {.windowed = true, .keep_padding = keep_padding};
    const char *folder;
    int error;

    if (open_block)
        return clr_fail(err, CLR_BAD_INPUT,
                        "this process is recording %s already; blocks cannot nest or overlap, "
                        "and one has the work of all threads",
                        open_block->path);
    if (!(block->layer = clr_stand_by(err)) ||
        clr_check_layer_in_place(block->layer, false, err) < 0)
        return -1;
    block->recorder.collector =
        clr_collector_open(block->path, clr_texts_of(block->program), &options, err);
    if (!block->recorder.collector)
        return -1;
    folder = clr_collector_spool(block->recorder.collector)->folder;
    error = clr_start_thread(&block->collector, collect, block);
    if (error)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot start a thread: %s", g_strerror(error));
    if (block->layer->begin(folder))
        return 0;
    error = errno;
    stop_collecting(block);
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN, "cannot open the spool %s: %s",
                            folder, g_strerror(error));
}

struct clr_block *clr_block_begin(const struct clr_block_options *options, struct clr_error *err)
{
    struct clr_block *block = g_new(struct clr_block, 1);
    int status;

    /* The program may change its folder in the block. */
    *block = (struct clr_block){
        .recorder = clr_recorder_begin(
            (struct clr_notes){.take = options->note, .context = options->context}, NULL),
        .path = g_canonicalize_filename(options->output, NULL),
        .program = {g_path_get_basename(options->name ? options->name : program_invocation_name)},
        .owner = getpid(),
        .wakeup = PTHREAD_COND_INITIALIZER};
    block->recorder.is_block = true;
    take_lock();
    status = start(block, options->keep_padding, err);
    if (status == 0)
        open_block = block;
    pthread_mutex_unlock(&lock);
    if (status == 0)
        return block;
    clr_record_result_free(free_block(block));
    return NULL;
}

struct clr_record_result *clr_block_end(struct clr_block *block, struct clr_error *err)
{
    struct clr_recorder *recorder = &block->recorder;
    struct clr_record_result *result;
    struct clr_error bypassed;

    if (block->owner != getpid()) {
        clr_error_set(err, CLR_BAD_INPUT, "only the process that began %s can end it", block->path);
        return NULL;
    }
    take_lock();
    block->layer->end();
    stop_collecting(block);
    open_block = NULL;
    pthread_mutex_unlock(&lock);
    clr_recorder_finish(recorder, (struct clr_ending){.pid = block->owner});
    if (!clr_collector_recording(recorder->collector, 0)->launches &&
        clr_check_layer_in_place(block->layer, true, &bypassed) < 0)
        clr_recorder_fail(recorder, &bypassed);
    result = free_block(block);
    result->code = result->error ? CLR_CANNOT_RUN : CLR_OK;
    return result;
}
