#include "api/option_files.h"

#include "patch/named_files.h"
#include "replay/session/drivers.h"
#include "tools/sweep/sweep_files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void read_driver(struct clr_file_uses *uses, const char *option, const char *selector)
{
    if (clr_is_driver_path(selector) || clr_names_stored_baseline(selector))
        clr_uses_read(uses, option, selector);
}

static void read_shell_command(struct clr_file_uses *uses, const char *option, const char *command)
{
    clr_uses_read_program(uses, option, (struct clr_texts){.count = 1, .items = &command});
}

static void write_resumable(struct clr_file_uses *uses, const char *option, const char *path)
{
    clr_uses_write_results(uses, option, path);
    clr_uses_write_partial(uses, option, path);
}

/* The sweep looks at the files of the other points, once it has counted them. */
static void write_first_point(struct clr_file_uses *uses, const char *option, const char *pattern)
{
    clr_uses_write_series(uses, option, pattern, 1);
}

/* An output without a function is one file of its kind. */
static const struct {
    void (*add)(struct clr_file_uses *uses, const char *option, const char *value);
    enum clr_file_kind kind;
} roles[] = {
    [CLR_READS_FILE] = {.add = clr_uses_read},
    [CLR_READS_PATCH] = {.add = clr_uses_read_patch},
    [CLR_READS_VARY] = {.add = clr_uses_read_vary},
    [CLR_READS_POINTS] = {.add = clr_uses_read_points},
    [CLR_READS_RESULTS] = {.add = clr_uses_read_results},
    [CLR_READS_DRIVER] = {.add = read_driver},
    [CLR_READS_SHELL_COMMAND] = {.add = read_shell_command},
    [CLR_WRITES_TRACE] = {.kind = CLR_FILE_TRACE},
    [CLR_WRITES_PAGE] = {.kind = CLR_FILE_PAGE},
    [CLR_WRITES_JUNIT] = {.kind = CLR_FILE_JUNIT},
    [CLR_WRITES_BOUNDS] = {.kind = CLR_FILE_BOUNDS},
    [CLR_WRITES_TIMELINE] = {.kind = CLR_FILE_TIMELINE},
    [CLR_WRITES_SAVE] = {.kind = CLR_FILE_DATA},
    [CLR_WRITES_SAVE_FOR_EACH_POINT] = {.add = write_first_point, .kind = CLR_FILE_DATA},
    [CLR_WRITES_RESULTS] = {.add = clr_uses_write_results, .kind = CLR_FILE_RESULTS},
    [CLR_WRITES_RESUMABLE_RESULTS] = {.add = write_resumable, .kind = CLR_FILE_RESULTS},
    [CLR_WRITES_WINNERS] = {.kind = CLR_FILE_WINNERS},
    [CLR_WRITES_BASELINES] = {.kind = CLR_FILE_BASELINE},
    [CLR_WRITES_FOLDER] = {0},
};

/* One value of an option that names files. */
struct named_file {
    const struct clr_option_row *row;
    char option[32]; /* as messages spell it */
    const char *value;
    const char *path; /* the end of the value */
};

static bool is_output(const struct named_file *file)
{
    return file->row->file >= CLR_WRITES_TRACE;
}

/* Of an output that is no list, the last value counts. In a list, a value counts once. */
static bool is_overridden(const struct clr_option_row *row, struct clr_texts values, size_t index)
{
    for (size_t i = index + 1; row->file >= CLR_WRITES_TRACE && i < values.count; i++)
        if (row->member.type != CLR_MEMBER_LIST ||
            strcmp(values.items[i], values.items[index]) == 0)
            return true;
    return false;
}

static int by_series_last(const void *one, const void *other)
{
    bool first = ((const struct named_file *)one)->row->file == CLR_WRITES_SAVE_FOR_EACH_POINT;
    bool second = ((const struct named_file *)other)->row->file == CLR_WRITES_SAVE_FOR_EACH_POINT;

    return first == second ? 0 : first ? 1 : -1;
}

