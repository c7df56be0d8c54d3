/* Fills the options structs from text, and checks it. */
#include "options/table.h"

/* Each options struct starts with its size. */
static void *new_options(size_t size)
{
    size_t *options = g_malloc0(size);

    if (options)
        *options = size;
    return options;
}

struct clr_arguments *clr_arguments_new(const char *command, struct clr_error *err)
{
    const struct clr_command_row *row = clr_find_command(command);
    struct clr_arguments *arguments;

    if (!row) {
        clr_error_set(err, CLR_BAD_INPUT, "there is no command \"%s\"; see `clreplay --help`",
                      command);
        return NULL;
    }
    arguments = g_new(struct clr_arguments, 1);
    *arguments = (struct clr_arguments){
        .command = row,
        .replay = new_options(sizeof *arguments->replay),
        .own = new_options(row->size),
        .texts = g_string_chunk_new(1024),
        .given = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    return arguments;
}

void clr_arguments_free(struct clr_arguments *arguments)
{
    if (!arguments)
        return;
    clr_scratch_close(&arguments->scratch);
    g_free(arguments->replay);
    g_free(arguments->own);
    g_strfreev((char **)arguments->operands);
    g_strfreev((char **)arguments->program);
    g_string_chunk_free(arguments->texts);
    g_hash_table_unref(arguments->given);
    g_free(arguments);
}

int clr_option_refuse(const struct clr_option_row *row, const char *text, const char *wanted,
                      struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT, "--%s %s: it takes %s", row->about.name, text, wanted);
}

static int parse_choice(struct clr_arguments *arguments, const struct clr_option_row *row,
                        const char *text, struct clr_error *err)
{
    g_auto(GStrv) choices = g_strsplit(row->about.argument, "|", 0);
    g_autoptr(GString) wanted = g_string_new(NULL);

    for (size_t i = 0; choices[i]; i++) {
        g_autofree char *number = g_strdup_printf("%zu", i);

        if (g_ascii_strcasecmp(text, choices[i]) == 0) {
            clr_option_store(arguments, row, text, number);
            return 0;
        }
        if (i > 0)
            g_string_append(wanted, choices[i + 1] ? ", " : " or ");
        g_string_append(wanted, choices[i]);
    }
    return clr_option_refuse(row, text, wanted->str, err);
}

static int parse_integer(struct clr_arguments *arguments, const struct clr_option_row *row,
                         const char *text, struct clr_error *err)
{
    g_autofree char *wanted =
        g_strdup_printf("a whole number from %zu to %zu", row->least, row->most);
    guint64 number;

    if (!g_ascii_string_to_unsigned(text, 10, row->least, row->most, &number, NULL))
        return clr_option_refuse(row, text, wanted, err);
    clr_option_store(arguments, row, text, number == 0 && row->zero_is_none ? "-1" : text);
    return 0;
}

static int parse_seconds(struct clr_arguments *arguments, const struct clr_option_row *row,
                         const char *text, struct clr_error *err)
{
    char *end;
    double seconds = g_ascii_strtod(text, &end);

    if (!*text || *end || !(seconds >= 0))
        return clr_option_refuse(row, text, "seconds, from 0 up", err);
    clr_option_store(arguments, row, text, seconds == 0 && row->zero_is_none ? "-1" : text);
    return 0;
}

int clr_arguments_set(struct clr_arguments *arguments, const char *name, const char *text,
                      struct clr_error *err)
{
    const struct clr_option_row *row = clr_find_option(arguments->command, name);
    const char *before = clr_arguments_value(arguments, name);

    if (!row)
        return clr_fail(err, CLR_BAD_INPUT, "%s has no option --%s", arguments->command->about.name,
                        name);
    if (!text != !row->about.argument)
        return clr_fail(err, CLR_BAD_INPUT, "--%s takes %s", name,
                        text ? "no value" : row->about.argument);
    if (row->once && before && g_strcmp0(before, text) != 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--%s is given twice, as \"%s\" and \"%s\", and takes only one", name,
                        before, text);
    if (row->parse)
        return row->parse(arguments, row, text, err);
    if (text && row->member.type == CLR_MEMBER_SECONDS)
        return parse_seconds(arguments, row, text, err);
    if (text && row->member.type == CLR_MEMBER_INTEGER)
        return strchr(row->about.argument, '|') ? parse_choice(arguments, row, text, err)
                                                : parse_integer(arguments, row, text, err);
    clr_option_store(arguments, row, text ? text : "", text);
    return 0;
}

static int check_operands(const struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_command_row *command = arguments->command;
    bool is_program = command->about.program == CLR_PROGRAM_AS_OPERANDS;
    size_t count = clr_texts_of(arguments->operands).count;
    size_t most = command->about.operands && !is_program ? 1 : 0;

    if (is_program ? !*arguments->program : count < most && !command->operand_is_optional)
        return clr_fail(err, CLR_BAD_INPUT, "%s is missing", command->about.operands);
    if (count > most && !command->operand_repeats)
        return clr_fail(err, CLR_BAD_INPUT, "\"%s\" is one operand too many",
                        arguments->operands[most]);
    if (*arguments->program && command->about.program == CLR_NO_PROGRAM)
        return clr_fail(err, CLR_BAD_INPUT, "%s runs no program", command->about.name);
    return 0;
}

static const char *const *copy_list(const char *const *list)
{
    return (const char *const *)(list ? g_strdupv((char **)list) : g_new0(char *, 1));
}

int clr_arguments_finish(struct clr_arguments *arguments, const char *const *operands,
                         const char *const *program, struct clr_error *err)
{
    const struct clr_command_row *command = arguments->command;
    const struct clr_option_row *row;

    if (arguments->operands)
        return clr_fail(err, CLR_BAD_INPUT, "these arguments are finished already");
    arguments->operands = copy_list(operands);
    arguments->program = copy_list(program);
    if (check_operands(arguments, err) < 0)
        return -1;
    for (size_t i = 0; (row = clr_option_at(command, i)); i++)
        if (row->required && !clr_option_texts(arguments, row).count)
            return clr_fail(err, CLR_BAD_INPUT, "-%c %s is missing", row->about.letter,
                            row->about.argument);
    return command->finish ? command->finish(arguments, err) : 0;
}

struct clr_replay_options *clr_arguments_replay(struct clr_arguments *arguments)
{
    return arguments->replay;
}

void *clr_arguments_options(struct clr_arguments *arguments)
{
    return arguments->own;
}

const char *const *clr_arguments_operands(const struct clr_arguments *arguments)
{
    return arguments->operands;
}

const char *const *clr_arguments_program(const struct clr_arguments *arguments)
{
    return arguments->program;
}

const char *const *clr_arguments_values(const struct clr_arguments *arguments, const char *name)
{
    const struct clr_option_row *row = clr_find_option(arguments->command, name);
    const GPtrArray *given = arguments->given ? g_hash_table_lookup(arguments->given, row) : NULL;

    return given ? (const char *const *)given->pdata : NULL;
}

const char *clr_arguments_value(const struct clr_arguments *arguments, const char *name)
{
    struct clr_texts values = clr_texts_of(clr_arguments_values(arguments, name));

    return values.count ? values.items[values.count - 1] : NULL;
}
