/* A worker cannot open paths: it reads and writes traces through descriptors that it is given. */
#include "support/unit.h"
#include "trace/reader.h"
#include "trace/writer.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RECORDS = 3 };

/* Each record releases the object with its own number, and has a frame to itself. */
static int write_nameless_trace(void)
{
    int descriptor = memfd_create("trace", MFD_CLOEXEC);
    struct clr_error err;
    struct clr_outfile *file = clr_outfile_open_descriptor(descriptor, "made.cltrace", &err);
    struct clr_writer *writer = clr_writer_new(file, (struct clr_texts){0});

    for (uint64_t id = 1; id <= RECORDS; id++) {
        clr_writer_add(writer, &(struct clr_record){.kind = CLR_RELEASE, .release.id = id});
        assert_int_equal(clr_writer_end_frame(writer, &err), 0);
    }
    assert_int_equal(clr_outfile_commit(file, "", &err), 0);
    clr_writer_free(writer);
    clr_outfile_close(file);
    return descriptor;
}

static void assert_next_id(struct clr_reader *reader, uint64_t id)
{
    struct clr_record record;
    struct clr_error err;

    assert_int_equal(clr_reader_next(reader, &record, &err), 1);
    assert_int_equal(record.release.id, id);
}

static void test_readers_share_a_descriptor_and_outlive_it(void **state)
{
    int descriptor = write_nameless_trace();
    struct clr_error err;
    struct clr_reader *first = clr_reader_open_descriptor(descriptor, "given.cltrace", &err);
    struct clr_reader *second;

    (void)state;
    assert_int_equal(close(descriptor), 0);
    assert_next_id(first, 1);
    second = clr_reader_reopen(first, &err);
    assert_next_id(second, 1);
    assert_next_id(first, 2);
    clr_reader_close(first);
    assert_next_id(second, 2);
    assert_next_id(second, 3);
    assert_int_equal(clr_reader_check_whole(second, &err), -1);
    assert_non_null(strstr(err.message, "given.cltrace is cut off"));
    clr_reader_close(second);
}

static void test_a_closed_descriptor_is_refused_by_name(void **state)
{
    struct clr_error err;

    (void)state;
    assert_null(clr_reader_open_descriptor(-1, "in.cltrace", &err));
    assert_non_null(strstr(err.message, "cannot open in.cltrace: Bad file descriptor"));
    assert_null(clr_outfile_open_descriptor(-1, "out.cltrace", &err));
    assert_non_null(strstr(err.message, "cannot write out.cltrace: Bad file descriptor"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_readers_share_a_descriptor_and_outlive_it),
        cmocka_unit_test(test_a_closed_descriptor_is_refused_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
