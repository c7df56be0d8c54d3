#include "triage/export.h"

#include "base/outfile.h"
#include "base/scratch.h"
#include "graph/catalog.h"
#include "replay/run.h"
#include "triage/listing.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* Compilers take long over longer functions. */
enum { PART_BYTES = 32 << 10, MAX_LAUNCHES = 200000 };

static const unsigned char helpers[] = {
#include "helpers.inc"
};

static const char makefile[] =
    "CFLAGS ?= -std=c11 -Wall -Wextra\n\n"
    "main: main.c helpers.h\n\t$(CC) $(CFLAGS) $(CPPFLAGS) main.c -o main $(LDFLAGS) -lOpenCL\n\n"
    "# DEVICE may be two numbers: the platform and its device.\n"
    "run: main\n\t./main $(DEVICE)\n\n.PHONY: run\n";

struct export
{
    struct clr_judge *judge;
    const struct clr_verdict *verdict;
    struct clr_listing listing;
    struct clr_summary summary;
    GHashTable *awaited; /* ids of events */
    GPtrArray *hashed;   /* READN=FILE for each output that has only a digest */
    GString *parts;
    unsigned part_count;
};

static int survey(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct export *export = context;

    (void)err;
    for (size_t i = 0; i < op->wait_count; i++)
        g_hash_table_add(export->awaited, GSIZE_TO_POINTER(op->waits[i]->object.id));
    for (size_t i = 0; op->kind == CLR_OP_LAUNCH && i < op->launch.kernel->count; i++) {
        const struct clr_value *arg = &op->launch.args[i];
        void *id = arg->kind == CLR_VALUE_MEMORY ? GSIZE_TO_POINTER(arg->object->id) : NULL;

        if (id && !g_hash_table_contains(export->listing.hints, id))
            g_hash_table_insert(export->listing.hints, id,
                                (void *)op->launch.kernel->params[i].name);
    }
    if (op->kind == CLR_OP_RESULT && op->transfer.is_digest)
        g_ptr_array_add(export->hashed,
                        g_strdup_printf("read%zu=%s/data/expected_read%zu.bin",
                                        op->transfer.output->number, export->listing.folder,
                                        op->transfer.output->number));
    return 0;
}

static void end_part(struct export *export)
{
    g_string_append_printf(export->parts, "\nstatic void part_%u(void)\n{\n%s}\n",
                           ++export->part_count, export->listing.code->str);
    g_string_truncate(export->listing.code, 0);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct export *export = context;
    struct clr_op own = *op;

    if (op->event &&
        !g_hash_table_contains(export->awaited, GSIZE_TO_POINTER(op->event->object.id)))
        own.event = NULL;
    if (export->listing.code->len > PART_BYTES)
        end_part(export);
    return clr_list_op(&export->listing, &own, err);
}

static void write_file(struct export *export, const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(export->listing.folder, name, NULL);

    if (!export->listing.failure.code)
        clr_write_file(path, bytes, size, &export->listing.failure);
}

static void write_main(struct export *export)
{
    struct clr_listing *listing = &export->listing;
    g_autoptr(GString) text = g_string_new(NULL);

    clr_list_ending(listing);
    if (export->part_count)
        end_part(export);
    for (unsigned i = 1; i <= export->part_count; i++)
        clr_list(listing, "part_%u();", i);
    g_string_printf(
        text,
        "/* The OpenCL calls of a recorded program; see REPORT.md. It exits with 0 if all outputs "
        "are as\n"
        " * expected, and with 1 if not. Usage: main [PLATFORM [DEVICE]] */\n"
        "#include \"helpers.h\"\n\nstatic cl_command_queue queue;\n%s%s\nstatic void "
        "run(void)\n{\n%s}\n\n"
        "int main(int argc, char **argv)\n{\n    open_device(argc, argv);\n    CREATE(queue, "
        "new_queue(0));\n    run();\n%s"
        "    puts(wrong ? \"wrong\" : \"as expected\");\n    return wrong;\n}\n",
        listing->variables->str, export->parts->str, listing->code->str,
        listing->has_filled
            ? "    if (suspects && !wrong) {\n        filler = 0xa5;\n        run();\n    }\n"
            : "");
    write_file(export, "main.c", text->str, text->len);
}

/* Markdown leaves indented lines as they are. */
static void add_block(GString *report, const char *text)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", 0);

    for (char **line = lines; *line; line++)
        g_string_append_printf(report, "    %s\n", *line);
}

