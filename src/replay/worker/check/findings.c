#include "replay/worker/check/findings.h"

#include "replay/worker/channel.h"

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
                          g_strdup_printf("%s %zd %s %s %zu %s", site.rule, program,
                                          site.kernel ? site.kernel : "",
                                          site.argument ? site.argument : "", site.line, fix)))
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
