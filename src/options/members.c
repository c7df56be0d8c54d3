/* Reads and writes the members of options structs through their rows. */
#include "options/table.h"

struct clr_arguments clr_options_view(const char *command, const struct clr_replay_options *replay,
                                      const void *own)
{
    return (struct clr_arguments){.command = clr_find_command(command),
                                  .replay = (struct clr_replay_options *)replay,
                                  .own = (void *)own};
}

/* Returns NULL if the row has no member, or the view lacks its struct. */
static void *address_of(const struct clr_arguments *arguments, const struct clr_option_row *row)
{
    char *options = row->member.is_shared ? (void *)arguments->replay : arguments->own;

    return options && row->member.type != CLR_NO_MEMBER ? options + row->member.offset : NULL;
}

struct clr_texts clr_option_texts(const struct clr_arguments *arguments,
                                  const struct clr_option_row *row)
{
    void *member = address_of(arguments, row);

    if (member && row->member.type == CLR_MEMBER_LIST)
        return clr_texts_of(*(const char *const **)member);
    if (member && row->member.type == CLR_MEMBER_TEXT && *(const char **)member)
        return (struct clr_texts){.count = 1, .items = member};
    if (row->member.type == CLR_NO_MEMBER)
        return clr_texts_of(clr_arguments_values(arguments, row->about.name));
    return (struct clr_texts){0};
}

void clr_option_store(struct clr_arguments *arguments, const struct clr_option_row *row,
                      const char *text, const char *value)
{
    void *member = address_of(arguments, row);
    GPtrArray *given = g_hash_table_lookup(arguments->given, row);

    if (!given) {
        given = g_ptr_array_new_null_terminated(1, NULL, true);
        g_hash_table_insert(arguments->given, (void *)row, given);
    }
    g_ptr_array_add(given, g_string_chunk_insert(arguments->texts, text));
    switch (row->member.type) {
    case CLR_NO_MEMBER:
        break;
    case CLR_MEMBER_FLAG:
        *(bool *)member = true;
        break;
    case CLR_MEMBER_TEXT:
        *(const char **)member = g_string_chunk_insert(arguments->texts, value);
        break;
    case CLR_MEMBER_LIST:
        *(const char *const **)member = (const char *const *)given->pdata;
        break;
    case CLR_MEMBER_SECONDS:
        *(double *)member = g_ascii_strtod(value, NULL);
        break;
    case CLR_MEMBER_INTEGER:
        if (row->member.size == sizeof(uint64_t))
            *(uint64_t *)member = g_ascii_strtoull(value, NULL, 10);
        else
            *(uint32_t *)member = (uint32_t)g_ascii_strtoll(value, NULL, 10);
        break;
    }
}

/* The member as clr_option_store takes it, to free. A list's items are joined by newlines. */
static char *format(const struct clr_option_row *row, const void *member)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    switch (row->member.type) {
    case CLR_MEMBER_FLAG:
        return g_strdup(*(const bool *)member ? "on" : "off");
    case CLR_MEMBER_SECONDS:
        return g_strdup(g_ascii_dtostr(number, sizeof number, *(const double *)member));
    case CLR_MEMBER_INTEGER:
        if (row->member.size == sizeof(uint64_t))
            return g_strdup_printf("%zu", *(const uint64_t *)member);
        if (row->zero_is_none)
            return g_strdup_printf("%d", *(const int *)member);
        return g_strdup_printf("%u", *(const uint32_t *)member);
    case CLR_MEMBER_LIST:
        return *(char **const *)member ? g_strjoinv("\n", *(char **const *)member) : NULL;
    default:
        return g_strdup(*(const char *const *)member);
    }
}

static bool is_zero(const struct clr_option_row *row, const void *member)
{
    return memcmp(member, &(uint64_t){0}, row->member.size) == 0;
}

char **clr_options_pack(const struct clr_arguments *arguments)
{
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    const struct clr_option_row *row;

    for (size_t i = 0; (row = clr_option_at(arguments->command, i)); i++) {
        const void *member = address_of(arguments, row);
        struct clr_texts texts = clr_option_texts(arguments, row);
        g_autofree char *single = NULL;

        if (!member || is_zero(row, member))
            continue;
        if (row->member.type != CLR_MEMBER_LIST) {
            single = format(row, member);
            texts = (struct clr_texts){.count = 1, .items = (const char *const *)&single};
        }
        for (size_t j = 0; j < texts.count; j++)
            g_strv_builder_add_many(pairs, row->about.name, texts.items[j], NULL);
    }
    return g_strv_builder_end(pairs);
}

struct clr_arguments *clr_options_unpack(const char *command, struct clr_texts packed)
{
    struct clr_error unused;
    struct clr_arguments *arguments = clr_arguments_new(command, &unused);

    for (size_t i = 0; i + 1 < packed.count; i += 2) {
        const struct clr_option_row *row = clr_find_option(arguments->command, packed.items[i]);

        if (row)
            clr_option_store(arguments, row, packed.items[i + 1], packed.items[i + 1]);
    }
    return arguments;
}

void clr_options_words(const struct clr_arguments *arguments, GPtrArray *words)
{
    g_auto(GStrv) pairs = clr_options_pack(arguments);

    for (char **pair = pairs; *pair; pair += 2) {
        const struct clr_option_row *row = clr_find_option(arguments->command, pair[0]);
        const char *value = row->zero_is_none && *pair[1] == '-' ? "0" : pair[1];
        g_auto(GStrv) choices = g_strsplit(row->about.argument ? row->about.argument : "", "|", 0);

        if (row->member.type == CLR_MEMBER_INTEGER && choices[1])
            value = choices[g_ascii_strtoull(value, NULL, 10)];
        g_ptr_array_add(words, g_strconcat("--", pair[0], *choices ? "=" : NULL, value, NULL));
    }
}

void clr_options_settings(const struct clr_arguments *arguments,
                          void (*take)(void *context, const char *name, const char *value),
                          void *context)
{
    const struct clr_option_row *row;

    for (size_t i = 0; (row = clr_option_at(arguments->command, i)); i++) {
        const void *member = row->in_label ? address_of(arguments, row) : NULL;
        g_autofree char *value = member ? format(row, member) : NULL;

        if (!member)
            continue;
        if (row->zero_is_none && *value == '-')
            take(context, row->about.name, "0");
        else
            take(context, row->about.name, row->least && is_zero(row, member) ? NULL : value);
    }
}
