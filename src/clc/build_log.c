#include "clc/build_log.h"

#include "base/error.h"
#include "clc/text/directives.h"

#include <glib.h>

/* All the compilers descend from Clang, and have its words. */
static const struct {
    const char *pattern, *cause, *fix;
} known[] = {
    {"async_work_group_(strided_)?copy",
     "async_work_group_copy takes only numbers and vectors, and copies between __local and "
     "__global memory",
     "for structs, cast both pointers to a vector or uchar type and scale the count, or copy in a "
     "loop before a barrier"},
    {"local.*changes address space",
     "a __local pointer is passed to a plain one, which means __private in OpenCL C 1.2; only "
     "NVIDIA and the generic address space of 2.0 allow that",
     "declare the parameter __local"},
    {"changes address space", "a plain pointer means __private in OpenCL C 1.2",
     "give both pointers the same address space"},
    {"(program scope|global|static local) variables? must (reside|have)",
     "a program-scope __global variable needs OpenCL C 2.0, and is optional again in 3.0",
     "pass it as a buffer argument, or declare it __constant if nothing writes it"},
    {"file not found", "an #include names a file that the compiler did not find",
     "add its folder with -I, or put its text into the source; a relative path depends on the "
     "working directory, and on the driver"},
    {"constant address space must be initialized",
     "OpenCL has no call that sets a program-scope __constant",
     "give it an initialiser, or record with --set constant:NAME=file:PATH"},
    {"(half|double).*(requires|not allowed|not supported)", "it uses an optional type",
     "check for cl_khr_fp16 or cl_khr_fp64, and enable it with #pragma OPENCL EXTENSION"},
};

static void explain(struct clr_build_error *error)
{
    error->fix = "change that line; try it with `clreplay run --set source:N=file:PATH`";
    for (size_t i = 0; i < CLR_COUNT(known) && !error->cause; i++) {
        if (g_regex_match_simple(known[i].pattern, error->text, G_REGEX_RAW, 0)) {
            error->cause = known[i].cause;
            error->fix = known[i].fix;
        }
    }
}

struct clr_build_error clr_build_error_read(const char *log)
{
    /* PoCL puts the word before the place, and the others after it. */
    g_autoptr(GRegex) regex =
        g_regex_new("^(?|(?:fatal )?error: (.*?):(\\d+):\\d+(?: <Spelling=.*?>)?: (.*)"
                    "|(.*?):(\\d+):\\d+: (?:fatal )?error: (.*)|()()(.*\\b[Ee]rror\\b.*))$",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *line = NULL;
    struct clr_build_error error = {0};

    if (g_regex_match(regex, log, 0, &match)) {
        line = g_match_info_fetch(match, 2);
        error.file = g_match_info_fetch(match, 1);
        error.line = g_ascii_strtoull(line, NULL, 10);
        error.text = g_match_info_fetch(match, 3);
    } else {
        error.file = g_strdup("");
        error.text = g_strndup(log, strcspn(log, "\n"));
    }
    explain(&error);
    return error;
}

void clr_build_error_clear(struct clr_build_error *error)
{
    g_free(error->file);
    g_free(error->text);
}

/* Appends the place that the #line directives of `code` give to a line of it. */
static gboolean append_place(const GMatchInfo *match, GString *log, void *code)
{
    g_autofree char *digits = g_match_info_fetch(match, 1);
    g_autofree char *file = g_strdup("<kernel>");
    struct clr_directive directive = {.end = code};
    size_t wanted = g_ascii_strtoull(digits, NULL, 10);
    size_t line = wanted;
    size_t passed = 0;

    for (const char *at = code; clr_next_directive(&directive);) {
        const char *quote = strchr(directive.operand, '"');

        for (; at < directive.end; at++)
            if (*at == '\n')
                passed++;
        if (passed >= wanted)
            break;
        line = directive.lines + wanted - passed;
        if (quote && clr_directive_is(&directive, "line")) {
            g_free(file);
            file = g_strndup(quote + 1, strcspn(quote + 1, "\""));
        }
    }
    g_string_append_printf(log, "%s:%zu:", file, line);
    return false;
}

char *clr_log_with_source_lines(const char *log, const char *code)
{
    g_autoptr(GRegex) place =
        g_regex_new("^<kernel>:(\\d+):", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);

    return g_regex_replace_eval(place, log, -1, 0, 0, append_place, (void *)code, NULL);
}
