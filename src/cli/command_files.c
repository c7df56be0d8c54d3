#include "cli/command_files.h"

#include "base/host.h"
#include "cli/given_options.h"
#include "cli/standard_output.h"
#include "patch/named_files.h"
#include "replay/session/drivers.h"
#include "tools/sweep/sweep_files.h"

#include <unistd.h>

static void read_driver(struct clr_file_uses *uses, const char *option, const char *selector)
{
    if (clr_is_driver_path(selector))
        clr_uses_read(uses, option, selector);
}

static void read_shell_command(struct clr_file_uses *uses, const char *option, const char *command)
{
    clr_uses_read_program(uses, option, (struct clr_texts){1, &command});
}

/* A new option that names a file needs a row in one of these two tables. */
static const struct {
    const char *option;
    void (*add)(struct clr_file_uses *uses, const char *option, const char *value);
} inputs[] = {
    {"--set", clr_uses_read_patch}, {"--candidate-set", clr_uses_read_patch},
    {"--vary", clr_uses_read_vary}, {"--points", clr_uses_read_points},
    {"--known", clr_uses_read},     {"--test", read_shell_command},
    {"--device", read_driver},      {"--baseline", read_driver},
    {"--candidate", read_driver},   {"--also", read_driver},
};

enum shape { ONE_FILE, LABELLED_FILE, RESUMABLE_FILE, FILE_FOR_EACH_POINT, FOLDER };

/* The first row that fits counts. */
static const struct output {
    const char *long_name, *command; /* the command is NULL for all */
    const char *option;
    enum clr_file_kind kind;
    enum shape shape;
} outputs[] = {
    {"output", "sweep", "-o", CLR_FILE_RESULTS, RESUMABLE_FILE},
    {"output", "merge", "-o", CLR_FILE_RESULTS, LABELLED_FILE},
    {"output", "export", "-o", .shape = FOLDER},
    {"output", NULL, "-o", CLR_FILE_TRACE, ONE_FILE},
    {"html", NULL, "--html", CLR_FILE_PAGE, ONE_FILE},
    {"junit", NULL, "--junit", CLR_FILE_JUNIT, ONE_FILE},
    {"timeline", NULL, "--timeline", CLR_FILE_TIMELINE, ONE_FILE},
    {"save", "sweep", "--save", CLR_FILE_DATA, FILE_FOR_EACH_POINT},
    {"save", NULL, "--save", CLR_FILE_DATA, ONE_FILE},
};

static const struct given_option *option_at(guint index)
{
    return &g_array_index(given_options(), struct given_option, index);
}

/* NULL unless the option names an output that counts. */
static const struct output *output_of(const struct given_option *given, const char *command)
{
    for (size_t i = 0; i < CLR_COUNT(outputs); i++)
        if (strcmp(outputs[i].long_name, given->entry->long_name) == 0 &&
            (!outputs[i].command || strcmp(outputs[i].command, command) == 0))
            return is_overridden(given) ? NULL : &outputs[i];
    return NULL;
}

static const char *path_of(const struct given_option *given, const struct output *output)
{
    return output->kind == CLR_FILE_DATA ? clr_file_of_save(given->value) : given->value;
}

static void add_inputs(struct clr_file_uses *uses, const struct command_line *line)
{
    bool merges = strcmp(line->command, "merge") == 0;

    clr_uses_read(uses, "standard input", "/dev/stdin");
    clr_uses_read_program(uses, "PROGRAM", line->program);
    for (size_t i = 0; i < line->operands.count; i++)
        (merges ? clr_uses_read_results : clr_uses_read)(uses, merges ? "SHARD" : "TRACE",
                                                         line->operands.items[i]);
    for (guint i = 0; i < given_options()->len; i++)
        for (size_t j = 0; j < CLR_COUNT(inputs); j++)
            if (strcmp(inputs[j].option + strlen("--"), option_at(i)->entry->long_name) == 0)
                inputs[j].add(uses, inputs[j].option, option_at(i)->value);
}

