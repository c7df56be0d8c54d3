#include "replay/worker/check/findings.h"

#include "clc/text/includes.h"
#include "replay/worker/channel.h"

enum { MAX_QUOTE = 200 };

struct clr_site clr_kernel_site(const char *rule, const struct clr_kernel *kernel)
{
    return (struct clr_site){.rule = rule, .program = kernel->program, .kernel = kernel->name};
}

struct clr_site clr_argument_site(const char *rule, const struct clr_kernel *kernel, size_t index)
{
    return (struct clr_site){.rule = rule,
                             .program = kernel->program,
                             .kernel = kernel->name,
                             .argument = clr_argument_name(kernel, index)};
}

void clr_report_finding(struct clr_inspection *inspection, struct clr_site site, const char *fix,
                        const char *format, ...)
{
    int64_t program = site.program ? (int64_t)site.program->number : -1;
    g_autofree char *message = NULL;
    va_list arguments;

    /* Faults at one site differ in their fixes. */
    if (!site.provisional &&
        !g_hash_table_add(inspection->reported,
                          g_strdup_printf("%s %zd %s %s %s %zu %s", site.rule, program,
                                          site.kernel ? site.kernel : "",
                                          site.argument ? site.argument : "",
                                          site.file ? site.file : "", site.line, fix)))
        return;
    va_start(arguments, format);
    message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    clr_channel_send(&(struct clr_message){
        .kind = CLR_MESSAGE_FINDING,
        .finding = {.rule = site.rule,
                    .program = program,
                    .kernel = site.kernel,
                    .argument = site.argument,
                    .has_launch = site.launch != NULL,
                    .launch = site.launch ? site.launch->number : 0,
                    .file = site.file,
                    .line = site.line,
                    .message = message,
                    .fix = fix,
                    .detail = site.detail,
                    .provisional = site.provisional},
    });
}

void clr_withdraw_finding(void)
{
    clr_channel_send(
        &(struct clr_message){.kind = CLR_MESSAGE_FINDING, .finding.provisional = true});
}

const char *clr_included_file(const struct clr_inspection *inspection, const char *file)
{
    const GPtrArray *includes = inspection->summary->includes;

    for (guint i = 0; i < includes->len; i++)
        if (g_str_has_suffix(file, includes->pdata[i]))
            return includes->pdata[i];
    return NULL;
}

static const char *line_of(const char *text, size_t line)
{
    if (!line)
        return NULL;
    for (; text && line > 1; line--)
        text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
    return text;
}

const char *clr_find_line(const struct clr_program *program, size_t line)
{
    return program && program->form == CLR_FORM_SOURCE
               ? line_of(g_bytes_get_data(program->given, NULL), line)
               : NULL;
}

static gboolean has_path(void *key, void *included, void *path)
{
    (void)key;
    return included && strcmp(((const struct clr_included *)included)->path, path) == 0;
}

char *clr_quote_line(const struct clr_program *program, const char *file, size_t line)
{
    const struct clr_included *included =
        file && program && program->files
            ? g_hash_table_find(program->files, has_path, (void *)file)
            : NULL;
    const char *start =
        file ? line_of(included ? included->text : NULL, line) : clr_find_line(program, line);

    return start ? g_strstrip(g_strndup(start, MIN(strcspn(start, "\r\n"), MAX_QUOTE))) : NULL;
}

struct clr_layout clr_inspect_type(struct clr_inspection *inspection,
                                   const struct clr_program *program, const char *type)
{
    struct clr_layout layout;
    struct clr_error err;

    if (clr_probe_layout(inspection->probes, program, type, &layout, &err) < 0)
        clr_channel_note("the layout of %s is not checked: program %zu does not run on this device",
                         type, program->number);
    return layout;
}
