/* Writes what a trace holds as plain files. */
#include "base/activity.h"
#include "base/new_folder.h"
#include "base/outfile.h"
#include "base/texts.h"
#include "graph/resolve/catalog.h"
#include "graph/resolve/recorded_bytes.h"
#include "graph/source/program_parts.h"
#include "patch/datafile.h"
#include "patch/literal.h"
#include "tools/run/tool_call.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

enum { PART_SIZE = 8 << 20, MAX_NAME = 100 };

struct extraction {
    struct clr_tool_call *call;
    const struct clr_extract_options *options;
    struct clr_reader *reader;
    struct clr_catalog catalog;
    struct clr_recorded_data data;
    bool wants_programs;
    bool *is_wanted; /* It has the inputs, and then the outputs. */
    char *folder;
    json_t *files, *missing;
};

/* An upload or an output. */
struct array {
    char name[32];
    const char *folder;
    struct clr_recorded_bytes bytes;
    struct clr_grid grid;
    struct clr_type type;
};

static size_t count_inputs(const struct extraction *extraction)
{
    return clr_input_list_count(extraction->catalog.inputs);
}

static size_t count_arrays(const struct extraction *extraction)
{
    return count_inputs(extraction) + extraction->catalog.outputs->len;
}

static struct array array_at(const struct extraction *extraction, size_t index)
{
    const struct clr_catalog *catalog = &extraction->catalog;
    struct array array;

    if (index < count_inputs(extraction)) {
        const struct clr_input_entry *input = clr_input_list_at(catalog->inputs, index);

        array = (struct array){.folder = "uploads",
                               .bytes = clr_recorded_input(&extraction->data, index),
                               .grid = input->grid,
                               .type = clr_input_type(input)};
        g_snprintf(array.name, sizeof array.name, "write%zu", index);
        return array;
    }
    index -= count_inputs(extraction);
    array =
        (struct array){.folder = "outputs",
                       .bytes = clr_recorded_output(&extraction->data, index),
                       .grid = g_array_index(catalog->outputs, struct clr_output_entry, index).grid,
                       .type = clr_catalog_output_type(catalog, index)};
    g_snprintf(array.name, sizeof array.name, "read%zu", index);
    return array;
}

static bool is_numbered(const char *name, const char *prefix, size_t count, guint64 *number)
{
    const char *digits = clr_after_prefix(name, prefix);

    return digits && count && g_ascii_string_to_unsigned(digits, 10, 0, count - 1, number, NULL);
}

static int choose(struct extraction *extraction, const char *name, struct clr_error *err)
{
    size_t inputs = count_inputs(extraction);
    size_t outputs = extraction->catalog.outputs->len;
    guint64 number;

    if (strcmp(name, "programs") == 0)
        extraction->wants_programs = true;
    else if (strcmp(name, "uploads") == 0)
        memset(extraction->is_wanted, true, inputs);
    else if (strcmp(name, "outputs") == 0)
        memset(extraction->is_wanted + inputs, true, outputs);
    else if (strcmp(name, "last") == 0 && outputs)
        extraction->is_wanted[inputs + outputs - 1] = true;
    else if (is_numbered(name, "write", inputs, &number))
        extraction->is_wanted[number] = true;
    else if (is_numbered(name, "read", outputs, &number))
        extraction->is_wanted[inputs + number] = true;
    else
        return clr_fail(err, CLR_BAD_INPUT,
                        "--only takes programs, uploads, outputs, or one of the trace's %zu "
                        "uploads and %zu outputs, as in write0 or read0; \"%s\" is none of them",
                        inputs, outputs, name);
    return 0;
}

static int choose_all(struct extraction *extraction, struct clr_error *err)
{
    static const char *const all[] = {"programs", "uploads", "outputs", NULL};
    struct clr_texts only = clr_texts_of(extraction->options->only);

    extraction->is_wanted = g_new0(bool, count_arrays(extraction) + 1);
    only = only.count ? only : clr_texts_of(all);
    for (size_t i = 0; i < only.count; i++) {
        g_autofree char *lower = g_ascii_strdown(only.items[i], -1);
        g_auto(GStrv) names = g_strsplit(lower, ",", -1);

        for (char **name = names; *name; name++)
            if (choose(extraction, g_strstrip(*name), err) < 0)
                return -1;
    }
    return 0;
}

/* A trace stores repeated bytes once, so a small one can stand for more than a disk holds. */
static int check_room(const struct extraction *extraction, const char *place, struct clr_error *err)
{
    struct statvfs disk;
    double size = 0;

    if (statvfs(place, &disk) < 0 || !disk.f_blocks)
        return 0;
    for (size_t i = 0; i < count_arrays(extraction); i++) {
        struct clr_recorded_bytes bytes = array_at(extraction, i).bytes;

        if (extraction->is_wanted[i] && bytes.form == CLR_RECORDED_WHOLE)
            size += (double)MAX(bytes.size, disk.f_frsize);
    }
    if (size <= (double)disk.f_bavail * (double)disk.f_frsize)
        return 0;
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT,
                            "the files would take %.1f GB, which is more than %s has room for; "
                            "choose some with --only",
                            size / 1e9, extraction->options->output);
}

