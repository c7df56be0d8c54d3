/* Large payloads come back from each form of frame, and no damage to such a frame goes unseen. */
#include "base/cores.h"
#include "support/unit.h"
#include "trace/codec/pack.h"
#include "trace/frames.h"
#include "trace/reader.h"
#include "trace/writer.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MEBIBYTE = 1 << 20 };

enum filling { NOISE, SPARSE, RISING, FILLINGS };

static const enum clr_frame_type forms[] = {[NOISE] = CLR_FRAME_RAW_PIECES,
                                            [SPARSE] = CLR_FRAME_PIECES,
                                            [RISING] = CLR_FRAME_SHUFFLED_PIECES};

static struct clr_error err;
static char *path;
static GPtrArray *payloads; /* of GBytes */

/* These two take the place of the library's, so that any machine tries what a large one does. */
unsigned clr_core_count(void)
{
    return 6;
}

unsigned clr_idle_core_count(void)
{
    static unsigned calls;

    return ++calls % 5;
}

static int set_up(void **state)
{
    (void)state;
    close(g_file_open_tmp(NULL, &path, NULL));
    payloads = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    unlink(path);
    g_free(path);
    g_ptr_array_unref(payloads);
    return 0;
}

static void add_payload(enum filling filling, size_t size)
{
    uint32_t *words = g_new(uint32_t, size / 4 + 1);
    uint64_t random = payloads->len;

    for (uint32_t i = 0; i <= size / 4; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        words[i] = (uint32_t)(random >> 32);
        if (filling == RISING)
            words[i] = payloads->len << 24 | i;
        else if (filling == SPARSE && words[i] % 50)
            words[i] = 0;
    }
    g_ptr_array_add(payloads, g_bytes_new_take(words, size));
}

static int write_payload(struct clr_writer *writer, GBytes *payload, size_t part)
{
    size_t size;
    const char *bytes = g_bytes_get_data(payload, &size);
    msgpack_sbuffer packed = {0};

    for (size_t at = 0; at < size; at += part)
        if (clr_writer_add_pieces(writer, bytes + at, MIN(part, size - at), &err) < 0)
            return -1;
    clr_pack_record(&(msgpack_packer){&packed, msgpack_sbuffer_write},
                    &(struct clr_record){CLR_RESULT, .result = {.data = {.size = size}}});
    assert_int_equal(clr_writer_add_packed(writer, packed.data, packed.size, 0, &err), 0);
    msgpack_sbuffer_destroy(&packed);
    return 0;
}

/* Each payload goes to the writer in parts of this size. */
static void write_trace(enum clr_compression compression, size_t part, bool ends_frames)
{
    struct clr_outfile *file = clr_outfile_open(path, &err);
    struct clr_writer *writer = clr_writer_new(file, (struct clr_texts){0});

    clr_writer_set_compression(writer, compression);
    for (guint i = 0; i < payloads->len; i++) {
        assert_int_equal(write_payload(writer, payloads->pdata[i], part), 0);
        if (ends_frames)
            assert_int_equal(clr_writer_end_frame(writer, &err), 0);
    }
    clr_writer_add(writer, &(struct clr_record){CLR_END, .end = {""}});
    assert_int_equal(clr_writer_end_frame(writer, &err), 0);
    assert_int_equal(clr_outfile_commit(file, "", &err), 0);
    clr_writer_free(writer);
    clr_outfile_close(file);
}

static void check_payload(struct clr_reader *reader, const struct clr_payload *data, GBytes *given)
{
    const char *expected = g_bytes_get_data(given, NULL);
    size_t offset = data->size / 2 / CLR_PIECE_SIZE * CLR_PIECE_SIZE;
    size_t size = (data->size - offset) / 3;
    g_autofree char *whole = clr_reader_load(reader, data, &err);
    g_autofree char *part = clr_reader_load_part(reader, data, offset, size, &err);
    const size_t places[] = {0, offset, data->size - 1};
    bool differs;

    assert_int_equal(data->size, g_bytes_get_size(given));
    assert_true(whole && memcmp(whole, expected, data->size) == 0);
    assert_true(part && memcmp(part, expected + offset, size) == 0);
    assert_int_equal(clr_reader_compare(reader, data, whole, &differs, &err), 0);
    assert_false(differs);
    for (size_t i = 0; i < CLR_COUNT(places); i++) {
        whole[places[i]] ^= 1;
        assert_int_equal(clr_reader_compare(reader, data, whole, &differs, &err), 0);
        assert_true(differs);
        whole[places[i]] ^= 1;
    }
}

