/* The lexer, and all that reads or rewrites kernel source. The first line is the build options. */
#include "graph/source/source.h"
#include "clc/appends.h"
#include "clc/arithmetic.h"
#include "clc/batch_source.h"
#include "clc/build_log.h"
#include "clc/declared.h"
#include "clc/experiments.h"
#include "clc/inlined_files.h"
#include "clc/parameter_use.h"
#include "clc/probe.h"
#include "clc/reach.h"
#include "clc/rewrite.h"
#include "clc/shrink/cuts.h"
#include "clc/shrink/dead_code.h"
#include "clc/text/includes.h"
#include "fuzz.h"
#include "infer/program_digest.h"
#include "patch/addressing.h"
#include "report/host_paths.h"

#include <CL/cl.h>

static const struct clr_included *find_header(void *context, const char *includer,
                                              const char *spelling)
{
    static const struct clr_included header = {"a.h", "#pragma once\n#include B\n#define N 4"};

    (void)context;
    (void)includer;
    return strstr(spelling, "a.h") ? &header : NULL;
}

static void rewrite(const char *source, const char *options)
{
    static const struct clr_question questions[] = {
        {CLR_PROBE_NOTHING, .name = "", .path = ""},
        {CLR_PROBE_TYPE, .name = "T", .path = ""},
        {CLR_PROBE_TYPE, .name = "T", .path = ".a"},
        {CLR_PROBE_VARIABLE, .name = "v", .path = ""},
        {CLR_PROBE_SIZES, .name = "", .path = "", .skip_code = true},
    };
    g_autoptr(clr_outline) outline = clr_outline_of(source, options);

    for (size_t i = 0; i < CLR_COUNT(questions); i++)
        g_free(clr_probe_source(outline, &questions[i]));
    g_free(clr_macro_text(outline, "N"));
    clr_param_in_head(outline, "k", 1, 2);
    g_free(clr_kernel_in_line(outline, strlen(source) / 2));
    g_free(clr_definitions_text(outline, "k"));
    g_ptr_array_unref(clr_unused_functions(outline, (const char *[]){"k", NULL}));
    clr_function_calls_atomics(outline, "k");
    clr_pointer_may_be_cast(outline, "k", "x");
    clr_padding_use_of(outline, "k", &(struct clr_param){.name = "n", .type = "T"});
    g_free(clr_without_comments(source));
    g_free(clr_log_with_source_lines("<kernel>:3:1: error", source));
    g_free(clr_redefine(source, "N", " 8"));
    g_free(clr_replace_text(source, "x\n", "y"));
    g_free(clr_options_without_define(options, "N"));
    free(clr_expand_includes(source, options, (struct clr_includer){find_header}));
}

static void experiment(const char *source, const char *options)
{
    g_autoptr(clr_outline) outline = clr_outline_of(source, options);
    g_autoptr(GArray) locals = g_array_new(false, false, sizeof(struct clr_local_argument));

    g_array_append_vals(locals, &(struct clr_local_argument){"x", 4}, 1);
    clr_arithmetic_of(outline, "k");
    g_free(clr_imprecise_source(outline, true));
    g_free(clr_inexact_source(outline, "k", 1));
    clr_kernel_appends_to(outline, "k", "x");
    g_free(clr_reversed_source(outline));
    g_free(clr_filled_source(outline, "k", locals, 0));
}

static void scrub(const char *source, const char *options)
{
    g_autoptr(GPtrArray) files = clr_inlined_files(source);
    bool may_matter = false;

    g_free(clr_source_without_files(source, files, ""));
    g_free(clr_source_without_skipped_files(source));
    g_free(clr_source_without_paths(source, &may_matter));
    g_free(clr_options_without_paths(options, &may_matter));
    g_free(clr_text_without_paths(source));
}

static void follow_patch(struct clr_kernel *kernel)
{
    g_autofree struct clr_value *args = g_new0(struct clr_value, kernel->count);
    struct clr_op launch = {.kind = CLR_OP_LAUNCH, .launch = {kernel, args}};
    g_autoptr(GPtrArray) body = g_ptr_array_new();

    args[1].patched = true;
    g_ptr_array_add(body, &launch);
    clr_patches_may_change_addresses(&(struct clr_plan){.body = body}, false);
    clr_patches_may_change_addresses(&(struct clr_plan){.body = body}, true);
    clr_kernel_may_use(kernel, "group");
}

static void analyse(const char *source, const char *options)
{
    static const struct clr_param params[] = {
        {"x", "int*", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_NONE,
         CL_KERNEL_ARG_TYPE_CONST},
        {"n", "T", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ACCESS_NONE},
    };
    struct clr_program *program = clr_object_new(CLR_OBJECT_PROGRAM, 0);
    g_autoptr(clr_outline) outline = clr_outline_of(source, options);
    g_autoptr(GArray) macros = g_array_new(false, false, sizeof(struct clr_numeric_macro));
    struct clr_kernel *kernel;

    program->code = g_bytes_new_static(source, strlen(source));
    program->options = g_strdup(options);
    kernel = clr_kernel_new(0, program, "k", (struct clr_params){CLR_COUNT(params), params});
    clr_source_annotate(&(struct clr_op){.kind = CLR_OP_BUILD, .program = program});
    clr_source_annotate(&(struct clr_op){.kind = CLR_OP_LAUNCH, .launch = {kernel}});
    follow_patch(kernel);
    clr_guess_type(program, "T", 0);
    clr_program_digest(program, macros);
    g_free(clr_batch_source(
        outline,
        &(struct clr_batch_head){"k", {CLR_COUNT(params), params}, (bool[]){false, true}, true}, 1,
        (struct clr_batch_shape){1, 1, 1, CLR_BATCH_FORBIDS_REVEALING}));
    clr_unref(kernel);
    clr_unref(program);
}

static void shrink(const char *source)
{
    g_autoptr(clr_syntax) syntax = clr_syntax_read(source);

    if (!syntax)
        return;
    g_free(clr_syntax_format(syntax));
    clr_syntax_free(clr_without_dead_code(syntax));
    clr_syntax_free(clr_without_parameter(syntax, "k", 1, 2));
    for (enum clr_cut_kind kind = 0; kind <= CLR_CUT_ANY_STATEMENTS; kind++) {
        g_autoptr(GArray) cuts = clr_list_cuts(syntax, kind);
        g_autofree bool *is_taken = g_new(bool, cuts->len);

        for (guint i = 0; i < cuts->len; i++)
            is_taken[i] = i % 3 != 1;
        clr_syntax_free(clr_apply_cuts(syntax, cuts, is_taken));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of(data, size);
    g_auto(GStrv) parts = g_strsplit(text, "\n", 2);

    if (parts[0] && parts[1]) {
        rewrite(parts[1], parts[0]);
        experiment(parts[1], parts[0]);
        scrub(parts[1], parts[0]);
        analyse(parts[1], parts[0]);
        shrink(parts[1]);
    }
    return 0;
}
