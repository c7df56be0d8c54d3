/* Writes a trace as a C program that needs only OpenCL, with a report. */
#include "base/outfile.h"
#include "base/scratch.h"
#include "tools/export/c_program.h"
#include "tools/export/run_program.h"
#include "tools/scrub/scrub.h"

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
    struct clr_workspace workspace;
    struct clr_c_program out;
    struct clr_summary summary;
    GHashTable *awaited; /* This has the id of each event that something waits for. */
    bool has_digests;
    struct clr_device_results *replay;
    GString *parts;
    unsigned part_count;
    struct clr_exported_run run;
};

static int survey(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct export *export = context;

    (void)err;
    for (size_t i = 0; i < op->wait_count; i++)
        g_hash_table_add(export->awaited, GSIZE_TO_POINTER(op->waits[i]->object.id));
    for (size_t i = 0; i < clr_op_argument_count(op); i++) {
        const struct clr_value *arg = &op->launch.args[i];
        void *id = arg->kind == CLR_VALUE_MEMORY ? GSIZE_TO_POINTER(arg->object->id) : NULL;

        if (id && !g_hash_table_contains(export->out.hints, id))
            g_hash_table_insert(export->out.hints, id, (void *)op->launch.kernel->params[i].name);
    }
    export->has_digests |= clr_result_of(op) && op->transfer.is_digest;
    return 0;
}

static void end_part(struct export *export)
{
    g_string_append_printf(export->parts, "\nstatic void part_%u(void)\n{\n%s}\n",
                           ++export->part_count, export->out.code->str);
    g_string_truncate(export->out.code, 0);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct export *export = context;
    struct clr_op own = *op;

    if (op->event &&
        !g_hash_table_contains(export->awaited, GSIZE_TO_POINTER(op->event->object.id)))
        own.event = NULL;
    if (export->out.code->len > PART_BYTES)
        end_part(export);
    return clr_emit_op(&export->out, &own, err);
}

static void write_main(struct export *export)
{
    struct clr_c_program *out = &export->out;
    g_autofree char *device = clr_c_string(clr_reader_header(out->reader)->device);
    g_autofree char *driver = clr_c_string(clr_reader_header(out->reader)->driver);
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_append(out->code, out->finishes->str);
    if (export->part_count)
        end_part(export);
    for (unsigned i = 1; i <= export->part_count; i++)
        clr_emit(out, "part_%u();", i);
    g_string_printf(
        text,
        "/* The OpenCL calls of a recorded program; see REPORT.md. It exits with 0 if all outputs "
        "are as\n"
        " * expected, 1 if not, and 125 if it cannot tell. Usage: main [PLATFORM [DEVICE]] */\n"
        "#include \"helpers.h\"\n\n"
        "static cl_command_queue queue;\n%s%s\n"
        "static void run(void)\n{\n%s}\n\n"
        "int main(int argc, char **argv)\n{\n"
        "    open_device(argc, argv, %s, %s);\n"
        "    CREATE(queue, new_queue(0));\n"
        "    return conclude(run);\n}\n",
        out->variables->str, export->parts->str, out->code->str, device, driver);
    clr_c_program_write(&export->out, "main.c", text->str, text->len);
}

static void write_report(struct export *export)
{
    g_autofree char *report =
        clr_export_markdown(clr_reader_header(export->out.reader), &export->summary,
                            export->out.unchecked->str, &export->run);

    clr_c_program_write(&export->out, "REPORT.md", report, strlen(report));
}

static int read_survey(struct export *export, const char *trace, struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(trace, err);
    int status = -1;

    if (reader &&
        clr_resolve(reader, (struct clr_route){{survey, export}}, &export->summary, err) == 0)
        status = clr_reader_check_whole(reader, err);
    clr_reader_close(reader);
    if (status == 0 && export->summary.launches > MAX_LAUNCHES)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a program of over %d launches would not compile; use `clreplay trim` or "
                        "`reduce` first",
                        MAX_LAUNCHES);
    return status;
}

