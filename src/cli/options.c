/* Turns the words of a command line into arguments, by the library's table of options. */
#include "cli/cli.h"
#include "cli/progress.h"

struct parser {
    const struct clr_command_info *command;
    struct clr_arguments *arguments;
    char *refusal; /* of the first option that was refused */
};

/* `flag` is spelled as "--output" or "-o". */
static const char *long_name_of(const struct clr_command_info *command, const char *flag)
{
    const struct clr_option *option;

    for (size_t i = 0; flag[1] != '-' && (option = clr_command_option(command, i)); i++)
        if (option->letter == flag[1])
            return option->name;
    return flag + strlen("--");
}

/* Parsing goes on after a bad value, so that a later --json still shapes the error. */
static gboolean take_option(const char *flag, const char *text, void *context, GError **error)
{
    struct parser *parser = context;
    const char *name = long_name_of(parser->command, flag);
    struct clr_error err;

    (void)error;
    if (clr_arguments_set(parser->arguments, name, text, &err) < 0 && !parser->refusal)
        parser->refusal = g_strdup(err.message);
    return true;
}

static GOptionContext *context_for(struct parser *parser)
{
    const struct clr_command_info *command = parser->command;
    g_autofree char *example = g_strconcat("Example:\n  ", command->example, "\n", NULL);
    GOptionContext *context = g_option_context_new(command->operands);
    const struct clr_option *option;

    g_option_context_set_summary(context, command->description);
    g_option_context_set_description(context, example);
    g_option_context_set_strict_posix(context, command->program == CLR_PROGRAM_AS_OPERANDS);
    g_option_context_set_main_group(context, g_option_group_new(NULL, NULL, NULL, parser, NULL));
    for (size_t i = 0; (option = clr_command_option(command, i)); i++) {
        /* Texts are taken as file names, which GLib leaves as the bytes that they are. */
        const GOptionEntry entries[] = {
            {.long_name = option->name,
             .short_name = option->letter,
             .flags = option->argument ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
             .arg = G_OPTION_ARG_CALLBACK,
             .arg_data = __extension__(void *) take_option,
             .description = option->help,
             .arg_description = option->argument},
            {0},
        };

        g_option_context_add_main_entries(context, entries, NULL);
    }
    return context;
}

/* Returns another spelling for GLib, to free, or NULL. It would read -DNAME or -j4 as a row of
 * one-letter options, and an option whose value may be missing would take the next operand. */
static char *respell(const char *word)
{
    if (g_str_has_prefix(word, "-D") && word[2])
        return g_strconcat("--define=", word + 2, NULL);
    if (g_str_has_prefix(word, "-j") && g_ascii_isdigit(word[2]))
        return g_strconcat("--jobs=", word + 2, NULL);
    if (g_str_has_prefix(word, "--open-loop="))
        return g_strconcat("--open-loop-reads", strchr(word, '='), NULL);
    return NULL;
}

/* Leaves the operands in words[1] and on. A respelled word is put back if it turns out to be one.
 */
static bool take_options(struct parser *parser, char **words, GError **error)
{
    g_autoptr(GOptionContext) context = context_for(parser);
    g_autoptr(GHashTable) originals = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    int count = (int)g_strv_length(words);

    for (int i = 1; i < count; i++) {
        char *respelled = respell(words[i]);

        if (!respelled)
            continue;
        g_hash_table_insert(originals, respelled, words[i]);
        words[i] = respelled;
    }
    if (!g_option_context_parse(context, &count, &words, error))
        return false;
    words[count] = NULL;
    for (int i = 1; i < count; i++)
        if (g_hash_table_contains(originals, words[i]))
            words[i] = g_hash_table_lookup(originals, words[i]);
    return true;
}

/* Ends the words at "--", and returns what follows. */
static char **split_program(char **words)
{
    for (; *words; words++) {
        if (strcmp(*words, "--") == 0) {
            *words = NULL;
            return words + 1;
        }
    }
    return NULL;
}

int parse_words(const struct clr_command_info *command, char **words,
                struct clr_arguments *arguments, struct clr_error *err)
{
    g_autofree char *name = g_strconcat("clreplay ", command->name, NULL);
    g_autofree char **own = g_memdup2(words, (g_strv_length(words) + 1) * sizeof *words);
    char **program = command->program == CLR_PROGRAM_AFTER_DASHES ? split_program(own) : NULL;
    char **operands = own + 1;
    struct parser parser = {.command = command, .arguments = arguments};
    g_autoptr(GError) error = NULL;
    g_autofree char *cause = NULL;

    g_set_prgname(name);
    if (take_options(&parser, own, &error) && !parser.refusal) {
        /* GLib leaves the separator in if an option-like word follows it. */
        if (g_strcmp0(*operands, "--") == 0)
            operands++;
        if (command->program == CLR_PROGRAM_AS_OPERANDS)
            program = g_steal_pointer(&operands);
        if (clr_arguments_finish(arguments, (void *)operands, (void *)program, err) == 0)
            return 0;
    }
    cause = parser.refusal ? parser.refusal : g_strdup(error ? error->message : err->message);
    return fail(err, CLR_BAD_INPUT, "%s; see `%s --help`", cause, name);
}

struct clr_replay_options *given_options(struct clr_arguments *arguments)
{
    struct clr_replay_options *options = clr_arguments_replay(arguments);

    options->stop_on_signals = true;
    options->note = say_note;
    options->activity = show_activity;
    return options;
}

struct clr_replay *given_replay(struct clr_arguments *arguments, const char *trace,
                                struct clr_error *err)
{
    struct clr_trace *opened = trace ? clr_trace_open(trace, err) : NULL;
    struct clr_replay *replay =
        opened || !trace ? clr_replay_new(opened, given_options(arguments), err) : NULL;

    clr_trace_close(opened);
    return replay;
}
