/* No truncation of a real trace, and no change to one of its bytes, passes for a whole trace with
 * other contents. */
#include "support/unit.h"
#include "trace/codec/pack.h"
#include "trace/reader.h"

#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

static int append(void *contents, const char *bytes, size_t size)
{
    g_string_append_len(contents, bytes, (gssize)size);
    return 0;
}

/* Packs all that a reader gives. Returns false if it refuses any of it, or the trace is cut off. */
static bool read_all(int descriptor, GString *contents)
{
    msgpack_packer packer = {contents, append};
    struct clr_error err;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    struct clr_reader *reader = clr_reader_open(path, &err);
    enum clr_next next = CLR_NEXT_FAILED;
    struct clr_record record;
    bool is_whole;

    if (reader)
        clr_pack_fields(&packer, clr_header_schema(), clr_reader_header(reader));
    while (reader && (next = clr_reader_next(reader, &record, &err)) == CLR_NEXT_FOUND) {
        struct clr_payload *payload = clr_record_payload(&record);
        g_autofree void *bytes = payload ? clr_reader_load(reader, payload, &err) : NULL;

        if (payload && !bytes)
            break;
        if (payload)
            payload->bytes = bytes;
        clr_pack_record(&packer, &record);
    }
    is_whole = next == CLR_NEXT_END && clr_reader_check_whole(reader, &err) == 0;
    clr_reader_close(reader);
    return is_whole;
}

/* Returns a copy of the sample trace in memory, with its size and what a reader makes of it. */
static int open_sample(size_t *size, GString *contents)
{
    int descriptor = memfd_create("trace", MFD_CLOEXEC);
    g_autofree char *bytes = NULL;

    assert_true(g_file_get_contents(TRACES "/heat.cltrace", &bytes, size, NULL));
    assert_int_equal(write(descriptor, bytes, *size), *size);
    assert_true(read_all(descriptor, contents));
    return descriptor;
}

static void test_each_truncation_is_refused(void **state)
{
    g_autoptr(GString) contents = g_string_new(NULL);
    size_t size;
    int descriptor = open_sample(&size, contents);

    (void)state;
    while (size--) {
        assert_int_equal(ftruncate(descriptor, (off_t)size), 0);
        assert_false(read_all(descriptor, g_string_truncate(contents, 0)));
    }
    close(descriptor);
}

static void test_a_changed_byte_is_refused_or_changes_nothing(void **state)
{
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autoptr(GString) contents = g_string_new(NULL);
    size_t size;
    int descriptor = open_sample(&size, expected);

    (void)state;
    for (off_t at = 0; at < (off_t)size; at++) {
        unsigned char byte;

        assert_int_equal(pread(descriptor, &byte, 1, at), 1);
        assert_int_equal(
            pwrite(descriptor, &(unsigned char){(unsigned char)(byte ^ 1U << at % 8)}, 1, at), 1);
        if (read_all(descriptor, g_string_truncate(contents, 0)))
            assert_true(g_string_equal(contents, expected));
        assert_int_equal(pwrite(descriptor, &byte, 1, at), 1);
    }
    close(descriptor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_truncation_is_refused),
        cmocka_unit_test(test_a_changed_byte_is_refused_or_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
