#include "cli/cli.h"

static void print_line(json_t *line)
{
    const char *key;
    json_t *value;

    print("%" JSON_INTEGER_FORMAT " %s", json_integer_value(json_object_get(line, "record")),
          json_string_value(json_object_get(line, "kind")));
    json_object_del(line, "record");
    json_object_del(line, "kind");
    if (!json_integer_value(json_object_get(line, "status")))
        json_object_del(line, "status");
    json_object_foreach (line, key, value) {
        printf(" %s=", key);
        json_dumpf(value, stdout, JSON_COMPACT | JSON_ENCODE_ANY);
    }
    putchar('\n');
    json_decref(line);
}

static bool print_record(void *unused, const struct clr_trace_record *record)
{
    (void)unused;
    if (wants_json)
        puts(record->json);
    else
        print_line(json_loads(record->json, 0, NULL));
    return true;
}

int command_dump(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_trace *trace = clr_trace_open(*clr_arguments_operands(arguments), err);
    int status = trace ? clr_trace_walk(trace, print_record, NULL, err) : -1;

    clr_trace_close(trace);
    return status < 0 ? -1 : CLR_OK;
}
