#include "cli/cli.h"
#include "cli/progress.h"

static void write_escaped(FILE *stream, const char *text)
{
    g_autoptr(GString) named = g_string_new(text);

    if (stand_in)
        g_string_replace(named, stand_in, "standard output", 0);
    for (const unsigned char *at = (const unsigned char *)named->str; *at; at++) {
        if (g_ascii_iscntrl(*at) && *at != '\n' && *at != '\t')
            fprintf(stream, "\\x%02x", *at);
        else
            putc_unlocked(*at, stream);
    }
}

void print_taken(char *text)
{
    clear_progress();
    write_escaped(stdout, text);
    g_free(text);
}

void say_taken(char *text)
{
    say_text(text);
    g_free(text);
}

void say_text(const char *text)
{
    fflush(stdout);
    flockfile(stderr);
    clear_progress();
    fputs("clreplay: ", stderr);
    write_escaped(stderr, text);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void say_note(void *unused, const char *text)
{
    (void)unused;
    say_text(text);
}

int fail_taken(struct clr_error *err, enum clr_code code, char *message)
{
    err->code = (int)code;
    err->cause = code == CLR_BAD_INPUT ? CLR_CAUSE_BAD_INPUT : CLR_CAUSE_OTHER;
    g_strlcpy(err->message, message, sizeof err->message);
    g_free(message);
    return -1;
}

json_t *json_of_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    return json_string(valid);
}

void print_json(json_t *value)
{
    json_dumpf(value, stdout, 0);
    putchar('\n');
    json_decref(value);
}
