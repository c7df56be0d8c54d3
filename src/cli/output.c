#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/standard_output.h"

static void write_escaped(FILE *stream, const char *text)
{
    g_autofree char *named = naming_standard_output(text);

    for (const unsigned char *at = (const unsigned char *)named; *at; at++) {
        if (g_ascii_iscntrl(*at) && *at != '\n' && *at != '\t')
            fprintf(stream, "\\x%02x", *at);
        else
            putc_unlocked(*at, stream);
    }
}

void print_taken(char *text)
{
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

int report(const struct clr_error *err)
{
    say_text(err->message);
    if (wants_json)
        print_json(json_pack("{ss so}", "status",
                             err->code == CLR_CANNOT_RUN ? "unsupported" : "error", "error",
                             json_text(err->message)));
    return err->code;
}

void print_json(json_t *value)
{
    json_dumpf(value, stdout, 0);
    putchar('\n');
    json_decref(value);
}
