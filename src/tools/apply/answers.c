#include "tools/apply/answers.h"

#include "graph/resolve/resolver.h"
#include "graph/source/source.h"
#include "patch/literal.h"
#include "patch/live.h"
#include "tools/apply/binaries.h"
#include "tools/apply/changes.h"
#include "tools/tuned/source_digest.h"
#include "trace/codec/live.h"
#include "trace/unpack.h"

/* A tuned launch that the question's kernel may get. */
struct size {
    const struct clr_winner *winner;
    const struct clr_tuned_launch *launch;
    enum clr_live_part part;
};

struct question {
    struct clr_answers *answers;
    int socket;
    struct clr_live_head head;
    char *device;
    struct clr_op *op; /* It is NULL unless the records have given a launch. */
    char *failure;     /* This is what the layer has said of a failure. */
    GArray *sizes;
    const struct clr_tuned_launch *of_name; /* Some winner has this launch of such a kernel. */
    bool has_device;                        /* Some winner of such a kernel is for this device. */
};

static enum clr_live_part part_of(const struct clr_winner *winner,
                                  const struct clr_tuned_launch *launch)
{
    if (!clr_have_same_kernel(winner->launches, launch))
        return CLR_PART_FOLLOWS;
    for (size_t i = 0; i < winner->count; i++)
        if (!clr_have_same_kernel(&winner->launches[i], launch))
            return CLR_PART_LEADS;
    return CLR_PART_ALONE;
}

/* The later winners come first. */
static void find_sizes(struct question *question)
{
    const struct clr_winners *winners = &question->answers->winners;
    const struct clr_kernel *kernel = question->op->launch.kernel;
    g_autofree char *source = clr_source_digest(kernel->program);

    for (size_t i = winners->count; i > 0; i--) {
        const struct clr_winner *winner = &winners->items[i - 1];
        bool is_for_device = strcmp(winner->device, question->device) == 0;

        for (size_t j = 0; j < winner->count; j++) {
            struct size size = {.winner = winner, .launch = &winner->launches[j]};

            if (strcmp(size.launch->kernel, kernel->name) != 0)
                continue;
            question->of_name = size.launch;
            question->has_device |= is_for_device;
            if (!is_for_device || !kernel->program || strcmp(size.launch->source, source) != 0)
                continue;
            size.part = part_of(winner, size.launch);
            g_array_append_val(question->sizes, size);
        }
    }
}

static void append_sizes(GString *text, const char *label, const size_t *sizes, size_t dimensions)
{
    for (size_t i = 0; (sizes[0] || sizes[1] || sizes[2]) && i < dimensions; i++)
        g_string_append_printf(text, "%s%zu", i ? "x" : label, sizes[i]);
}

/* It shows the arguments that are sizes in `model`. */
static char *size_text(const struct clr_launch *launch, const struct clr_tuned_launch *model)
{
    const struct clr_kernel *kernel = launch->kernel;
    const struct clr_range *range = &launch->range;
    GString *text = g_string_new(NULL);

    append_sizes(text, "global ", range->global, range->dimensions);
    append_sizes(text, ", local ", range->local, range->dimensions);
    append_sizes(text, ", offset ", range->offset, range->dimensions);
    for (size_t i = 0; i < kernel->count; i++) {
        const char *name = clr_argument_name(kernel, i);
        const struct clr_value *value = &launch->args[i];

        if (value->kind == CLR_VALUE_MEMORY && json_object_get(model->buffers, name))
            g_string_append_printf(text, ", %s of %zu bytes", name, clr_whole_size(value->memory));
        if (value->kind == CLR_VALUE_LOCAL && json_object_get(model->arguments, name))
            g_string_append_printf(text, ", %s=local:%zu", name, value->size);
        if (value->kind == CLR_VALUE_BYTES && json_object_get(model->arguments, name)) {
            g_string_append_printf(text, ", %s=", name);
            clr_append_literal(text,
                               clr_guess_type(kernel->program, kernel->params[i].type, value->size),
                               clr_value_bytes(value), value->size);
        }
    }
    return g_string_free(text, false);
}

