#include "base/outfile.h"
#include "cli/cli.h"
#include "cli/command_files.h"
#include "cli/given_options.h"

gboolean wants_json;
struct replay_options replay_options = {.timeout = 60};

static GPtrArray *patches;

static gboolean add_patch(const char *option, const char *value, void *unused, GError **error)
{
    bool is_define = strcmp(option, "--set") != 0;

    (void)unused, (void)error;
    if (!patches)
        patches = g_ptr_array_new();
    g_ptr_array_add(patches, g_strconcat(is_define ? "define:" : "", value,
                                         is_define && !strchr(value, '=') ? "=1" : "", NULL));
    return true;
}

const GOptionEntry patch_option_entries[] = {
    {"set", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, __extension__(void *) add_patch,
     "Patch KERNEL.ARG, KERNEL@3-9.ARG.FIELD, local-size:KERNEL, global-size:KERNEL, define:NAME, "
     "options, constant:NAME, text:OLD or source:N with a number, (1,2,3,4), null, local:BYTES, "
     "zeros:BYTES, file:PATH, hex:BYTES or expr:recorded*2",
     "TARGET=VALUE"},
    {"define", 'D', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, __extension__(void *) add_patch,
     "The same as --set define:NAME=VALUE", "NAME=VALUE"},
    {0},
};

struct clr_texts given_patches(void)
{
    return clr_texts_of_array(patches);
}

/* Texts are taken as file names, which GLib leaves as the bytes that they are. */
const GOptionEntry device_option_entries[] = {
    {"device", 'd', 0, G_OPTION_ARG_FILENAME_ARRAY, &replay_options.devices,
     "Part of a platform or device name, P:D, or a driver's path", "D"},
    WORKER_OPTION_ENTRIES,
    {0},
};

const GOptionEntry loop_option_entries[] = {
    {"open-loop", 0, 0, G_OPTION_ARG_NONE, &replay_options.open_loop,
     "Use the recorded uploads and arguments even after the host has read a patched value", NULL},
    {0},
};

struct clr_job_message given_job(const char *trace)
{
    return (struct clr_job_message){
        .trace = trace,
        .sets = given_patches(),
        .open_loop = (uint64_t)replay_options.open_loop,
        .ulp = replay_options.ulp,
        .rtol = replay_options.rtol,
        .atol = replay_options.atol,
        .type = replay_options.type,
    };
}

static int check_operands(const struct usage *usage, int argc, char **argv, struct clr_error *err)
{
    int most = usage->operands ? 1 : 0;

    if (argc - 1 < most && !usage->optional)
        return clr_fail(err, CLR_BAD_INPUT, "%s is missing", usage->operands);
    if (argc - 1 > most && !usage->runs_program && !usage->repeated)
        return clr_fail(err, CLR_BAD_INPUT, "\"%s\" is one operand too many", argv[most + 1]);
    if (clr_texts_of(replay_options.devices).count > 1 && !usage->several_devices)
        return clr_fail(err, CLR_BAD_INPUT, "this command takes one --device");
    if (!(replay_options.timeout >= 0))
        return clr_fail(err, CLR_BAD_INPUT, "--timeout takes seconds, from 0 up");
    return 0;
}

/* GLib would read -DNAME as a row of one-letter options. Words that it leaves are put back. */
static bool parse_words(GOptionContext *context, int *argc, char **argv, GError **error)
{
    g_autoptr(GHashTable) originals = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    bool parsed;

    for (int i = 1; i < *argc; i++) {
        char *original = argv[i];

        if (!g_str_has_prefix(original, "-D") || !original[2])
            continue;
        argv[i] = g_strconcat("--define=", original + 2, NULL);
        g_hash_table_insert(originals, argv[i], original);
    }
    parsed = g_option_context_parse(context, argc, &argv, error);
    for (int i = 1; i < *argc; i++)
        if (g_hash_table_contains(originals, argv[i]))
            argv[i] = g_hash_table_lookup(originals, argv[i]);
    return parsed;
}

static const GOptionEntry json_entries[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON", NULL},
    {0},
};

static void add_entries(GOptionContext *context, const GOptionEntry *entries, bool only_list)
{
    g_autofree GOptionEntry *listing = only_list ? listing_entries(entries) : NULL;

    g_option_context_add_main_entries(context, only_list ? listing : entries, NULL);
}

