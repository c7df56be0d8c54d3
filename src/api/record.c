#include "tools/record/record.h"

#include "api/call.h"
#include "api/objects.h"
#include "api/option_files.h"
#include "tools/record/block.h"

static int check_files(const struct clr_arguments *view, const char *log, struct clr_error *err)
{
    struct clr_file_uses *others = clr_file_uses_new();

    if (log)
        clr_uses_write(others, "`log`", log, CLR_FILE_LOG);
    return clr_check_option_files_with(view, others, err);
}

struct clr_record_result *clr_record(const struct clr_record_options *options,
                                     struct clr_error *err)
{
    struct clr_record_options own = {0};
    struct clr_replay_options shared = {0};
    struct clr_arguments view = clr_options_view("record", &shared, &own);
    struct clr_record_result *result = NULL;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return NULL;
    if (!own.output || !own.program || !*own.program) {
        clr_error_set(err, CLR_BAD_INPUT, "a recording needs a `program` and an `output`");
        return NULL;
    }
    shared.patches = own.patches;
    view.program = own.program;
    clr_begin_call();
    if (check_files(&view, own.log, err) == 0)
        result = clr_record_program(&own, err);
    clr_end_call();
    return result;
}

struct clr_record_result *clr_recover(const struct clr_recover_options *options,
                                      struct clr_error *err)
{
    struct clr_recover_options own = {0};
    struct clr_arguments view = clr_options_view("recover", NULL, &own);
    struct clr_record_result *result = NULL;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return NULL;
    clr_begin_call();
    if (clr_check_option_files(&view, err) == 0)
        result = clr_recover_spools(&own, err);
    clr_end_call();
    return result;
}

int clr_record_prepare(struct clr_error *err)
{
    int status;

    clr_begin_call();
    status = clr_prepare_for_blocks(err);
    clr_end_call();
    return status;
}

struct clr_block *clr_record_begin(const struct clr_block_options *options, struct clr_error *err)
{
    struct clr_block_options own = {0};
    struct clr_file_uses *uses;
    struct clr_block *block = NULL;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return NULL;
    if (!own.output) {
        clr_error_set(err, CLR_BAD_INPUT, "a block needs an `output`");
        return NULL;
    }
    clr_begin_call();
    uses = clr_file_uses_new();
    clr_uses_write(uses, "the trace", own.output, CLR_FILE_TRACE);
    if (clr_file_uses_check(uses, err) == 0)
        block = clr_block_begin(&own, err);
    clr_file_uses_free(uses);
    clr_end_call();
    return block;
}

struct clr_record_result *clr_record_end(struct clr_block *block, struct clr_error *err)
{
    struct clr_record_result *result;

    clr_begin_call();
    result = clr_block_end(block, err);
    clr_end_call();
    return result;
}