static struct clr_finding finding_of(const struct question *question, const char *size)
{
    return (struct clr_finding){
        .kernel = question->op->launch.kernel->name, .device = question->device, .size = size};
}

static void leave_alone(const struct question *question, const char *cause, const char *reason)
{
    const struct clr_tuned_launch *model =
        question->sizes->len ? g_array_index(question->sizes, struct size, 0).launch
                             : question->of_name;
    g_autofree char *size = size_text(&question->op->launch, model);

    clr_found_alone(&question->answers->findings, finding_of(question, size), cause, reason);
}

static void name_why_no_size(const struct question *question)
{
    const struct clr_program *program = question->op->launch.kernel->program;
    g_autofree char *other_device = g_strdup_printf("it was not tuned on %s", question->device);

    if (!question->has_device)
        leave_alone(question, "device", other_device);
    else if (program && program->form == CLR_FORM_BINARY)
        leave_alone(question, "binary",
                    "it comes as a binary that was not tuned; --force-source makes a program "
                    "with its own cache fall back to source");
    else
        leave_alone(question, "source",
                    "its source or its build options are not those that were tuned");
}

/* A condition that the argument's size rules out is sent with a size that never fits. */
static void send_condition(int socket, size_t index, const struct clr_value *given,
                           const json_t *condition)
{
    const char *text = json_string_value(condition);
    const char *digits = text ? clr_after_prefix(text, "hex:") : NULL;
    g_autoptr(GByteArray) bytes = digits ? clr_masked_bytes(digits) : NULL;
    json_int_t number = json_integer_value(condition);
    size_t size = given->kind == CLR_VALUE_BYTES ? MIN(given->size, sizeof number) : sizeof number;
    json_int_t excess = size && size < sizeof number ? number >> (CHAR_BIT * size) : 0;

    if (bytes)
        clr_live_reply(socket, CLR_LIVE_MASKED, index, 0, bytes->data, bytes->len);
    else if (text)
        clr_live_reply(socket, CLR_LIVE_NO_POINTER, index,
                       g_ascii_strtoull(clr_after_prefix(text, "local:"), NULL, 10), NULL, 0);
    else
        clr_live_reply(socket, CLR_LIVE_BYTES, index, 0, &number,
                       excess == 0 || excess == -1 ? size : sizeof number);
}

static void send_size(const struct question *question, const struct size *size)
{
    const struct clr_launch *launch = &question->op->launch;
    const struct clr_tuned_launch *tuned = size->launch;
    struct clr_range range = tuned->range;
    size_t named = 0;

    for (size_t i = 0; i < launch->kernel->count; i++) {
        named += json_object_get(tuned->arguments, clr_argument_name(launch->kernel, i)) != NULL;
        named += json_object_get(tuned->buffers, clr_argument_name(launch->kernel, i)) != NULL;
    }
    if (named < json_object_size(tuned->arguments) + json_object_size(tuned->buffers)) {
        leave_alone(question, "failed", "a winner names an argument that the kernel does not have");
        range.dimensions = 0;
    }
    clr_live_reply(question->socket, CLR_LIVE_SIZE,
                   (size_t)(size->winner - question->answers->winners.items), size->part, &range,
                   sizeof range);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const char *name = clr_argument_name(launch->kernel, i);
        const json_t *bytes = json_object_get(tuned->buffers, name);

        if (json_object_get(tuned->arguments, name))
            send_condition(question->socket, i, &launch->args[i],
                           json_object_get(tuned->arguments, name));
        if (bytes)
            clr_live_reply(question->socket, CLR_LIVE_BUFFER_SIZE, i,
                           (uint64_t)json_integer_value(bytes), NULL, 0);
    }
}

/* A target such as 2/blur.radius has the program's number in the trace that was tuned. */
static void renumber_programs(struct clr_program *program, const json_t *numbers)
{
    g_autoptr(GPtrArray) programs = clr_program_and_inputs(program);

    for (guint i = 0; i < MIN(programs->len, json_array_size(numbers)); i++)
        ((struct clr_program *)programs->pdata[i])->number =
            (size_t)json_integer_value(json_array_get(numbers, i));
}

