#include "tools/export/c_folder.h"

#include "tools/export/c_calls.h"

#include <sys/stat.h>

/* The build makes this from the headers in exported/. */
static const struct {
    const char *name;
    const unsigned char *text;
} headers[] = {
#include "exported.inc"
};

static const char makefile[] =
    "CFLAGS ?= -std=c11 -Wall -Wextra\n\n"
    "main: main.c *.h\n"
    "\t$(CC) $(CFLAGS) $(CPPFLAGS) main.c -o main $(LDFLAGS) -lOpenCL -pthread\n\n"
    "# DEVICE may be two numbers: the platform and its device.\n"
    "run: main\n\t./main $(DEVICE)\n\n.PHONY: run\n";

static void write_header(struct clr_c_program *out, const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(headers); i++)
        if (strcmp(headers[i].name, name) == 0)
            clr_c_program_write(out, name, headers[i].text, strlen((const char *)headers[i].text));
}

static void write_main(struct clr_c_program *out, const struct clr_c_parts *parts)
{
    g_autofree char *device = clr_c_string(out->expected->device);
    g_autofree char *driver = clr_c_string(out->expected->driver);
    g_autoptr(GString) text = g_string_new(
        "/* The OpenCL calls of a recorded program; see REPORT.md. It exits with 0 if all is as\n"
        " * expected, 1 if not, 77 if the platform lacks something, and 125 if it cannot tell.\n"
        " * Usage: main [PLATFORM [DEVICE]] */\n");

    for (guint i = 0; i < parts->headers->len; i++) {
        g_string_append_printf(text, "#include \"%s\"\n", (char *)parts->headers->pdata[i]);
        write_header(out, parts->headers->pdata[i]);
    }
    g_string_append_printf(text,
                           "\n%s%s\n"
                           "int main(int argc, char **argv)\n{\n"
                           "    open_device(argc, argv, %s, %s);\n%s"
                           "    return conclude(run);\n}\n",
                           out->variables->str, parts->functions->str, device, driver,
                           parts->set_up->str);
    clr_c_program_write(out, "main.c", text->str, text->len);
}

int clr_write_c_folder(struct clr_c_program *out, const struct clr_survey *survey,
                       struct clr_error *err)
{
    g_autofree char *data = g_build_filename(out->folder, "data", NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) functions = g_string_new(NULL);
    g_autoptr(GString) set_up = g_string_new(NULL);
    struct clr_c_parts parts = {.headers = names, .functions = functions, .set_up = set_up};

    g_mkdir_with_parents(data, ACCESSPERMS);
    if (out->is_observer)
        g_ptr_array_add(names, "observer.h");
    if ((survey ? clr_emit_calls(out, survey, &parts, err) : clr_emit_ops(out, &parts, err)) < 0)
        return -1;
    if (survey && out->doubts)
        g_string_append(set_up, "    is_recording_in_doubt = 1;\n");
    write_main(out, &parts);
    write_header(out, "helpers.h");
    write_header(out, "comparison.h");
    clr_c_program_write(out, "Makefile", makefile, strlen(makefile));
    *err = out->failure;
    return err->code ? -1 : 0;
}
