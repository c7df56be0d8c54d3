#include "replay/engine/build_faults.h"

#include "clc/build_log.h"
#include "clc/text/lexer.h"

static int check_built_in(const struct clr_device *device, const struct clr_program *program,
                          struct clr_error *err)
{
    g_autofree char *text = clr_device_text(device, CL_DEVICE_BUILT_IN_KERNELS);
    g_auto(GStrv) offered = g_strsplit(text, ";", 0);
    g_auto(GStrv) wanted = g_strsplit(g_bytes_get_data(program->code, NULL), ";", 0);

    for (char **name = wanted; *name; name++)
        if (*g_strstrip(*name) && !g_strv_contains((const char *const *)offered, *name))
            return clr_fail(err, CLR_CANNOT_RUN,
                            "program %zu needs the built-in kernel %s, which this device lacks",
                            program->number, *name);
    return 0;
}

int clr_check_form(const struct clr_device *device, const struct clr_program *program,
                   struct clr_error *err)
{
    g_autofree char *versions = NULL;

    if (program->form == CLR_FORM_BUILT_IN)
        return check_built_in(device, program, err);
    if (program->form != CLR_FORM_SPIRV)
        return 0;
    versions = clr_device_text(device, CL_DEVICE_IL_VERSION);
    if (*versions)
        return 0;
    return clr_fail(err, CLR_CANNOT_RUN,
                    "program %zu needs SPIR-V (cl_khr_il_program), which this device lacks",
                    program->number);
}

/* The extension that a word of OpenCL C belongs to, or names. */
static const char *extension_of(const char *word)
{
    static const struct {
        const char *pattern, *extension;
    } words[] = {
        {"^double(2|3|4|8|16)?$", "cl_khr_fp64"},
        {"^half(2|3|4|8|16)?$", "cl_khr_fp16"},
        {"^intel_sub_group_", "cl_intel_subgroups"},
        {"^(get_(max_|num_)?)?sub_group", "cl_khr_subgroups"},
        {"^cl_(khr|ext|intel|amd|nv|arm)_", NULL},
    };

    for (size_t i = 0; i < CLR_COUNT(words); i++)
        if (g_regex_match_simple(words[i].pattern, word, 0, 0))
            return words[i].extension ? words[i].extension : word;
    return NULL;
}

/* A source may well test for an extension that it does not need, so only the log's words count. */
static char *lacking_extensions(const struct clr_device *device, const char *log)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    g_autofree char *start = g_strndup(log, 1 << 14);
    g_auto(GStrv) words = g_regex_split_simple("\\W+", start, G_REGEX_RAW, 0);

    for (char **word = words; *word; word++) {
        const char *name = extension_of(*word);

        if (name && !clr_device_has(device, name) &&
            !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (void *)name);
    }
    return g_strjoinv(", ", (char **)names->pdata);
}

char *clr_build_log(const struct clr_device *device, cl_program handle)
{
    size_t size = 0;
    char *log;

    if (handle)
        clGetProgramBuildInfo(handle, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    log = g_malloc0(size + 1);
    if (size)
        clGetProgramBuildInfo(handle, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return g_strstrip(log);
}

static char *log_with_original_lines(const struct clr_device *device,
                                     const struct clr_program *program, cl_program handle)
{
    g_autofree char *log = clr_build_log(device, handle);

    if (program->form != CLR_FORM_SOURCE)
        return g_steal_pointer(&log);
    return clr_log_with_source_lines(log, g_bytes_get_data(program->code, NULL));
}

bool clr_log_shows_too_many_constants(const char *log)
{
    return log && strstr(log, "too much global constant data");
}

char *clr_explain_build(const struct clr_device *device, const struct clr_program *program,
                        cl_program handle, cl_int status, struct clr_error *err)
{
    g_autofree char *log = log_with_original_lines(device, program, handle);
    g_autofree char *lacking = lacking_extensions(device, log);
    const char *guard = strstr(log, CLR_GUARD_PREFIX);

    if (program->form == CLR_FORM_BINARY)
        clr_error_set(err, CLR_CANNOT_RUN,
                      "program %zu was recorded as a binary, which this driver refuses with %s; "
                      "record again with --force-source",
                      program->number, clr_status_text(status));
    else if (guard && program->patches)
        clr_error_set(
            err, CLR_BAD_INPUT,
            "with %s, the type of argument %.*s has another size than the value in the trace; "
            "change the host's type too, and record again",
            program->patches, (int)(clr_word_length(guard) - strlen(CLR_GUARD_PREFIX)),
            guard + strlen(CLR_GUARD_PREFIX));
    else
        clr_error_set(err, program->patches ? CLR_BAD_INPUT : CLR_CANNOT_RUN,
                      "program %zu does not build %s%.1000s%s%s: %s\n%s", program->number,
                      program->patches ? "with " : "",
                      program->patches ? program->patches : "on this device",
                      !*lacking          ? ""
                      : program->patches ? " on this device, which lacks "
                                         : ", which lacks ",
                      lacking, clr_status_text(status), log);
    err->cause = CLR_CAUSE_BUILD_FAILED;
    return g_steal_pointer(&log);
}