/* Returns whether the changes hold. */
static bool answer_about_size(const struct question *question, const struct size *size)
{
    struct clr_findings *findings = &question->answers->findings;
    g_autofree char *text = size_text(&question->op->launch, size->launch);
    struct clr_error err;

    renumber_programs(question->op->launch.kernel->program, size->launch->programs);
    if (question->head.index == CLR_TELL_FAILED) {
        clr_found_failed(findings, finding_of(question, text), question->failure);
    } else if (clr_send_changes(question->socket, size->winner, size->part == CLR_PART_ALONE,
                                question->op, &err) < 0) {
        clr_found_failed(findings, finding_of(question, text), err.message);
    } else {
        clr_found_tuned(findings, finding_of(question, text), size->winner->set);
        return true;
    }
    return false;
}

/* Returns false if the launch is to be left alone. */
static bool answer(struct question *question)
{
    GArray *sizes = question->sizes;

    find_sizes(question);
    if (!question->of_name)
        return true;
    switch (question->head.index) {
    case CLR_ASK_SIZES:
        if (!sizes->len)
            name_why_no_size(question);
        for (guint i = 0; i < sizes->len; i++)
            send_size(question, &g_array_index(sizes, struct size, i));
        return true;
    case CLR_TELL_UNTUNED:
        leave_alone(question, "size", "this size was not tuned");
        return true;
    case CLR_TELL_TORN:
        leave_alone(question, "torn",
                    "it takes memory from a tuned launch of another kernel of its winner; if the "
                    "two must agree, the results are wrong, so tune this problem too");
        return true;
    default:
        return question->head.number < sizes->len &&
               answer_about_size(question,
                                 &g_array_index(sizes, struct size, question->head.number));
    }
}

static int keep_launch(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct question *question = context;

    (void)err;
    if (op->kind == CLR_OP_LAUNCH && !question->op)
        question->op = clr_op_copy(op);
    return 0;
}

static void take_message(struct question *question, struct clr_resolver *resolver,
                         const char *bytes)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct clr_record record;
    struct clr_error ignored;
    msgpack_object value;

    if (question->head.kind == CLR_LIVE_BINARY) {
        clr_keep_binary(question->head.number, bytes, question->head.size);
    } else if (question->head.kind == CLR_LIVE_ANSWER) {
        g_free(question->failure);
        question->failure =
            g_strchomp(g_strdup_printf("the winner fails, with status %d%s%.2000s",
                                       question->head.index, *bytes ? ": " : "", bytes));
    } else if (clr_unpack_value(bytes, question->head.size, &(size_t){0}, zone, &value) &&
               clr_unpack_record(&value, &record, zone)) {
        if (record.kind == CLR_CONTEXT && !record.context.id && !question->device)
            question->device = clr_device_title(record.context.device, record.context.platform,
                                                record.context.driver);
        else
            clr_resolver_take(resolver, &record, &ignored);
    }
    msgpack_zone_free(zone);
}

/* Returns false once the socket has closed. */
static bool serve_question(struct clr_answers *answers, int socket)
{
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(struct size));
    struct question question = {.answers = answers, .socket = socket, .sizes = sizes};
    struct clr_summary summary = {0};
    struct clr_resolver *resolver =
        clr_resolver_new(NULL, (struct clr_route){.sink = {keep_launch, &question}}, &summary);
    bool is_open = true;
    bool holds;

    while (is_open && question.head.kind != CLR_LIVE_QUESTION &&
           question.head.kind != CLR_LIVE_BINARY) {
        g_autofree char *bytes = clr_live_receive(socket, &question.head);

        is_open = bytes;
        if (bytes)
            take_message(&question, resolver, bytes);
    }
    holds = is_open && question.op && question.device && answer(&question);
    clr_live_reply(socket, holds ? CLR_LIVE_DONE : CLR_LIVE_FAILED, 0, !question.of_name, NULL, 0);
    clr_op_free(question.op);
    clr_resolver_free(resolver);
    clr_summary_clear(&summary);
    g_free(question.device);
    g_free(question.failure);
    return is_open;
}

void clr_answer_process(void *answers, int socket)
{
    while (serve_question(answers, socket))
        continue;
}