static struct clr_outfile *create(struct extraction *extraction, const char *name,
                                  struct clr_error *err)
{
    g_autofree char *path = g_build_filename(extraction->folder, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);

    if (clr_fail_if_interrupted(extraction->call->session.interrupts, err) < 0)
        return NULL;
    clr_activity_tell("writing %s", name);
    g_mkdir_with_parents(folder, ACCESSPERMS);
    json_array_append_new(extraction->files, json_text(name));
    return clr_outfile_open(path, err);
}

static int end_file(struct clr_outfile *file, int status, struct clr_error *err)
{
    if (status == 0)
        status = clr_outfile_commit(file, "", err);
    clr_outfile_close(file);
    return status;
}

static int write_npy_header(struct clr_outfile *file, const struct array *array,
                            struct clr_error *err)
{
    bool is_typed = array->type.scalar && array->bytes.size % clr_type_size(array->type) == 0;
    struct clr_type type = is_typed ? array->type : clr_type_parse("uchar");
    g_autoptr(GString) header = NULL;
    struct clr_shape shape;

    clr_shape_of_grid(&shape, &array->grid, type, array->bytes.size);
    header = clr_npy_header(type.scalar, &shape, 0);
    return clr_outfile_write(file, header->str, header->len, err);
}

static int write_array(struct extraction *extraction, const struct array *array,
                       struct clr_error *err)
{
    bool is_npy = extraction->options->npy;
    g_autofree char *name =
        g_strdup_printf("%s/%s.%s", array->folder, array->name, is_npy ? "npy" : "bin");
    struct clr_outfile *file;
    int status;

    if (array->bytes.form != CLR_RECORDED_WHOLE)
        return json_array_append_new(extraction->missing, json_string(array->name));
    file = create(extraction, name, err);
    if (!file)
        return -1;
    status = is_npy ? write_npy_header(file, array, err) : 0;
    for (size_t done = 0; status == 0 && done < array->bytes.size; done += PART_SIZE) {
        size_t size = MIN(array->bytes.size - done, PART_SIZE);
        g_autofree void *part =
            clr_load_recorded(extraction->reader, &array->bytes, done, size, err);

        status = part ? clr_outfile_write(file, part, size, err) : -1;
    }
    return end_file(file, status, err);
}

static int write_part(struct extraction *extraction, const char *folder, const char *part,
                      GBytes *bytes, struct clr_error *err)
{
    g_autofree char *name = g_build_filename(folder, part, NULL);
    struct clr_outfile *file = create(extraction, name, err);
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);

    return file ? end_file(file, size ? clr_outfile_write(file, data, size, err) : 0, err) : -1;
}

static int write_text(struct extraction *extraction, const char *folder, const char *part,
                      const char *text, struct clr_error *err)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));

    return write_part(extraction, folder, part, bytes, err);
}

/* A name comes from the trace, so it is cut down to one that can only lie in its folder. */
static int write_includes(struct extraction *extraction, const char *folder,
                          const struct clr_program *program, struct clr_error *err)
{
    g_autoptr(GPtrArray) files = clr_included_files(program);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < files->len; i++) {
        const struct clr_included *file = files->pdata[i];
        g_autofree char *base = g_path_get_basename(file->path);
        g_autofree char *part = NULL;

        g_strcanon(base, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-+", '_');
        base[MIN(strlen(base), MAX_NAME)] = '\0';
        if (*base != '.' && g_hash_table_add(taken, g_strdup(base)))
            part = g_strconcat("include/", base, NULL);
        else
            part = g_strdup_printf("include/%u~%s", i, base);
        if (write_text(extraction, folder, part, file->text, err) < 0)
            return -1;
    }
    return files->len ? write_part(extraction, folder, "whole.cl", program->code, err) : 0;
}

static int write_inputs(struct extraction *extraction, const char *folder,
                        const struct clr_program *program, struct clr_error *err)
{
    g_autoptr(GString) list = g_string_new(NULL);

    for (guint i = 0; program->inputs && i < program->inputs->len; i++) {
        const struct clr_program *input = program->inputs->pdata[i];
        g_autofree char *header = g_strdup_printf("programs/%zu", input->number);

        g_string_append_printf(list, "%zu%s%s\n", input->number, program->header_names ? " " : "",
                               program->header_names ? program->header_names[i] : "");
        if (input->step == CLR_STEP_NONE && input->form == CLR_FORM_SOURCE &&
            write_part(extraction, header, "source.cl", input->given, err) < 0)
            return -1;
    }
    return list->len ? write_text(extraction, folder, "inputs.txt", list->str, err) : 0;
}