/* Returns the number of payloads that it has. */
static guint check_trace(void)
{
    struct clr_reader *reader = clr_reader_open(path, &err);
    struct clr_record record;
    guint count = 0;

    while (clr_reader_next(reader, &record, &err) == CLR_NEXT_FOUND && record.kind != CLR_END)
        check_payload(reader, &record.result.data, payloads->pdata[count++]);
    assert_int_equal(clr_reader_check_whole(reader, &err), 0);
    clr_reader_close(reader);
    return count;
}

static void test_a_stream_comes_back_however_it_is_written(void **state)
{
    static const size_t sizes[] = {200, 3 * MEBIBYTE + 1, CLR_PIECE_SIZE, MEBIBYTE, 700001};
    GByteArray *mixed = g_byte_array_new();

    (void)state;
    for (size_t i = 0; i < FILLINGS * CLR_COUNT(sizes); i++)
        add_payload(i % FILLINGS, sizes[i % CLR_COUNT(sizes)]);
    /* This has new pieces between known ones, from more frames than a reader holds at a time. */
    add_payload(NOISE, 10 * MEBIBYTE);
    for (size_t i = 0; i < 60; i++) {
        const guint8 *known = g_bytes_get_data(payloads->pdata[payloads->len - 1], NULL);

        g_byte_array_append(mixed, known + i * 17 % 159 * CLR_PIECE_SIZE + (i % 7 < 2),
                            CLR_PIECE_SIZE);
    }
    g_ptr_array_add(payloads, g_byte_array_free_to_bytes(mixed));
    for (size_t part = CLR_PIECE_SIZE; part < 64 * MEBIBYTE; part *= 20) {
        write_trace(CLR_COMPRESS_WHEN_IDLE, part, false);
        assert_int_equal(check_trace(), payloads->len);
    }
    write_trace(CLR_COMPRESS_ALWAYS, MEBIBYTE, true);
    assert_int_equal(check_trace(), payloads->len);
}

static void test_a_hurried_compressor_chooses_by_a_sample(void **state)
{
    struct clr_frame_encoder *encoder = clr_frame_encoder_new();

    (void)state;
    for (enum filling filling = 0; filling < FILLINGS; filling++) {
        struct clr_frame_contents contents = {
            .count = 1, .size = CLR_PIECE_SIZE, .piece_sizes = &(uint32_t){CLR_PIECE_SIZE}};
        const GByteArray *stored;

        add_payload(filling, contents.size);
        contents.bytes = g_bytes_get_data(payloads->pdata[filling], NULL);
        assert_int_equal(clr_encode_frame(encoder, &contents, CLR_EFFORT_HURRIED, &stored),
                         forms[filling]);
    }
    clr_frame_encoder_free(encoder);
}

/* Returns the number of payloads that the trace keeps. */
static guint write_until_full(rlim_t room)
{
    struct clr_outfile *file = clr_outfile_open(path, &err);
    struct clr_writer *writer = clr_writer_new(file, (struct clr_texts){0});
    struct rlimit before;
    int status = 0;

    unlink(path);
    assert_int_equal(link(clr_outfile_flush(file, &err), path), 0);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, before.rlim_max});
    for (guint i = 0; status == 0 && i < payloads->len; i++)
        status = write_payload(writer, payloads->pdata[i], MEBIBYTE);
    if (status == 0)
        status = clr_writer_end_frame(writer, &err);
    clr_outfile_close(file);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_true(status < 0 && clr_writer_was_refused(writer));
    assert_true(clr_writer_end_early(writer, path, &(struct clr_record){CLR_END, .end = {"full"}}));
    clr_writer_free(writer);
    return check_trace();
}

static void test_a_full_disk_leaves_only_records_whose_pieces_are_there(void **state)
{
    (void)state;
    for (size_t i = 0; i < 30; i++)
        add_payload(i % 2 ? SPARSE : NOISE, MEBIBYTE);
    for (rlim_t room = 2 * MEBIBYTE; room < 15 * MEBIBYTE; room += 3 * MEBIBYTE)
        assert_in_range(write_until_full(room), 0, 2 * room / MEBIBYTE);
}