static void write_report(struct export *export)
{
    const struct clr_header *header = clr_reader_header(export->listing.reader);
    const struct clr_verdict *verdict = export->verdict;
    const char *device = export->judge->devices[CLR_CANDIDATE];
    g_autoptr(GString) report = g_string_new("# OpenCL reproducer\n\n    make run\n\n");
    g_autofree char *expected =
        g_strdup_printf("%s (%s %s)", header->device, header->platform, header->driver);
    g_autofree char *unrecorded = clr_summary_unrecorded(&export->summary);
    g_autofree char *found = clr_describe_verdict(verdict);

    g_string_append_printf(report,
                           "`main.c` makes %zu launches and %zu reads, and needs only OpenCL. It "
                           "exits with 0 if the reads give\n"
                           "the expected values, and with 1 if not or if a call fails. `make run "
                           "DEVICE=\"1 0\"` picks another\n"
                           "platform and device.\n\n## Expected\n\nThe values in `data/` are from "
                           "this device and driver:\n\n",
                           export->summary.launches, export->summary.outputs);
    add_block(report, expected);
    g_string_append_printf(report, "\n%s%s## Actual\n\n", export->listing.checks->str,
                           export->listing.checks->len ? "\n" : "");
    if (device) {
        g_string_append_printf(report, "The verdict of a replay is **%s**, on:\n\n",
                               clr_verdict_name(verdict->status));
        add_block(report, device);
        g_string_append(report, *found ? "\nIt found:\n\n" : "");
        add_block(report, found);
        add_block(report, verdict->log);
    } else {
        g_string_append(report, "No device was at hand to replay it.\n");
    }
    if (unrecorded) {
        g_string_append(report, "\n## Left out\n\nThe program also made these calls:\n\n");
        add_block(report, unrecorded);
    }
    write_file(export, "REPORT.md", report->str, report->len);
}

/* A replay that matches a digest has the bytes behind it. */
static int save_hashed(struct export *export, const char *trace, struct clr_error *err)
{
    struct clr_job_message job = {.trace = trace,
                                  .part = CLR_RUN_QUIETLY,
                                  .saves = {export->hashed->len, (void *)export->hashed->pdata}};
    struct clr_report_message report;

    if (!job.saves.count || !export->judge->devices[CLR_CANDIDATE] ||
        export->verdict->status != CLR_VERDICT_SAME)
        return 0;
    return clr_run(export->judge->supervisors[CLR_CANDIDATE], &job, (struct clr_listener){0}, 0,
                   &report, err);
}

static int write_all(struct export *export, const char *trace, struct clr_verdict *verdict,
                     struct clr_error *err)
{
    struct clr_listing *listing = &export->listing;
    g_autofree char *data = g_build_filename(listing->folder, "data", NULL);

    g_mkdir_with_parents(data, ACCESSPERMS);
    if (clr_resolve(listing->reader, (struct clr_route){{survey, export}}, &export->summary, err) <
            0 ||
        clr_reader_check_whole(listing->reader, err) < 0)
        return -1;
    if (export->summary.launches > MAX_LAUNCHES)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a program of over %d launches would not compile; use `clreplay trim` or "
                        "`reduce` first",
                        MAX_LAUNCHES);
    if (clr_judge_trace(export->judge, trace, verdict, err) < 0 &&
        (err->code != CLR_CANNOT_RUN || export->judge->candidate))
        return -1;
    if (save_hashed(export, trace, err) < 0 ||
        clr_resolve(listing->reader, (struct clr_route){{take, export}}, &export->summary, err) < 0)
        return -1;
    write_main(export);
    write_report(export);
    write_file(export, "helpers.h", helpers, sizeof helpers);
    write_file(export, "Makefile", makefile, strlen(makefile));
    *err = listing->failure;
    return err->code ? -1 : 0;
}

static bool is_free(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    return listing ? !g_dir_read_name(listing) : !g_file_test(folder, G_FILE_TEST_EXISTS);
}

int clr_export(struct clr_judge *judge, const char *trace, const char *folder,
               struct clr_verdict *verdict, struct clr_error *err)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *prefix = g_strndup(path, (size_t)(strrchr(path, '/') + 1 - path));
    g_autofree char *draft = NULL;
    struct clr_scratch scratch = {0};
    g_autoptr(GHashTable) awaited = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) hashed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) parts = g_string_new(NULL);
    struct export export = {judge, verdict, {NULL, NULL, &judge->job}, {0}, awaited, hashed, parts};
    int status;

    *verdict = (struct clr_verdict){0};
    if (!is_free(path))
        return clr_fail(err, CLR_BAD_INPUT, "%s is there already; give a new or empty folder",
                        folder);
    if (clr_scratch_open(&scratch, prefix, err) < 0)
        return -1;
    export.listing.folder = draft = g_build_filename(scratch.path, "export", NULL);
    clr_listing_init(&export.listing);
    export.listing.reader = clr_reader_open(trace, err);
    status = export.listing.reader ? write_all(&export, trace, verdict, err) : -1;
    if (status == 0 && rename(draft, path) < 0)
        status = clr_fail(err, CLR_BAD_INPUT, "cannot write %s: %s", folder, g_strerror(errno));
    clr_scratch_close(&scratch);
    clr_listing_clear(&export.listing);
    clr_summary_clear(&export.summary);
    clr_reader_close(export.listing.reader);
    return status;
}
