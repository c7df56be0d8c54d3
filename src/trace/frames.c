#include "trace/frames.h"

#include "base/activity.h"
#include "base/files.h"
#include "trace/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int clr_frame_file_open(struct clr_frame_file *file, const char *path, struct clr_error *err)
{
    struct stat facts;

    *file = (struct clr_frame_file){.path = g_strdup(path)};
    /* Opening a named pipe must not wait for its writer. */
    file->descriptor = clr_open_file(path, O_RDONLY | O_NONBLOCK);
    if (file->descriptor < 0)
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot open %s: %s", path,
                                g_strerror(errno));
    if (fstat(file->descriptor, &facts) < 0 || !S_ISREG(facts.st_mode))
        return clr_fail(err, CLR_BAD_INPUT, "%s is not a regular file, as a trace must be", path);
    file->size = (size_t)facts.st_size;
    return 0;
}

int clr_frame_file_open_again(struct clr_frame_file *file, const struct clr_frame_file *other,
                              struct clr_error *err)
{
    *file = (struct clr_frame_file){
        .path = g_strdup(other->path),
        .descriptor = fcntl(other->descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
        .size = other->size};
    if (file->descriptor >= 0)
        return 0;
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN, "cannot open %s again: %s",
                            file->path, g_strerror(errno));
}

void clr_frame_file_close(struct clr_frame_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->path);
}

void clr_frame_tell_progress(const struct clr_frame_file *file, const struct clr_frame *frame)
{
    clr_activity_tell("going through the trace, %zu%%", 100 * frame->offset / file->size);
}

int clr_frame_file_read(const struct clr_frame_file *file, void *bytes, size_t size, size_t offset,
                        struct clr_error *err)
{
    ssize_t count = pread(file->descriptor, bytes, size, (off_t)offset);

    if (count == (ssize_t)size)
        return 0;
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot read %s: %s", file->path,
                            count < 0 ? g_strerror(errno) : "it has shrunk");
}

int clr_frame_file_damaged(const struct clr_frame_file *file, size_t offset, const char *what,
                           struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT, "%s is damaged near byte %zu: %s; copy or record it again",
                    file->path, offset, what);
}

/* The number of its pieces so bounds the memory that a frame takes, with room for zstd's heads. */
static bool is_too_large(const struct clr_frame *frame, size_t size)
{
    return frame->type != CLR_FRAME_RECORDS && size > (frame->count + 1) * CLR_PIECE_SIZE;
}

static int too_large(const struct clr_frame_file *file, const struct clr_frame *frame,
                     struct clr_error *err)
{
    return clr_frame_file_damaged(file, frame->offset, "a frame is larger than its pieces", err);
}

enum clr_next clr_frame_at(struct clr_frame_file *file, size_t offset, struct clr_frame *frame,
                           struct clr_error *err)
{
    enum { ARRAY, TYPE, FIRST, COUNT, BYTES };
    static const msgpack_object_type layout[] = {
        MSGPACK_OBJECT_ARRAY, MSGPACK_OBJECT_POSITIVE_INTEGER, MSGPACK_OBJECT_POSITIVE_INTEGER,
        MSGPACK_OBJECT_POSITIVE_INTEGER, MSGPACK_OBJECT_BIN};
    struct clr_head heads[CLR_COUNT(layout)];
    uint8_t bytes[9 * CLR_COUNT(layout)];
    size_t size = MIN(sizeof bytes, file->size - offset);
    size_t used = 0;

    if (clr_frame_file_read(file, bytes, size, offset, err) < 0)
        return CLR_NEXT_FAILED;
    for (size_t i = 0; i < CLR_COUNT(layout); i++) {
        if (!clr_unpack_head(bytes + used, size - used, &heads[i]))
            return CLR_NEXT_END;
        if (heads[i].type != layout[i])
            return clr_frame_file_damaged(file, offset, "no frame starts here", err);
        used += heads[i].length;
    }
    if (heads[ARRAY].number != 4 || heads[TYPE].number > CLR_FRAME_SHUFFLED_PIECES ||
        !heads[COUNT].number || heads[COUNT].number > CLR_MAX_FRAME ||
        heads[BYTES].number > CLR_MAX_FRAME)
        return clr_frame_file_damaged(file, offset, "a frame is of no known type, or over 16 MiB",
                                      err);
    *frame = (struct clr_frame){.type = (enum clr_frame_type)heads[TYPE].number,
                                .first = heads[FIRST].number,
                                .count = heads[COUNT].number,
                                .offset = offset + used,
                                .size = heads[BYTES].number};
    if (is_too_large(frame, frame->size))
        return too_large(file, frame, err);
    return frame->size <= file->size - frame->offset ? CLR_NEXT_FOUND : CLR_NEXT_END;
}

int clr_frame_unpack(struct clr_frame_decoder *decoder, const struct clr_frame_file *file,
                     const struct clr_frame *frame, GByteArray *scratch, struct clr_error *err)
{
    GByteArray *compressed = g_byte_array_set_size(scratch, (guint)frame->size);
    size_t size;

    if (clr_frame_file_read(file, compressed->data, frame->size, frame->offset, err) < 0)
        return -1;
    /* Both of zstd's error values for this are above the limit. */
    size = ZSTD_getFrameContentSize(compressed->data, frame->size);
    if (size > CLR_MAX_FRAME)
        return clr_frame_file_damaged(file, frame->offset, "a frame has no size, or is over 16 MiB",
                                      err);
    if (is_too_large(frame, size))
        return too_large(file, frame, err);
    if (!decoder->decompressor)
        decoder->decompressor = ZSTD_createDCtx();
    /* With some room from the start, its data is never NULL. */
    if (!decoder->unpacked)
        decoder->unpacked = g_byte_array_sized_new(1);
    g_byte_array_set_size(decoder->unpacked, (guint)size);
    size = ZSTD_decompressDCtx(decoder->decompressor, decoder->unpacked->data, size,
                               compressed->data, frame->size);
    if (ZSTD_isError(size))
        return clr_frame_file_damaged(file, frame->offset, ZSTD_getErrorName(size), err);
    return 0;
}

void clr_frame_decoder_clear(struct clr_frame_decoder *decoder)
{
    g_clear_pointer(&decoder->decompressor, ZSTD_freeDCtx);
    g_clear_pointer(&decoder->unpacked, g_byte_array_unref);
}
