#include "clc/text/options.h"

#include <ctype.h>
#include <string.h>

static const char *skip_white_space(const char *at)
{
    while (isspace((unsigned char)*at))
        at++;
    return at;
}

static const char *read_word(const char *at, char word[CLR_MAX_DIRECTIVE])
{
    size_t length = 0;
    char quote = '\0';

    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (*at != '\\' && length + 1 < CLR_MAX_DIRECTIVE)
            word[length++] = *at;
    }
    word[length] = '\0';
    return at;
}

bool clr_next_option(const char **options, const char *flag, char value[CLR_MAX_DIRECTIVE])
{
    while (*(*options = skip_white_space(*options))) {
        bool found = strncmp(*options, flag, strlen(flag)) == 0;

        *options = read_word(found ? skip_white_space(*options + strlen(flag)) : *options, value);
        if (found)
            return true;
    }
    return false;
}
