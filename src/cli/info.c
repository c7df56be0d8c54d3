#include "cli/cli.h"

/* Returns NULL for JSON's null. */
static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static size_t number_at(const json_t *object, const char *key)
{
    return (size_t)json_integer_value(json_object_get(object, key));
}

static void print_joined(const json_t *list, const char *separator)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        print("%s%s", i ? separator : "", json_string_value(json_array_get(list, i)));
    print("\n");
}

static void print_list(const json_t *info, const char *key)
{
    if (!json_array_size(json_object_get(info, key)))
        return;
    print("%-12s", key);
    print_joined(json_object_get(info, key), ", ");
}

static void print_window(const json_t *window)
{
    print("window      the program's launches %s%s%sfrom %zu",
          text_at(window, "kernel") ? "of " : "",
          text_at(window, "kernel") ? text_at(window, "kernel") : "",
          text_at(window, "kernel") ? " " : "", number_at(window, "first"));
    if (json_is_integer(json_object_get(window, "last")))
        print(" to %zu", number_at(window, "last"));
    print("\n");
}

static void print_overview(const json_t *info)
{
    print("program     ");
    print_joined(json_object_get(info, "program"), " ");
    print("device      %s (%s %s)\n", text_at(info, "device"), text_at(info, "platform"),
          text_at(info, "driver"));
    print("format      %zu, %s%s\n", number_at(info, "format"),
          text_at(info, "cut_short") ? "incomplete: " : "complete",
          text_at(info, "cut_short") ? text_at(info, "cut_short") : "");
    if (text_at(info, "ended_in"))
        print("ended in    a %s that never returned\n", text_at(info, "ended_in"));
    print("new memory  %s\n",
          json_is_true(json_object_get(info, "zeroed")) ? "zeros" : "as the driver gave it");
    print("launches    %zu\n", number_at(info, "launches"));
    if (json_is_object(json_object_get(info, "window")))
        print_window(json_object_get(info, "window"));
    print("arguments   %zu set, %zu stored\n", number_at(info, "arguments_set"),
          number_at(info, "arguments_stored"));
    if (number_at(info, "binaries"))
        print("binaries    %zu of %zu programs, which run only on the recorded driver\n",
              number_at(info, "binaries"), number_at(info, "programs"));
    if (number_at(info, "rejected"))
        print("rejected    %zu calls, which replay skips; `clreplay dump` shows their status\n",
              number_at(info, "rejected"));
    if (number_at(info, "unwatched"))
        print("unwatched   %zu host arrays or SVM allocations: changes without a map may be "
              "missing\n",
              number_at(info, "unwatched"));
    print_list(info, "includes");
    print_list(info, "patches");
    print_list(info, "unrecorded");
}

static void print_build(const json_t *build)
{
    const json_t *inputs = json_object_get(build, "inputs");
    bool is_link = strcmp(text_at(build, "step"), "link") == 0;

    print("program %zu: ", number_at(build, "program"));
    if (is_link)
        print("linked from");
    else
        print("%zu bytes of %s, %s", number_at(build, "bytes"), text_at(build, "form"),
              strcmp(text_at(build, "step"), "compile") == 0 ? "compiled" : "built");
    for (size_t i = 0; is_link && i < json_array_size(inputs); i++)
        print("%s %zu", i ? "," : "", (size_t)json_integer_value(json_array_get(inputs, i)));
    print(" with %s\n", *text_at(build, "options") ? text_at(build, "options") : "no options");
}

static void print_kernel(const json_t *kernel)
{
    const json_t *arguments = json_object_get(kernel, "arguments");
    size_t launches = number_at(kernel, "launches");
    int type_width = 0;
    int name_width = 0;

    print("\nkernel %s, program %zu: %zu launch%s, %s\n", text_at(kernel, "name"),
          number_at(kernel, "program"), launches, launches == 1 ? "" : "es",
          text_at(kernel, "range"));
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        type_width = MAX(type_width, (int)strlen(text_at(json_array_get(arguments, i), "type")));
        name_width = MAX(name_width, (int)strlen(text_at(json_array_get(arguments, i), "name")));
    }
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const json_t *argument = json_array_get(arguments, i);

        print("  %2zu  %-*s %-*s = ", i, type_width, text_at(argument, "type"), name_width,
              text_at(argument, "name"));
        print_joined(json_object_get(argument, "values"), ", ");
    }
}

static void print_array(const json_t *array)
{
    const json_t *shape = json_object_get(array, "shape");
    const char *type = text_at(array, "type");
    size_t rank = json_array_size(shape);

    /* A vector's type already says how many lanes it has. */
    if (rank && strpbrk(type, "123468"))
        rank--;
    print("  %-8s %zu bytes", text_at(array, "name"), number_at(array, "bytes"));
    if (text_at(array, "image"))
        print(", %s image", text_at(array, "image"));
    if (type)
        print(rank ? ", %s" : " of %s", type);
    for (size_t i = 0; i < rank; i++)
        print("%c%zu%s", i ? ',' : '[', (size_t)json_integer_value(json_array_get(shape, i)),
              i + 1 == rank ? "]" : "");
}

static void print_input(const json_t *write, bool is_last)
{
    const char *kind = text_at(write, "kind");

    (void)is_last;
    print_array(write);
    print(", %s %s", strcmp(kind, "creation") == 0 ? "at" : "by a", kind);
    if (text_at(write, "kernel"))
        print(", first given to %s.%s", text_at(write, "kernel"), text_at(write, "argument"));
    print("\n");
}

static void print_output(const json_t *read, bool is_last)
{
    print_array(read);
    if (text_at(read, "kernel"))
        print(", last given to %s", text_at(read, "kernel"));
    if (json_is_true(json_object_get(read, "hashed")))
        print(", as a digest");
    else if (!json_is_true(json_object_get(read, "recorded")))
        print(", never seen by the program");
    print("%s\n", is_last ? " (last)" : "");
}

static void print_arrays(const json_t *info, const char *title, const char *key,
                         void (*print_one)(const json_t *array, bool is_last))
{
    const json_t *list = json_object_get(info, key);
    size_t hidden = number_at(info, title) - json_array_size(list);

    print("\n%s: %zu\n", title, number_at(info, title));
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (hidden && i == json_array_size(list) / 2)
            print("  ... %zu more, which --all lists\n", hidden);
        print_one(json_array_get(list, i), i + 1 == json_array_size(list));
    }
}

static void print_info(json_t *info)
{
    const json_t *kernels = json_object_get(info, "kernels");
    const json_t *builds = json_object_get(info, "builds");

    print_overview(info);
    print("%s", json_array_size(builds) ? "\n" : "");
    for (size_t i = 0; i < json_array_size(builds); i++)
        print_build(json_array_get(builds, i));
    for (size_t i = 0; i < json_array_size(kernels); i++)
        print_kernel(json_array_get(kernels, i));
    print_arrays(info, "inputs", "writes", print_input);
    print_arrays(info, "outputs", "reads", print_output);
    json_decref(info);
}

static int show(const struct clr_trace_info *info)
{
    if (wants_json)
        puts(info->json);
    else
        print_info(json_loads(info->json, 0, NULL));
    if (info->damage)
        say_text(info->damage);
    return info->damage ? CLR_BAD_INPUT : CLR_OK;
}

int command_info(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_trace *trace = clr_trace_open(*clr_arguments_operands(arguments), err);
    bool all_outputs = clr_arguments_value(arguments, "all");
    const struct clr_trace_info *info = trace ? clr_trace_describe(trace, all_outputs, err) : NULL;
    int status = info ? show(info) : -1;

    clr_trace_close(trace);
    return status;
}