/* Writes one small frame of each form. */
static size_t write_each_form(enum clr_compression compression)
{
    struct clr_frame_file file;
    g_autofree char *bytes = NULL;
    struct clr_frame frame;
    size_t size;
    size_t at;

    for (enum filling filling = 0; filling < FILLINGS; filling++)
        add_payload(filling, filling == NOISE ? 301 : 8003);
    write_trace(compression, MEBIBYTE, true);
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    at = (size_t)(strstr(memmem(bytes, size, CLR_CHECKSUM_KEY, 6), "\x94") - bytes);
    assert_int_equal(clr_frame_file_open(&file, path, &err), 0);
    for (size_t i = 0; i < 2 * FILLINGS; i++, at = frame.offset + frame.size) {
        assert_int_equal(clr_frame_at(&file, at, &frame, &err), CLR_NEXT_FOUND);
        assert_int_equal(frame.type, i % 2 ? CLR_FRAME_RECORDS : forms[i / 2]);
    }
    clr_frame_file_close(&file);
    return size;
}

static void test_full_compression_chooses_the_smallest_form(void **state)
{
    (void)state;
    write_each_form(CLR_COMPRESS_FULLY);
    assert_int_equal(check_trace(), payloads->len);
}

/* Whatever a reader gives of a damaged file must be what was written. */
static void check_damaged_trace(void)
{
    struct clr_reader *reader = clr_reader_open(path, &err);
    struct clr_record record;

    for (guint i = 0; reader && i < payloads->len; i++) {
        g_autofree char *bytes = NULL;
        const char *expected = g_bytes_get_data(payloads->pdata[i], NULL);
        bool differs;

        if (clr_reader_next(reader, &record, &err) != CLR_NEXT_FOUND)
            break;
        assert_int_equal(record.result.data.size, g_bytes_get_size(payloads->pdata[i]));
        bytes = clr_reader_load(reader, &record.result.data, &err);
        assert_true(!bytes || memcmp(bytes, expected, record.result.data.size) == 0);
        assert_int_equal(clr_reader_compare(reader, &record.result.data, expected, &differs, &err),
                         bytes ? 0 : -1);
    }
    clr_reader_close(reader);
}

static void test_a_changed_byte_never_gives_other_data(void **state)
{
    size_t size = write_each_form(CLR_COMPRESS_WHEN_IDLE);
    int file = open(path, O_RDWR | O_CLOEXEC);

    (void)state;
    for (off_t at = 0; at < (off_t)size; at++) {
        unsigned char byte;

        assert_int_equal(pread(file, &byte, 1, at), 1);
        for (unsigned flipped = 1; flipped <= 3; flipped++) {
            assert_int_equal(pwrite(file, &(unsigned char){(unsigned char)(byte ^ flipped)}, 1, at),
                             1);
            check_damaged_trace();
        }
        assert_int_equal(pwrite(file, &byte, 1, at), 1);
    }
    close(file);
}

static void test_a_file_that_shrinks_is_named(void **state)
{
    struct clr_reader *reader;
    struct clr_record record;

    (void)state;
    add_payload(NOISE, 3 * MEBIBYTE);
    write_trace(CLR_COMPRESS_WHEN_IDLE, MEBIBYTE, false);
    reader = clr_reader_open(path, &err);
    assert_int_equal(clr_reader_next(reader, &record, &err), CLR_NEXT_FOUND);
    assert_int_equal(truncate(path, 3 * MEBIBYTE / 2), 0);
    assert_null(clr_reader_load(reader, &record.result.data, &err));
    assert_non_null(strstr(err.message, "it has shrunk"));
    clr_reader_close(reader);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_a_stream_comes_back_however_it_is_written),
        TEST(test_a_hurried_compressor_chooses_by_a_sample),
        TEST(test_a_full_disk_leaves_only_records_whose_pieces_are_there),
        TEST(test_full_compression_chooses_the_smallest_form),
        TEST(test_a_changed_byte_never_gives_other_data),
        TEST(test_a_file_that_shrinks_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
