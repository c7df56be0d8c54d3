#include "record/layer/live/client.h"

#include "record/layer/state/patch_backlog.h"

#include <errno.h>
#include <unistd.h>
#include <utlist.h>

struct lock patch_lock = {UNLOCKED, .is_held_in_waits = true};
static int connection = -1;

/* A forked child makes its own connection. The thread that held the lock does not exist in it. */
static void in_forked_child(void)
{
    patch_lock = (struct lock){UNLOCKED, .is_held_in_waits = true};
    if (connection >= 0)
        close(connection);
    connection = -1;
}

__attribute__((constructor)) static void follow_forks(void)
{
    pthread_atfork(NULL, NULL, in_forked_child);
}

void replies_free(struct reply *replies)
{
    struct reply *reply;
    struct reply *following;

    DL_FOREACH_SAFE (replies, reply, following) {
        free(reply->bytes);
        free(reply);
    }
}

/* The replies are the source, the options and the probe itself. They are freed. */
static void answer_probe(struct reply *replies, struct probe_site site)
{
    struct reply *probe = replies->prev;
    char *log = NULL;
    cl_int status = probe_run(site, probe->prev->prev->bytes, probe->prev->bytes, probe->bytes,
                              probe->head.size, &log);

    clr_live_send(connection,
                  (struct clr_live_head){.kind = CLR_LIVE_ANSWER,
                                         .index = status,
                                         .size = log ? strlen(log) : probe->head.size},
                  log ? log : probe->bytes);
    free(log);
    replies_free(replies);
}

static struct reply *receive_replies(struct probe_site site)
{
    struct reply *replies = NULL;

    while (!replies || (replies->prev->head.kind != CLR_LIVE_DONE &&
                        replies->prev->head.kind != CLR_LIVE_FAILED)) {
        struct reply *reply = layer_allocate(sizeof *reply);

        reply->bytes = clr_live_receive(connection, &reply->head);
        if (reply->bytes && reply->head.kind == CLR_LIVE_PATCH) {
            record_now(RECORD(PATCH, patch, reply->bytes), NULL);
            replies_free(reply);
            continue;
        }
        DL_APPEND(replies, reply);
        if (!reply->bytes) {
            replies_free(replies);
            return NULL;
        }
        if (reply->head.kind == CLR_LIVE_PROBE) {
            answer_probe(replies, site);
            replies = NULL;
        }
    }
    return replies;
}

struct reply *live_exchange(msgpack_sbuffer messages, struct probe_site site)
{
    int program_errno = errno;
    struct reply *replies = NULL;

    if (connection < 0)
        connection = clr_live_socket(spool_folder, false);
    if (connection >= 0 && clr_live_send_bytes(connection, messages.data, messages.size))
        replies = receive_replies(site);
    msgpack_sbuffer_destroy(&messages);
    errno = program_errno;
    return replies;
}

struct reply *live_ask(const struct clr_record *question, struct probe_site site)
{
    msgpack_sbuffer messages;
    struct reply *replies;

    lock_take(&patch_lock);
    recorder_lock();
    messages = backlog_take_locked(question);
    recorder_unlock();
    replies = live_exchange(messages, site);
    lock_release(&patch_lock);
    if (!replies)
        fputs("clreplay: `clreplay record` is out of reach, so this call cannot be patched, and "
              "fails\n",
              stderr);
    if (replies && replies->prev->head.kind == CLR_LIVE_DONE)
        return replies;
    replies_free(replies);
    return NULL;
}
