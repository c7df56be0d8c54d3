#include "record/layer/live.h"

#include "record/layer/probes.h"
#include "trace/codec/pack.h"

#include <pthread.h>
#include <unistd.h>
#include <utlist.h>

enum { MAX_BACKLOG = 1 << 20 };

/* Held for a whole question. It is taken before the journal's lock. */
static pthread_mutex_t asking = PTHREAD_MUTEX_INITIALIZER;
static int connection = -1;
static msgpack_sbuffer backlog; /* under the journal's lock */
static _Atomic size_t backlog_size;
static _Thread_local bool in_own_work;

void live_leave_parent(void)
{
    asking = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (connection >= 0)
        close(connection);
    connection = -1;
}

void live_begin_own_work(void)
{
    in_own_work = true;
}

void live_end_own_work(void)
{
    in_own_work = false;
}

bool live_is_behind(void)
{
    return backlog_size > MAX_BACKLOG;
}

static void append(msgpack_sbuffer *buffer, enum clr_live_kind kind,
                   const struct clr_record *record)
{
    struct clr_live_head head = {kind};
    size_t start = buffer->size;

    if (msgpack_sbuffer_write(buffer, (const char *)&head, sizeof head) != 0)
        abort();
    clr_pack_record(&(msgpack_packer){buffer, msgpack_sbuffer_write}, record);
    head.size = buffer->size - start - sizeof head;
    memcpy(buffer->data + start, &head, sizeof head);
}

void live_mirror_locked(const struct clr_record *record, const struct clr_rows *data)
{
    enum { NO, WITHOUT_DATA, WITH_SIZE, WITH_DATA };
    static const char how[CLR_KINDS] = {
        [CLR_QUEUE] = WITHOUT_DATA,    [CLR_BUFFER] = WITHOUT_DATA, [CLR_SUB_BUFFER] = WITHOUT_DATA,
        [CLR_IMAGE] = WITHOUT_DATA,    [CLR_PIPE] = WITHOUT_DATA,   [CLR_ALLOCATION] = WITHOUT_DATA,
        [CLR_SAMPLER] = WITHOUT_DATA,  [CLR_BINARY] = WITHOUT_DATA, [CLR_SPIRV] = WITHOUT_DATA,
        [CLR_BUILT_IN] = WITHOUT_DATA, [CLR_KERNEL] = WITHOUT_DATA, [CLR_RELEASE] = WITHOUT_DATA,
        [CLR_COPY] = WITHOUT_DATA,     [CLR_WRITE] = WITH_SIZE,     [CLR_UNMAP] = WITH_SIZE,
        [CLR_STORE] = WITH_SIZE,       [CLR_FILL] = WITH_DATA,      [CLR_SOURCE] = WITH_DATA,
        [CLR_INCLUDE] = WITH_DATA,
    };
    struct clr_record copy = *record;

    if (how[record->kind] == NO || in_own_work)
        return;
    copy.command = (struct clr_command){.queue = record->command.queue};
    if (data && how[record->kind] != WITHOUT_DATA)
        *clr_record_payload(&copy) =
            (struct clr_payload){data->width * data->height * data->depth,
                                 how[record->kind] == WITH_DATA ? data->start : NULL};
    append(&backlog, CLR_LIVE_RECORD, &copy);
    backlog_size = backlog.size;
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

static bool send_question(const struct clr_record *question)
{
    msgpack_sbuffer sent;
    bool whole;

    journal_lock();
    sent = backlog;
    backlog = (msgpack_sbuffer){0};
    backlog_size = 0;
    journal_unlock();
    if (connection < 0)
        connection = clr_live_socket(journal_folder(), false);
    append(&sent, CLR_LIVE_QUESTION, question);
    whole = connection >= 0 && clr_live_send_bytes(connection, sent.data, sent.size);
    msgpack_sbuffer_destroy(&sent);
    return whole;
}

/* A probe's source and options are the two replies before it, and all that have come. */
static void answer_probe(struct reply *replies, struct probe_site site)
{
    struct reply *probe = replies->prev;
    char *log = NULL;
    cl_int status = probe_run(site, probe->prev->prev->bytes, probe->prev->bytes, probe->bytes,
                              probe->head.size, &log);

    clr_live_send(
        connection,
        (struct clr_live_head){CLR_LIVE_ANSWER, status, 0, log ? strlen(log) : probe->head.size},
        log ? log : probe->bytes);
    free(log);
    replies_free(replies);
}

static struct reply *receive_replies(struct probe_site site)
{
    struct reply *replies = NULL;

    while (!replies || replies->prev->head.kind > CLR_LIVE_FAILED) {
        struct reply *reply = layer_allocate(sizeof *reply);

        reply->bytes = clr_live_receive(connection, &reply->head);
        if (reply->bytes && reply->head.kind == CLR_LIVE_PATCH) {
            journal_note(RECORD(PATCH, patch, reply->bytes), NULL);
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

struct reply *live_ask(const struct clr_record *question, struct probe_site site)
{
    struct reply *replies;

    pthread_mutex_lock(&asking);
    replies = send_question(question) ? receive_replies(site) : NULL;
    pthread_mutex_unlock(&asking);
    if (!replies)
        fputs("clreplay: `clreplay record` is out of reach, so this call cannot be patched, and "
              "fails\n",
              stderr);
    if (replies && replies->prev->head.kind == CLR_LIVE_DONE)
        return replies;
    replies_free(replies);
    return NULL;
}