/* A replay that matches a digest has the bytes behind it. */
static int write_program(struct export *export, const char *trace, struct clr_error *err)
{
    struct clr_workspace *workspace = &export->workspace;
    struct clr_c_program *out = &export->out;
    g_autofree char *data = g_build_filename(out->folder, "data", NULL);

    if (export->has_digests && workspace->session) {
        export->replay = clr_workspace_replay(workspace, trace, CLR_OBSERVE_READS, err);
        if (!export->replay && clr_was_stopped(err))
            return -1;
    }
    g_mkdir_with_parents(data, ACCESSPERMS);
    out->replay = export->replay;
    out->probes = workspace->probes;
    out->reader = clr_reader_open(trace, err);
    if (!out->reader ||
        clr_resolve(out->reader, (struct clr_route){{take, export}}, &export->summary, err) < 0)
        return -1;
    write_main(export);
    clr_c_program_write(&export->out, "helpers.h", helpers, sizeof helpers);
    clr_c_program_write(&export->out, "Makefile", makefile, strlen(makefile));
    *err = out->failure;
    return err->code ? -1 : clr_workspace_check(workspace, err);
}

static int write_all(struct export *export, struct clr_comparison *comparison, const char *trace,
                     GPtrArray *kept, struct clr_error *err)
{
    struct clr_session_options options = clr_comparison_options(comparison, CLR_CANDIDATE);
    struct clr_workspace *workspace = &export->workspace;
    g_autofree char *scrubbed = NULL;

    if (clr_tolerances_parse(comparison->call->tolerances, &export->out.tolerances, err) < 0 ||
        read_survey(export, trace, err) < 0 ||
        clr_workspace_open(workspace, &options, trace, false, err) < 0 ||
        !(scrubbed = clr_scrub(workspace, trace, CLR_SCRUB_CHECKED, kept, err)) ||
        write_program(export, scrubbed, err) < 0 ||
        clr_run_exported(workspace, comparison, scrubbed, export->out.folder, &export->run, err) <
            0)
        return -1;
    export->run.verdict.trace = trace;
    write_report(export);
    *err = export->out.failure;
    return err->code ? -1 : 0;
}

static bool is_free(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

    return entries ? !g_dir_read_name(entries) : !g_file_test(folder, G_FILE_TEST_EXISTS);
}

int clr_export(struct clr_tool_call *call, const struct clr_export_options *options,
               struct clr_error *err)
{
    const char *folder = options->output;
    struct clr_comparison comparison = {.call = call};
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *prefix = g_strndup(path, (size_t)(strrchr(path, '/') + 1 - path));
    g_autofree char *unfinished = NULL;
    struct clr_scratch scratch = {0};
    g_autoptr(GHashTable) awaited = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) parts = g_string_new(NULL);
    struct export export = {.awaited = awaited, .parts = parts};
    int status;

    call->session.confinement.origin = call->trace;
    if (!is_free(path))
        return clr_fail(err, CLR_BAD_INPUT, "%s is there already; give a new or empty folder",
                        folder);
    if (clr_scratch_open(&scratch, prefix, err) < 0)
        return -1;
    export.out.folder = unfinished = g_build_filename(scratch.path, "export", NULL);
    clr_c_program_init(&export.out);
    status = write_all(&export, &comparison, call->trace, call->result.notes, err);
    if (status == 0 && rename(unfinished, path) < 0)
        status = clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot write %s: %s", folder,
                                  g_strerror(errno));
    if (status == 0)
        clr_report_export(&call->result, folder, &export.run);
    clr_exported_run_clear(&export.run);
    clr_comparison_clear(&comparison);
    clr_scratch_close(&scratch);
    clr_c_program_clear(&export.out);
    clr_summary_clear(&export.summary);
    clr_reader_close(export.out.reader);
    clr_device_results_free(export.replay);
    clr_workspace_close(&export.workspace);
    return status;
}
