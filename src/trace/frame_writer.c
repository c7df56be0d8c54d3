#include "trace/frame_writer.h"

#include "base/cores.h"
#include "base/pool.h"

#include <msgpack.h>

enum {
    /* Even with no idle core, this many bytes of pieces are compressed, so that a small trace is
     * compact. What is used up comes back in a second. Every frame uses it, so that a fast stream
     * does not wait for a compressor that would hardly make its trace smaller. */
    ALLOWANCE = 8 << 20,
    /* After a frame that did not compress, this many are not even tried. */
    FRAMES_TO_SKIP = 15,
    MOST_THREADS = 32,
    LARGE_FRAME = 256 << 10,
};

struct job {
    struct clr_task task;
    struct clr_frame_contents contents; /* points into `copy` */
    GByteArray *copy;
    enum clr_effort effort;
    struct clr_frame_encoder *encoder;
    enum clr_frame_type type;
    const GByteArray *stored;
};

struct clr_frame_writer {
    struct clr_outfile *file;
    const GString *header;
    struct clr_written *written;
    enum clr_compression compression;
    unsigned thread_count;
    struct clr_pool *pool;
    GQueue unwritten; /* of jobs, the oldest first */
    GQueue spare;     /* of jobs; one whose frame went in raw may still be running */
    struct clr_frame_encoder *encoder;
    uint64_t piece_count;
    gint64 allowance, allowance_time;
    unsigned frames_to_skip;
};

struct clr_frame_writer *clr_frame_writer_new(struct clr_outfile *file, const GString *header,
                                              struct clr_written *written)
{
    struct clr_frame_writer *writer = g_new0(struct clr_frame_writer, 1);

    writer->file = file;
    writer->header = header;
    writer->written = written;
    writer->thread_count = MIN(clr_core_count(), MOST_THREADS);
    writer->pool = clr_pool_new(writer->thread_count);
    writer->encoder = clr_frame_encoder_new();
    writer->allowance = ALLOWANCE;
    writer->allowance_time = g_get_monotonic_time();
    return writer;
}

static void free_job(void *pointer)
{
    struct job *job = pointer;

    g_byte_array_unref(job->copy);
    clr_frame_encoder_free(job->encoder);
    g_free(job);
}

void clr_frame_writer_free(struct clr_frame_writer *writer)
{
    if (!writer)
        return;
    clr_pool_free(writer->pool);
    g_queue_clear_full(&writer->unwritten, free_job);
    g_queue_clear_full(&writer->spare, free_job);
    clr_frame_encoder_free(writer->encoder);
    g_free(writer);
}

void clr_frame_writer_set_compression(struct clr_frame_writer *writer,
                                      enum clr_compression compression)
{
    writer->compression = compression;
}

int clr_append_to_string(void *string, const char *bytes, size_t size)
{
    g_string_append_len(string, bytes, (gssize)size);
    return 0;
}

static void append_head(const struct clr_frame_writer *writer, GString *head,
                        enum clr_frame_type type, const struct clr_frame_contents *contents,
                        size_t size)
{
    msgpack_packer packer = {head, clr_append_to_string};

    if (!writer->written->size)
        clr_append_to_string(head, writer->header->str, writer->header->len);
    msgpack_pack_array(&packer, 4);
    msgpack_pack_uint32(&packer, type);
    msgpack_pack_uint64(&packer, contents->first);
    msgpack_pack_uint64(&packer, contents->count);
    msgpack_pack_bin(&packer, size);
}

void clr_frame_writer_pack(struct clr_frame_writer *writer,
                           const struct clr_frame_contents *contents, GString *bytes)
{
    const GByteArray *stored;

    clr_encode_frame(writer->encoder, contents, CLR_EFFORT_USUAL, &stored);
    append_head(writer, bytes, CLR_FRAME_RECORDS, contents, stored->len);
    clr_append_to_string(bytes, (const char *)stored->data, stored->len);
}

static int write_frame(struct clr_frame_writer *writer, enum clr_frame_type type,
                       const struct clr_frame_contents *contents, const GByteArray *stored,
                       struct clr_error *err)
{
    bool is_raw = type == CLR_FRAME_RAW_PIECES;
    const uint8_t *body = is_raw ? contents->bytes : stored->data;
    size_t size = is_raw ? contents->size : stored->len;
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) ending = g_string_new(NULL);

    if (is_raw)
        clr_append_raw_ending(ending, contents);
    append_head(writer, head, type, contents, size + ending->len);
    if (size >= LARGE_FRAME)
        clr_outfile_reserve(writer->file, head->len + size + ending->len);
    writer->written->was_refused =
        clr_outfile_write(writer->file, head->str, head->len, err) < 0 ||
        clr_outfile_write(writer->file, body, size, err) < 0 ||
        clr_outfile_write(writer->file, ending->str, ending->len, err) < 0 ||
        !clr_outfile_flush(writer->file, err);
    if (writer->written->was_refused)
        return -1;
    writer->written->size += head->len + size + ending->len;
    return 0;
}

static void count_written_pieces(struct clr_frame_writer *writer)
{
    uint64_t pieces = writer->piece_count;

    for (GList *link = writer->unwritten.head; link; link = link->next) {
        const struct job *job = link->data;

        if (job->contents.piece_sizes)
            pieces = MIN(pieces, job->contents.first);
    }
    writer->written->pieces = MAX(writer->written->pieces, pieces);
}

