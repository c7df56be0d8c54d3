#include "tools/apply/changes.h"

#include "graph/source/source.h"
#include "patch/binding.h"
#include "patch/live.h"
#include "patch/patches.h"
#include "patch/target.h"
#include "tools/apply/binaries.h"
#include "tools/tuned/source_digest.h"
#include "trace/codec/live.h"

static int keep_launch(void *kept, const struct clr_op *op, struct clr_error *err)
{
    (void)err;
    if (op->kind == CLR_OP_LAUNCH)
        *(struct clr_op **)kept = clr_op_copy(op);
    return 0;
}

static void send_bindings(int socket, const struct clr_patch *patch,
                          const struct clr_kernel *kernel)
{
    const struct clr_kernel_bindings *bound = clr_find_bindings(patch, kernel);

    for (guint i = 0; bound && clr_targets_argument(patch->target.kind) && i < bound->bindings->len;
         i++)
        clr_live_reply(socket, CLR_LIVE_DEPENDS,
                       ((const struct clr_binding *)bound->bindings->pdata[i])->index, 0, NULL, 0);
}

/* These are the arguments that formulas read, and those of which a patch keeps a part. */
static void send_premises(int socket, const struct clr_patches *patches,
                          const struct clr_kernel *kernel)
{
    for (guint i = 0; i < patches->lookups->len; i++)
        send_bindings(socket, patches->lookups->pdata[i], kernel);
    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];

        if (*patch->target.path ||
            g_ptr_array_find_with_equal_func((GPtrArray *)clr_formula_inputs(patch->formula),
                                             "recorded", g_str_equal, NULL))
            send_bindings(socket, patch, kernel);
    }
}

/* The text has its included files, since the program may have released its headers. */
static int send_unit(int socket, const struct clr_program *unit, enum clr_live_kind step,
                     struct clr_error *err)
{
    g_autoptr(clr_outline) outline = clr_program_outline(unit);

    if (unit->form != CLR_FORM_SOURCE)
        return clr_fail(err, CLR_BAD_INPUT,
                        "only source can be built again, and this program, "
                        "or a part of it, is none");
    clr_live_reply_text(socket, CLR_LIVE_SOURCE, outline->text);
    clr_live_reply_text(socket, CLR_LIVE_OPTIONS, unit->options);
    clr_live_reply(socket, step, 0, 0, NULL, 0);
    return 0;
}

static int send_program(int socket, const char *device, struct clr_program *program,
                        struct clr_error *err)
{
    g_autoptr(GPtrArray) units = clr_program_and_inputs(program);
    g_autoptr(clr_outline) outline = clr_program_outline(program);

    if (clr_program_variables(program) != CLR_NO_VARIABLES)
        clr_live_reply(socket, CLR_LIVE_STATEFUL, 0, 0, NULL, 0);
    if (program->form == CLR_FORM_SOURCE)
        clr_offer_binary(socket, device, outline->text, program->options);
    if (program->form != CLR_FORM_LINKED)
        return send_unit(socket, program, CLR_LIVE_BUILD, err);
    for (guint i = 0; i < units->len; i++) {
        const struct clr_program *unit = units->pdata[i];

        if (unit->form != CLR_FORM_LINKED && send_unit(socket, unit, CLR_LIVE_COMPILE, err) < 0)
            return -1;
    }
    clr_live_reply_text(socket, CLR_LIVE_OPTIONS, program->options);
    clr_live_reply(socket, CLR_LIVE_LINK, 0, 0, NULL, 0);
    return 0;
}

static int send_launch(int socket, const char *device, const struct clr_launch *launch,
                       struct clr_error *err)
{
    struct clr_program *program = launch->kernel->program;

    clr_live_reply(socket, CLR_LIVE_RANGE, 0, 0, &launch->range, sizeof launch->range);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *value = &launch->args[i];

        if (value->patched && value->kind == CLR_VALUE_BYTES)
            clr_live_reply(socket, CLR_LIVE_BYTES, i, 0, clr_value_bytes(value), value->size);
        else if (value->patched && value->kind == CLR_VALUE_LOCAL)
            clr_live_reply(socket, CLR_LIVE_NO_POINTER, i, value->size, NULL, 0);
        else if (value->patched)
            return clr_fail(err, CLR_BAD_INPUT, "a winner cannot replace the buffer %s",
                            clr_argument_name(launch->kernel, i));
    }
    return program->patches ? send_program(socket, device, program, err) : 0;
}

/* The sweep has given the warnings about these patches. */
static void ignore_note(const char *text)
{
    (void)text;
}

int clr_send_changes(int socket, const struct clr_winner *winner, bool is_alone,
                     const struct clr_op *launch, struct clr_error *err)
{
    struct clr_probe_cache *probes = clr_probe_cache_new(clr_live_prober(&socket));
    struct clr_patches *patches =
        clr_patches_new((struct clr_patch_tools){.probes = probes, .note = ignore_note});
    struct clr_op *patched = NULL;
    int status = -1;

    if (clr_patches_set(patches, clr_texts_of(winner->set), err) == 0 &&
        clr_patches_ready(patches, err) == 0) {
        struct clr_filter filter = clr_patches_start(patches);

        status = filter.pass(filter.context, launch, (struct clr_sink){keep_launch, &patched}, err);
    }
    if (status == 0 && is_alone)
        status = clr_patches_check_matched(patches, err);
    if (status == 0) {
        send_premises(socket, patches, patched->launch.kernel);
        status = send_launch(socket, winner->device, &patched->launch, err);
    }
    clr_op_free(patched);
    clr_patches_free(patches);
    clr_probe_cache_free(probes);
    return status;
}