static GOptionContext *context_for(const struct usage *usage, bool only_list)
{
    g_autofree char *example = g_strconcat("Example:\n  ", usage->example, "\n", NULL);
    GOptionContext *context = g_option_context_new(usage->operands);

    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, example);
    g_option_context_set_strict_posix(context, usage->runs_program);
    for (size_t i = 0; i < CLR_COUNT(usage->options) && usage->options[i]; i++)
        add_entries(context, usage->options[i], only_list);
    if (!usage->runs_program)
        add_entries(context, json_entries, only_list);
    return context;
}

/* GLib keeps only an option's last value, so a first pass lists all that were given. */
static int parse_options(const struct usage *usage, int *argc, char **argv, struct clr_error *err)
{
    g_autoptr(GOptionContext) listing = context_for(usage, true);
    g_autoptr(GOptionContext) context = context_for(usage, false);
    g_autofree char **copy = g_memdup2(argv, ((size_t)*argc + 1) * sizeof *argv);
    g_autoptr(GError) error = NULL;

    if (!parse_words(listing, &(int){*argc}, copy, &error) ||
        !parse_words(context, argc, argv, &error))
        return clr_fail(err, CLR_BAD_INPUT, "%s", error->message);
    /* GLib leaves the separator in if an option-like word follows it. */
    if (*argc > 1 && strcmp(argv[1], "--") == 0)
        memmove(&argv[1], &argv[2], (size_t)(*argc)-- * sizeof *argv - sizeof *argv);
    return check_repeated_options(err) < 0 ? -1 : check_operands(usage, *argc, argv, err);
}

int parse_arguments(const struct usage *usage, int *argc, char **argv, struct clr_error *err)
{
    g_autofree char *name = g_strconcat("clreplay ", argv[0], NULL);
    struct command_line line = {.command = argv[0]};
    struct clr_texts operands;

    if (g_strcmp0(argv[*argc], "--") == 0)
        line.program = clr_texts_of(argv + *argc + 1);
    g_set_prgname(name);
    if (parse_options(usage, argc, argv, err) < 0) {
        g_autofree char *cause = g_strdup(err->message);

        return clr_fail(err, CLR_BAD_INPUT, "%s; see `%s --help`", cause, name);
    }
    operands = (struct clr_texts){(size_t)*argc - 1, (void *)(argv + 1)};
    if (usage->runs_program)
        line.program = operands;
    else
        line.operands = operands;
    return prepare_files(&line, err);
}

int require_output(const char *output, const char *what, struct clr_error *err)
{
    if (!output)
        return clr_fail(err, CLR_BAD_INPUT, "-o %s is missing; see `%s --help`", what,
                        g_get_prgname());
    return clr_outfile_try(output, err);
}

static void say_note(void *unused, const char *text)
{
    (void)unused;
    say_text(text);
}

struct clr_replay *given_replay(const char *trace, bool keep_stdout, struct clr_error *err)
{
    const struct clr_replay_options options = {
        .size = sizeof options,
        .device = replay_options.devices ? *replay_options.devices : NULL,
        .timeout = replay_options.timeout > 0 ? replay_options.timeout : -1,
        .sandbox = replay_options.sandbox,
        .open_loop = replay_options.open_loop,
        .kernel_stdout = keep_stdout,
        .stop_on_signals = true,
        .ulp = replay_options.ulp,
        .rtol = replay_options.rtol,
        .atol = replay_options.atol,
        .type = replay_options.type,
        .note = say_note,
    };
    struct clr_trace *opened = trace ? clr_trace_open(trace, err) : NULL;
    struct clr_replay *replay = opened || !trace ? clr_replay_new(opened, &options, err) : NULL;

    clr_trace_close(opened);
    for (size_t i = 0; replay && i < given_patches().count; i++)
        if (clr_replay_set(replay, given_patches().items[i], err) < 0)
            g_clear_pointer(&replay, clr_replay_free);
    return replay;
}

struct clr_session_options supervisor_options(bool keep_stdout)
{
    return (struct clr_session_options){replay_options.devices ? *replay_options.devices : NULL,
                                        replay_options.timeout,
                                        keep_stdout,
                                        {say_note},
                                        .sandbox = replay_options.sandbox};
}

struct clr_session *start_supervisor(bool keep_stdout)
{
    struct clr_session_options options = supervisor_options(keep_stdout);

    return clr_session_new(&options);
}
