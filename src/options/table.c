/* Finds commands and options in the table. */
#include "options/table.h"

static const struct clr_command_row *const lists[] = {clr_trace_commands, clr_inspect_commands,
                                                      clr_replay_commands, clr_sweep_commands,
                                                      clr_triage_commands};

const struct clr_command_info *clr_command_at(size_t index)
{
    for (size_t i = 0; i < CLR_COUNT(lists); i++)
        for (const struct clr_command_row *row = lists[i]; row->about.name; row++)
            if (index-- == 0)
                return &row->about;
    return NULL;
}

const struct clr_command_row *clr_find_command(const char *name)
{
    const struct clr_command_info *command;

    for (size_t i = 0; (command = clr_command_at(i)); i++)
        if (strcmp(command->name, name) == 0)
            return (const struct clr_command_row *)command;
    return NULL;
}

const struct clr_option_row *clr_option_at(const struct clr_command_row *command, size_t index)
{
    for (size_t i = 0; i < CLR_MAX_OPTION_GROUPS && command->groups[i]; i++)
        for (const struct clr_option_row *row = command->groups[i]; row->about.name; row++)
            if (index-- == 0)
                return row;
    return NULL;
}

const struct clr_option *clr_command_option(const struct clr_command_info *command, size_t index)
{
    return (const struct clr_option *)clr_option_at((const struct clr_command_row *)command, index);
}

const struct clr_option_row *clr_find_option(const struct clr_command_row *command,
                                             const char *name)
{
    const struct clr_option_row *row;

    for (size_t i = 0; (row = clr_option_at(command, i)); i++)
        if (strcmp(row->about.name, name) == 0)
            return row;
    return NULL;
}
