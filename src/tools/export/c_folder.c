#include "tools/export/c_folder.h"

#include "base/outfile.h"
#include "report/shell_word.h"
#include "tools/export/c_calls.h"

#include <sys/stat.h>

/* The build makes this from the headers in exported/. */
static const struct {
    const char *name;
    const unsigned char *text;
} headers[] = {
#include "exported.inc"
};

static void write_header(struct clr_c_program *out, const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(headers); i++)
        if (strcmp(headers[i].name, name) == 0)
            clr_c_program_write(out, name, headers[i].text, strlen((const char *)headers[i].text));
}

/* A driver is loaded by the first call, and reads its variables then. Those that the program is
 * started with win, so that other values can be tried. */
static char *variable_statements(const struct clr_c_program *out)
{
    static const char no_caches[] =
        "    /* A driver's cache could have code that was compiled under other variables. */\n"
        "    setenv(\"POCL_KERNEL_CACHE\", \"0\", 0);\n"
        "    setenv(\"CUDA_CACHE_DISABLE\", \"1\", 0);\n"
        "    setenv(\"NEO_CACHE_PERSISTENT\", \"0\", 0);\n"
        "    setenv(\"MESA_SHADER_CACHE_DISABLE\", \"true\", 0);\n";
    struct clr_texts variables = out->variables_to_set;
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < variables.count; i++) {
        g_auto(GStrv) parts = g_strsplit(variables.items[i], "=", 2);
        g_autofree char *value = clr_c_string(parts[1]);

        if (clr_variable_is_exported(variables, i))
            g_string_append_printf(text, "    setenv(\"%s\", %s, 0);\n", parts[0], value);
    }
    if (out->avoids_caches)
        g_string_append(text, no_caches);
    return g_string_free(text, false);
}

static void write_main(struct clr_c_program *out, const struct clr_c_parts *parts)
{
    g_autofree char *device = clr_c_string(out->expected->device);
    g_autofree char *driver = clr_c_string(out->expected->driver);
    g_autofree char *variables = variable_statements(out);
    g_autofree char *file = g_strconcat(out->name, ".c", NULL);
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
                           "int main(int argc, char **argv)\n{\n%s"
                           "    open_device(argc, argv, %s, %s);\n%s"
                           "    return conclude(run);\n}\n",
                           out->variables->str, parts->functions->str, variables, device, driver,
                           parts->set_up->str);
    clr_c_program_write(out, file, text->str, text->len);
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
    if (out->is_other_driver)
        g_string_append(set_up, "    is_other_driver = 1;\n");
    write_main(out, &parts);
    write_header(out, "helpers.h");
    write_header(out, "comparison.h");
    *err = out->failure;
    return err->code ? -1 : 0;
}

static void append_rules(GString *text, const char *program, const char *target,
                         struct clr_texts variables)
{
    g_string_append_printf(
        text,
        "\n%s: %s.c *.h\n"
        "\t$(CC) $(CFLAGS) $(CPPFLAGS) %s.c -o %s $(LDFLAGS) -lOpenCL -pthread\n\n"
        "# DEVICE may be two numbers: the platform and its device.\n"
        "%s: %s\n\t",
        program, program, program, program, target, program);
    for (size_t i = 0; i < variables.count; i++) {
        g_auto(GStrv) parts = g_strsplit(variables.items[i], "=", 2);
        g_autofree char *word = clr_shell_word(parts[1]);
        g_autoptr(GString) value = g_string_new(word);

        g_string_replace(value, "$", "$$", 0);
        if (clr_variable_is_exported(variables, i))
            g_string_append_printf(text, "%s=%s ", parts[0], value->str);
    }
    g_string_append_printf(text, "./%s $(DEVICE)\n\n.PHONY: %s\n", program, target);
}

int clr_write_makefile(const char *folder, const struct clr_export_facts *facts,
                       struct clr_error *err)
{
    g_autofree char *path = g_build_filename(folder, "Makefile", NULL);
    g_autoptr(GString) text = g_string_new("CFLAGS ?= -std=c11 -Wall -Wextra\n");

    append_rules(text, "main", "run", facts->candidate.variables);
    if (facts->has_baseline_program)
        append_rules(text, "baseline", "run-baseline", facts->baseline.variables);
    return clr_write_file(path, text->str, text->len, err);
}
