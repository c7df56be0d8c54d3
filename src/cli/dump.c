#include "cli/cli.h"
#include "cli/progress.h"

/* Copies the JSON value at *from without its spaces, up to the comma or the brace that follows it.
 */
static char *copy_value(char *to, const char **from)
{
    const char *at = *from;

    for (int depth = 0; depth || (*at != ',' && *at != '}'); at++) {
        if (*at == '"') {
            for (*to++ = *at++; *at != '"'; *to++ = *at++)
                if (*at == '\\')
                    *to++ = *at++;
        } else if (*at == '[' || *at == '{') {
            depth++;
        } else if (*at == ']' || *at == '}') {
            depth--;
        }
        if (*at != ' ')
            *to++ = *at;
    }
    *from = at;
    return to;
}

/* A line is the number, the kind, and each further member of the record's JSON as `key=value`.
 * Parsing that JSON would take ten times as long as all the rest. */
static void print_line(GString *line, const struct clr_trace_record *record)
{
    const char *from = strchr(record->json, ' ') + 1;
    char *to = copy_value(g_string_set_size(line, strlen(record->json))->str, &from);

    *to++ = ' ';
    to = stpcpy(to, record->kind);
    from = strchr(from + 1, ',');
    if (!record->status)
        from = strpbrk(from + 1, ",}");
    while (*from == ',') {
        *to++ = ' ';
        for (from += strlen(", \""); *from != '"';)
            *to++ = *from++;
        *to++ = '=';
        from += strlen("\": ");
        to = copy_value(to, &from);
    }
    *to++ = '\n';
    fwrite(line->str, 1, (size_t)(to - line->str), stdout);
}

static bool print_record(void *line, const struct clr_trace_record *record)
{
    clear_progress();
    if (wants_json)
        puts(record->json);
    else
        print_line(line, record);
    return true;
}

int command_dump(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_trace *trace = clr_trace_open(*clr_arguments_operands(arguments), err);
    g_autoptr(GString) line = g_string_new(NULL);
    int status = trace ? clr_trace_walk(trace, print_record, line, err) : -1;

    clr_trace_close(trace);
    return status < 0 ? -1 : CLR_OK;
}
