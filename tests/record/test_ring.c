/* The collector, on spools that a process has left in the middle of filling a piece. */
#include "record/collect/collector.h"
#include "support/unit.h"
#include "trace/codec/format.h"
#include "trace/codec/ring_writer.h"
#include "trace/codec/spool_writer.h"
#include "trace/reader.h"

#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 1000 };

static void append_contents(struct clr_spool_writer *spool, uint64_t piece)
{
    struct clr_run run = {.first = piece, .count = 1};
    struct clr_stored_payload payload = {.size = SIZE, .runs = &run, .run_count = 1};

    clr_spool_set_status(
        clr_spool_append_stored(spool, &(struct clr_record){.kind = CLR_CONTENTS}, &payload), 0);
}

/* Of three pieces the second is never filled. Records of the third and of `last` follow. */
static void write_spool(const struct clr_spool *folder, uint64_t last)
{
    struct clr_spool_writer spool = {.frame = 1};
    struct clr_ring_writer ring = {.folder = folder->folder};

    clr_spool_start(&spool, folder->folder, folder->control);
    ring.block_size = clr_ring_block_size(spool.segment_size);
    ring.counts = &spool.process->ring;
    for (int i = 0; i < 3; i++) {
        char *bytes;
        struct clr_ring_entry *entry = clr_ring_reserve(&ring, SIZE, &bytes);

        memset(bytes, 'a' + i, SIZE);
        if (i != 1)
            clr_ring_commit(entry);
    }
    append_contents(&spool, 2);
    append_contents(&spool, last);
}

/* Returns the letter that fills each payload of the trace. */
static char *read_letters(const char *path)
{
    struct clr_error err;
    struct clr_reader *reader = clr_reader_open(path, &err);
    GString *letters = g_string_new(NULL);
    struct clr_record record;
    char bytes[SIZE];

    assert_non_null(reader);
    while (clr_reader_next(reader, &record, &err) == CLR_NEXT_FOUND) {
        if (record.kind != CLR_CONTENTS)
            continue;
        assert_int_equal(clr_reader_load_into(reader, &record.contents.data, 0, SIZE, bytes, &err),
                         0);
        assert_memory_equal(bytes, bytes + 1, SIZE - 1);
        g_string_append_c(letters, *bytes);
    }
    assert_int_equal(record.kind, CLR_END);
    clr_reader_close(reader);
    return g_string_free(letters, false);
}

/* Returns the letters of the trace, or else the collector's message. */
static char *collect(uint64_t last)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "t.cltrace", NULL);
    struct clr_error err = {0};
    struct clr_collector *collector =
        clr_collector_open(path, (struct clr_texts){0}, &(struct clr_spool_options){0}, &err);
    const struct clr_recording *recording = clr_collector_recording(collector, 0);
    pid_t child = fork();
    char *outcome;

    if (!child) {
        write_spool(clr_collector_spool(collector), last);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    clr_collector_poll(collector);
    clr_collector_finish(collector, (struct clr_ending){0});
    outcome = recording->path ? read_letters(path) : g_strdup(recording->error.message);
    clr_collector_close(collector);
    unlink(path);
    rmdir(folder);
    return outcome;
}

static void other_threads_records_survive_an_unfilled_piece(void **state)
{
    g_autofree char *letters = collect(0);

    (void)state;
    assert_string_equal(letters, "ca");
}

static void the_trace_ends_before_a_piece_that_came_too_late(void **state)
{
    g_autofree char *letters = collect(1);

    (void)state;
    assert_string_equal(letters, "c");
}

static void a_piece_that_never_was_is_damage(void **state)
{
    g_autofree char *message = collect(3);

    (void)state;
    assert_string_equal(message, "the program wrote over the recorder's memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_threads_records_survive_an_unfilled_piece),
        cmocka_unit_test(the_trace_ends_before_a_piece_that_came_too_late),
        cmocka_unit_test(a_piece_that_never_was_is_damage),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