static int write_program(struct extraction *extraction, const char *folder,
                         const struct clr_program *program, struct clr_error *err)
{
    static const char *const names[] = {[CLR_FORM_SOURCE] = "source.cl",
                                        [CLR_FORM_BINARY] = "binary.bin",
                                        [CLR_FORM_SPIRV] = "module.spv",
                                        [CLR_FORM_BUILT_IN] = "kernels.txt",
                                        [CLR_FORM_LINKED] = NULL};
    g_autofree char *options = clr_own_options(program);
    g_autofree char *line = g_strconcat(options, "\n", NULL);

    if (names[program->form] &&
        write_part(extraction, folder, names[program->form], program->given, err) < 0)
        return -1;
    if (write_text(extraction, folder, "options.txt", line, err) < 0 ||
        write_includes(extraction, folder, program, err) < 0)
        return -1;
    return write_inputs(extraction, folder, program, err);
}

/* A program that is built again gets a folder for each build: 3, 3.1, 3.2. */
static int write_programs(struct extraction *extraction, struct clr_error *err)
{
    g_autoptr(GHashTable) builds = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < extraction->catalog.programs->len; i++) {
        const struct clr_program *program = extraction->catalog.programs->pdata[i];
        void *key = GSIZE_TO_POINTER(program->number);
        guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(builds, key));
        g_autofree char *folder = earlier
                                      ? g_strdup_printf("programs/%zu.%u", program->number, earlier)
                                      : g_strdup_printf("programs/%zu", program->number);

        g_hash_table_insert(builds, key, GUINT_TO_POINTER(earlier + 1));
        if (write_program(extraction, folder, program, err) < 0)
            return -1;
    }
    return 0;
}

static int write_all(struct extraction *extraction, const char *scratch, struct clr_error *err)
{
    extraction->reader = clr_reader_open(extraction->call->trace, err);
    if (!extraction->reader ||
        clr_catalog_read(&extraction->catalog, extraction->reader, err) < 0 ||
        clr_recorded_data_read(&extraction->data, extraction->reader, err) < 0 ||
        choose_all(extraction, err) < 0 || check_room(extraction, scratch, err) < 0)
        return -1;
    extraction->folder = g_build_filename(scratch, "files", NULL);
    g_mkdir_with_parents(extraction->folder, ACCESSPERMS);
    if (extraction->wants_programs && write_programs(extraction, err) < 0)
        return -1;
    for (size_t i = 0; i < count_arrays(extraction); i++) {
        struct array array = array_at(extraction, i);

        if (extraction->is_wanted[i] && write_array(extraction, &array, err) < 0)
            return -1;
    }
    return clr_new_folder_commit(extraction->folder, extraction->options->output, err);
}

static void report(const struct extraction *extraction)
{
    struct clr_tool_result *result = &extraction->call->result;
    size_t files = json_array_size(extraction->files);
    size_t missing = json_array_size(extraction->missing);
    GString *summary = g_string_new(NULL);
    struct clr_error damage;

    clr_report_written(
        result, extraction->options->output,
        json_pack("{sO sO}", "files", extraction->files, "missing", extraction->missing));
    g_string_printf(summary, "wrote %s: %zu file%s", extraction->options->output, files,
                    files == 1 ? "" : "s");
    if (missing)
        g_string_append_printf(summary,
                               "; the trace lacks the bytes of %zu, such as %s, which `clreplay "
                               "run --save` gives",
                               missing, json_string_value(json_array_get(extraction->missing, 0)));
    if (clr_reader_check_whole(extraction->reader, &damage) < 0) {
        g_string_append_printf(summary, "; %s", damage.message);
        result->code = CLR_BAD_INPUT;
    }
    result->summary = g_string_free(summary, false);
}

int clr_extract(struct clr_tool_call *call, const struct clr_extract_options *options,
                struct clr_error *err)
{
    struct extraction extraction = {
        .call = call, .options = options, .files = json_array(), .missing = json_array()};
    struct clr_scratch scratch = {0};
    int status = clr_new_folder_begin(&scratch, options->output, err);

    if (status == 0)
        status = write_all(&extraction, scratch.path, err);
    if (status == 0)
        report(&extraction);
    clr_scratch_close(&scratch);
    clr_recorded_data_clear(&extraction.data);
    clr_catalog_clear(&extraction.catalog);
    clr_reader_close(extraction.reader);
    json_decref(extraction.files);
    json_decref(extraction.missing);
    g_free(extraction.is_wanted);
    g_free(extraction.folder);
    return status;
}