/* The saves of a sweep come last, as clr_uses_write_series needs. */
static GArray *list_files(const struct clr_arguments *arguments)
{
    GArray *files = g_array_new(false, false, sizeof(struct named_file));
    const struct clr_option_row *row;

    for (size_t i = 0; (row = clr_option_at(arguments->command, i)); i++) {
        struct clr_texts values = clr_option_texts(arguments, row);

        for (size_t j = 0; row->file != CLR_NO_FILE && j < values.count; j++) {
            struct named_file file = {.row = row, .value = values.items[j], .option = "-o"};

            file.path =
                roles[row->file].kind == CLR_FILE_DATA ? clr_file_of_save(file.value) : file.value;
            if (row->about.letter != 'o')
                g_snprintf(file.option, sizeof file.option, "--%s", row->about.name);
            if (!is_overridden(row, values, j))
                g_array_append_val(files, file);
        }
    }
    g_array_sort(files, by_series_last);
    return files;
}

/* Adds the files to `uses`, checks them all, and frees it. */
static int check_files(const struct clr_arguments *arguments, const GArray *files,
                       struct clr_file_uses *uses, struct clr_error *err)
{
    enum clr_file_role operand = arguments->command->operand_file;
    struct clr_texts operands = clr_texts_of(arguments->operands);
    int status;

    clr_uses_read_program(uses, "PROGRAM", clr_texts_of(arguments->program));
    for (size_t i = 0; operand != CLR_NO_FILE && i < operands.count; i++)
        roles[operand].add(uses, operand == CLR_READS_RESULTS ? "SHARD" : "TRACE",
                           operands.items[i]);
    for (guint i = 0; i < files->len; i++) {
        const struct named_file *file = &g_array_index(files, struct named_file, i);

        if (roles[file->row->file].add)
            roles[file->row->file].add(uses, file->option, file->path);
        else if (roles[file->row->file].kind != CLR_FILE_NONE)
            clr_uses_write(uses, file->option, file->path, roles[file->row->file].kind);
    }
    status = clr_file_uses_check(uses, err);
    clr_file_uses_free(uses);
    return status;
}

int clr_check_option_files_with(const struct clr_arguments *arguments, struct clr_file_uses *others,
                                struct clr_error *err)
{
    g_autoptr(GArray) files = list_files(arguments);

    return check_files(arguments, files, others, err);
}

int clr_check_option_files(const struct clr_arguments *arguments, struct clr_error *err)
{
    return clr_check_option_files_with(arguments, clr_file_uses_new(), err);
}

static bool names_standard_output(const struct named_file *file)
{
    static const char *const names[] = {"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", NULL};

    return is_output(file) && g_strv_contains(names, file->path);
}

/* Returns NULL if the output can go there. */
static const char *why_not_standard_output(const struct clr_arguments *arguments,
                                           enum clr_file_role role)
{
    bool is_resumable = role == CLR_WRITES_RESUMABLE_RESULTS;
    const struct {
        bool applies;
        const char *reason;
    } reasons[] = {
        {role == CLR_WRITES_FOLDER, "it writes a folder"},
        {role == CLR_WRITES_BASELINES, "a comparison reads a baseline only from a file"},
        {role == CLR_WRITES_SAVE_FOR_EACH_POINT, "a sweep writes a file for each point"},
        {clr_arguments_value(arguments, "slurm"),
         "the jobs of --slurm run after this command has ended"},
        {is_resumable && clr_arguments_value(arguments, "resume"), "--resume reads the file"},
        {is_resumable && clr_arguments_value(arguments, "shard"),
         "a shard needs its FILE.json beside it, for `clreplay merge`"},
        {clr_arguments_value(arguments, "json"), "--json prints there"},
        /* A placeholder for a closed stream is marked close-on-exec. */
        {fcntl(STDOUT_FILENO, F_GETFD) != 0, "that is closed"},
        {(roles[role].kind & (CLR_FILE_TRACE | CLR_FILE_DATA)) && isatty(STDOUT_FILENO),
         "that is a terminal, and the file is binary"},
    };

    for (size_t i = 0; i < CLR_COUNT(reasons); i++)
        if (reasons[i].applies)
            return reasons[i].reason;
    return NULL;
}