static void add_output(struct clr_file_uses *uses, const struct output *output, const char *path)
{
    if (output->shape == ONE_FILE)
        clr_uses_write(uses, output->option, path, output->kind);
    if (output->shape == LABELLED_FILE || output->shape == RESUMABLE_FILE)
        clr_uses_write_results(uses, output->option, path);
    if (output->shape == RESUMABLE_FILE)
        clr_uses_write_partial(uses, output->option, path);
}

static void add_outputs(struct clr_file_uses *uses, const char *command)
{
    clr_uses_print_to(uses, "standard output", "/dev/stdout");
    clr_uses_print_to(uses, "standard error", "/dev/stderr");
    for (guint i = 0; i < given_options()->len; i++) {
        const struct output *output = output_of(option_at(i), command);

        if (output && !names_standard_output(path_of(option_at(i), output)))
            add_output(uses, output, path_of(option_at(i), output));
    }
    /* The sweep looks at the rest of these, once it has counted its points. */
    for (guint i = 0; i < given_options()->len; i++) {
        const struct output *output = output_of(option_at(i), command);

        if (output && output->shape == FILE_FOR_EACH_POINT)
            clr_uses_write_series(uses, output->option, path_of(option_at(i), output), 1);
    }
}

/* NULL if the output can go there. */
static const char *why_not_standard_output(const struct output *output)
{
    const struct {
        bool applies;
        const char *reason;
    } reasons[] = {
        {output->shape == FOLDER, "it writes a folder"},
        {output->shape == FILE_FOR_EACH_POINT, "a sweep writes a file for each point"},
        {was_given("slurm"), "the jobs of --slurm run after this command has ended"},
        {output->shape == RESUMABLE_FILE && was_given("resume"), "--resume reads the file"},
        {output->shape == RESUMABLE_FILE && was_given("shard"),
         "a shard needs its FILE.json beside it, for `clreplay merge`"},
        {wants_json, "--json prints there"},
        {clr_was_closed(STDOUT_FILENO), "that is closed"},
        {(output->kind & (CLR_FILE_TRACE | CLR_FILE_DATA)) && isatty(STDOUT_FILENO),
         "that is a terminal, and the file is binary"},
    };

    for (size_t i = 0; i < CLR_COUNT(reasons); i++)
        if (reasons[i].applies)
            return reasons[i].reason;
    return NULL;
}

/* Leaves *found alone if no option names it. */
static int find_standard_output(const char *command, const struct given_option **found,
                                struct clr_error *err)
{
    for (guint i = 0; i < given_options()->len; i++) {
        const struct output *output = output_of(option_at(i), command);
        const char *reason;

        if (!output || !names_standard_output(path_of(option_at(i), output)))
            continue;
        reason = *found ? "another output goes there" : why_not_standard_output(output);
        if (reason)
            return clr_fail(err, CLR_BAD_INPUT,
                            "%s %s cannot go to standard output: %s; give it a name",
                            output->option, option_at(i)->value, reason);
        *found = option_at(i);
    }
    return 0;
}

/* Changes the variable that the command's own option entry has filled. */
static int divert(const struct given_option *given, const char *command, struct clr_error *err)
{
    const char *path = divert_standard_output(err);
    int kept = (int)(path_of(given, output_of(given, command)) - given->value);
    bool is_list = given->entry->arg == G_OPTION_ARG_FILENAME_ARRAY;
    char **values = is_list ? *(char ***)given->entry->arg_data : given->entry->arg_data;

    if (!path)
        return -1;
    for (size_t i = 0; i < (is_list ? g_strv_length(values) : 1); i++) {
        if (strcmp(values[i], given->value) == 0) {
            g_free(values[i]);
            values[i] = g_strdup_printf("%.*s%s", kept, given->value, path);
        }
    }
    return 0;
}

int prepare_files(const struct command_line *line, struct clr_error *err)
{
    const struct given_option *printed = NULL;
    struct clr_file_uses *uses;
    int status;

    if (find_standard_output(line->command, &printed, err) < 0)
        return -1;
    uses = clr_file_uses_new();
    add_inputs(uses, line);
    add_outputs(uses, line->command);
    status = clr_file_uses_check(uses, err);
    clr_file_uses_free(uses);
    return status == 0 && printed ? divert(printed, line->command, err) : status;
}