static int write_oldest(struct clr_frame_writer *writer, bool may_wait, struct clr_error *err)
{
    struct job *job = g_queue_pop_head(&writer->unwritten);
    bool is_encoded;

    g_queue_push_head(&writer->spare, job);
    if (may_wait || job->effort != CLR_EFFORT_HURRIED)
        clr_pool_wait(writer->pool, &job->task);
    is_encoded = !job->task.is_pending;
    if (!is_encoded)
        clr_pool_cancel(writer->pool, &job->task);
    else if (job->type == CLR_FRAME_RAW_PIECES && job->contents.size >= CLR_PIECE_FRAME_SIZE / 2)
        writer->frames_to_skip = FRAMES_TO_SKIP;
    if (write_frame(writer, is_encoded ? job->type : CLR_FRAME_RAW_PIECES, &job->contents,
                    is_encoded ? job->stored : NULL, err) < 0)
        return -1;
    count_written_pieces(writer);
    return 0;
}

int clr_frame_writer_flush(struct clr_frame_writer *writer, bool is_last, struct clr_error *err)
{
    while (writer->unwritten.length)
        if (write_oldest(writer, is_last, err) < 0)
            return -1;
    return 0;
}

/* Writes what is compressed, and holds the number of jobs within bounds. */
static int write_ready(struct clr_frame_writer *writer, struct clr_error *err)
{
    guint most = 2 * writer->thread_count;

    if (writer->compression == CLR_COMPRESS_WHEN_IDLE)
        most += 2 * ALLOWANCE / CLR_PIECE_FRAME_SIZE;
    while (writer->unwritten.length) {
        const struct job *oldest = g_queue_peek_head(&writer->unwritten);

        if (oldest->task.is_pending && writer->unwritten.length <= most)
            break;
        if (write_oldest(writer, false, err) < 0)
            return -1;
    }
    return 0;
}

static unsigned count_pending(const GQueue *jobs)
{
    unsigned count = 0;

    for (GList *link = jobs->head; link; link = link->next)
        count += ((const struct job *)link->data)->task.is_pending;
    return count;
}

static enum clr_effort choose_effort(struct clr_frame_writer *writer, size_t size)
{
    gint64 now = g_get_monotonic_time();
    gint64 passed = MIN(now - writer->allowance_time, G_USEC_PER_SEC);

    if (writer->compression != CLR_COMPRESS_WHEN_IDLE)
        return writer->compression == CLR_COMPRESS_FULLY ? CLR_EFFORT_FULL : CLR_EFFORT_USUAL;
    writer->allowance = MIN(writer->allowance + passed * ALLOWANCE / G_USEC_PER_SEC, ALLOWANCE);
    writer->allowance_time = now;
    if (writer->allowance >= (gint64)size)
        return CLR_EFFORT_USUAL;
    /* Two cores are left to the program and to the caller, whatever they do at this moment. */
    if (writer->frames_to_skip ||
        count_pending(&writer->unwritten) + count_pending(&writer->spare) + 2 >=
            writer->thread_count ||
        !clr_idle_core_count())
        return CLR_EFFORT_NONE;
    return CLR_EFFORT_HURRIED;
}

bool clr_frame_writer_would_compress(struct clr_frame_writer *writer, size_t size)
{
    return choose_effort(writer, size) != CLR_EFFORT_NONE;
}

static void run_job(struct clr_task *task)
{
    struct job *job = (struct job *)task;

    job->type = clr_encode_frame(job->encoder, &job->contents, job->effort, &job->stored);
}

static struct job *take_job(struct clr_frame_writer *writer)
{
    struct job *job;

    for (GList *link = writer->spare.head; link; link = link->next) {
        job = link->data;
        if (!job->task.is_pending) {
            g_queue_delete_link(&writer->spare, link);
            return job;
        }
    }
    job = g_new0(struct job, 1);
    job->task.run = run_job;
    job->copy = g_byte_array_new();
    job->encoder = clr_frame_encoder_new();
    return job;
}

static void start_job(struct clr_frame_writer *writer, const struct clr_frame_contents *contents,
                      enum clr_effort effort)
{
    struct job *job = take_job(writer);
    size_t table_size = contents->piece_sizes ? contents->count * sizeof(uint32_t) : 0;
    GByteArray *copy = g_byte_array_set_size(job->copy, (guint)(table_size + contents->size));

    job->effort = effort;
    job->contents = *contents;
    job->contents.bytes = memcpy(copy->data + table_size, contents->bytes, contents->size);
    if (contents->piece_sizes)
        job->contents.piece_sizes = memcpy(copy->data, contents->piece_sizes, table_size);
    g_queue_push_tail(&writer->unwritten, job);
    clr_pool_add(writer->pool, &job->task);
}

static int add_records(struct clr_frame_writer *writer, const struct clr_frame_contents *contents,
                       struct clr_error *err)
{
    const GByteArray *stored;

    if (writer->compression == CLR_COMPRESS_FULLY) {
        start_job(writer, contents, CLR_EFFORT_FULL);
        return write_ready(writer, err);
    }
    if (clr_frame_writer_flush(writer, false, err) < 0)
        return -1;
    clr_encode_frame(writer->encoder, contents, CLR_EFFORT_USUAL, &stored);
    return write_frame(writer, CLR_FRAME_RECORDS, contents, stored, err);
}

int clr_frame_writer_add(struct clr_frame_writer *writer, const struct clr_frame_contents *contents,
                         struct clr_error *err)
{
    enum clr_effort effort;

    if (!contents->piece_sizes)
        return add_records(writer, contents, err);
    effort = choose_effort(writer, contents->size);
    writer->allowance = MAX(writer->allowance - (gint64)contents->size, 0);
    if (effort != CLR_EFFORT_NONE)
        start_job(writer, contents, effort);
    else if (write_frame(writer, CLR_FRAME_RAW_PIECES, contents, NULL, err) < 0)
        return -1;
    if (writer->frames_to_skip)
        writer->frames_to_skip--;
    writer->piece_count = contents->first + contents->count;
    count_written_pieces(writer);
    return write_ready(writer, err);
}