/* Moves the output that names standard output, if there is one, from `files` to *found. */
static int take_standard_output(const struct clr_arguments *arguments, GArray *files,
                                struct named_file *found, struct clr_error *err)
{
    for (guint i = 0; i < files->len;) {
        const struct named_file *file = &g_array_index(files, struct named_file, i);
        const char *reason;

        if (!names_standard_output(file)) {
            i++;
            continue;
        }
        reason = found->row ? "another output goes there"
                            : why_not_standard_output(arguments, file->row->file);
        if (reason)
            return clr_fail(err, CLR_BAD_INPUT,
                            "%s %s cannot go to standard output: %s; give it a name", file->option,
                            file->value, reason);
        *found = *file;
        g_array_remove_index(files, i);
    }
    return 0;
}

static char *path_of_stand_in(const struct clr_arguments *arguments)
{
    return g_build_filename(arguments->scratch.path, "stdout", NULL);
}

/* Puts the temporary file into the option's value, and returns its path. */
static const char *redirect(struct clr_arguments *arguments, const struct named_file *file)
{
    struct clr_texts values = clr_option_texts(arguments, file->row);
    int prefix = (int)(file->path - file->value);
    g_autofree char *path = path_of_stand_in(arguments);
    g_autofree char *value = g_strdup_printf("%.*s%s", prefix, file->value, path);
    const char *kept = g_string_chunk_insert(arguments->texts, value);

    for (size_t i = 0; i < values.count; i++)
        if (strcmp(values.items[i], file->value) == 0)
            ((const char **)values.items)[i] = kept;
    return kept + prefix;
}

int clr_arguments_use_streams(struct clr_arguments *arguments, const char **stand_in,
                              struct clr_error *err)
{
    g_autoptr(GArray) files = list_files(arguments);
    struct named_file printed = {0};
    struct clr_file_uses *uses;

    *stand_in = NULL;
    if (take_standard_output(arguments, files, &printed, err) < 0)
        return -1;
    uses = clr_file_uses_new();
    clr_uses_read(uses, "standard input", "/dev/stdin");
    clr_uses_print_to(uses, "standard output", "/dev/stdout");
    clr_uses_print_to(uses, "standard error", "/dev/stderr");
    if (check_files(arguments, files, uses, err) < 0 ||
        (printed.row && clr_scratch_open(&arguments->scratch, NULL, err) < 0))
        return -1;
    if (printed.row)
        *stand_in = redirect(arguments, &printed);
    return 0;
}

/* A failure sets errno. */
static bool copy_out(FILE *file, int descriptor)
{
    FILE *stream = fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    char chunk[64 << 10];
    bool is_whole = stream;

    for (size_t size; is_whole && (size = fread(chunk, 1, sizeof chunk, file));)
        is_whole = fwrite(chunk, 1, size, stream) == size;
    return stream && fclose(stream) == 0 && is_whole && !ferror(file);
}

static bool holds_trace(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (clr_format_of_file(path).kinds == CLR_FILE_TRACE)
            return true;
    }
    return false;
}

int clr_arguments_send(struct clr_arguments *arguments, int descriptor, struct clr_error *err)
{
    struct clr_scratch *scratch = &arguments->scratch;
    g_autofree char *path = scratch->path ? path_of_stand_in(arguments) : NULL;
    FILE *file = path ? fopen(path, "re") : NULL;
    bool is_sent = !file || copy_out(file, descriptor);
    const char *cause =
        is_sent ? "it takes one trace, and several processes made one" : g_strerror(errno);

    if (file)
        fclose(file);
    if (file && is_sent)
        unlink(path);
    /* A recording may have taken long, and cannot always be made again. */
    if (path && holds_trace(scratch->path)) {
        clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT,
                         "cannot write to standard output: %s; what is left is kept in %s", cause,
                         scratch->path);
        clr_janitor_dismiss(&scratch->janitor);
        g_clear_pointer(&scratch->path, g_free);
        return -1;
    }
    clr_scratch_close(scratch);
    return is_sent ? 0
                   : clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT,
                                      "cannot write to standard output: %s", cause);
}
