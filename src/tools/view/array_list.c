#include "tools/view/array_list.h"

#include "graph/source/padding.h"
#include "graph/source/source.h"

/* This is for the uploads, and again for the outputs. */
enum { LISTED_AT_EACH_END = 1000 };

static void clear_payload(void *payload)
{
    clr_payload_assign(payload, &(struct clr_payload){0});
}

static void free_array(void *pointer)
{
    struct clr_page_array *array = pointer;

    clear_payload(&array->data);
    clr_unref(array->origin.program);
    g_free(array->name);
    g_free(array);
}

struct clr_array_list *clr_array_list_new(struct clr_texts chosen)
{
    struct clr_array_list list = {
        .chosen = chosen,
        .inputs = clr_input_list_new(),
        .results =
            clr_object_table_new(CLR_OBJECT_OUTPUT, sizeof(struct clr_payload), clear_payload),
        .pitches = g_hash_table_new(NULL, NULL),
    };

    for (enum clr_array_role role = 0; role < CLR_ARRAY_ROLES; role++)
        list.of[role] = g_ptr_array_new_with_free_func(free_array);
    return g_memdup2(&list, sizeof list);
}

void clr_array_list_free(struct clr_array_list *list)
{
    for (enum clr_array_role role = 0; role < CLR_ARRAY_ROLES; role++) {
        g_ptr_array_unref(list->of[role]);
        g_queue_clear_full(&list->last[role], free_array);
    }
    clr_input_list_free(list->inputs);
    clr_object_table_free(list->results);
    g_hash_table_unref(list->pitches);
    g_free(list);
}

void clr_array_list_follow(struct clr_array_list *list, const struct clr_op *op)
{
    clr_input_list_follow(list->inputs, op);
    for (size_t i = 0; i < clr_op_argument_count(op); i++) {
        const struct clr_memory *memory =
            op->launch.args[i].kind == CLR_VALUE_MEMORY ? op->launch.args[i].memory : NULL;
        size_t pitch = memory ? clr_guess_pitch(&op->launch, i) : 0;

        if (pitch)
            g_hash_table_insert(list->pitches, GSIZE_TO_POINTER(memory->object.id),
                                GSIZE_TO_POINTER(pitch));
    }
}

static size_t latest_pitch(const struct clr_array_list *list, uint64_t memory)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(list->pitches, GSIZE_TO_POINTER(memory)));
}

/* Takes the model's name, and copies its data and its origin. */
static void add_array(struct clr_array_list *list, struct clr_page_array model)
{
    struct clr_page_array *array = g_memdup2(&model, sizeof model);
    GQueue *last = &list->last[model.role];

    array->data = (struct clr_payload){0};
    clr_payload_assign(&array->data, &model.data);
    clr_ref(array->origin.program);
    for (size_t i = 0; i < list->chosen.count; i++)
        array->is_chosen |= strcmp(list->chosen.items[i], array->name) == 0;
    if (array->is_chosen || list->of[model.role]->len < LISTED_AT_EACH_END) {
        g_ptr_array_add(list->of[model.role], array);
        return;
    }
    g_queue_push_tail(last, array);
    if (last->length > LISTED_AT_EACH_END) {
        free_array(g_queue_pop_head(last));
        list->unlisted++;
    }
}

static void add_upload(struct clr_array_list *list, const struct clr_transfer *upload)
{
    const struct clr_payload *data =
        upload->output ? clr_find_entry(list->results, upload->output) : &upload->data;
    struct clr_page_array array = {.role = CLR_ARRAY_UPLOAD,
                                   .name = g_strdup_printf("write%u", upload->input),
                                   .number = upload->input,
                                   .size = clr_transfer_size(upload),
                                   .memory = upload->to.memory->object.id,
                                   .grid = clr_grid_of_upload(upload),
                                   .offset = upload->output ? upload->output_offset : 0};

    if (data && array.offset <= data->size && array.size <= data->size - array.offset)
        array.data = *data;
    add_array(list, array);
}

static void add_output(struct clr_array_list *list, const struct clr_transfer *result)
{
    const struct clr_output *output = result->output;
    struct clr_page_array array = {.role = CLR_ARRAY_OUTPUT,
                                   .name = g_strdup_printf("read%zu", output->number),
                                   .number = output->number,
                                   .size = output->size,
                                   .memory = output->place.memory,
                                   .grid = clr_grid_of_output(output),
                                   .pitch = latest_pitch(list, output->place.memory),
                                   .origin = output->origin};

    if (!result->is_digest && result->data.size == output->size)
        array.data = result->data;
    clr_payload_assign(clr_entry_of(list->results, output), &array.data);
    add_array(list, array);
}

void clr_array_list_take(struct clr_array_list *list, const struct clr_op *op)
{
    if (op->kind == CLR_OP_WRITE && op->transfer.way)
        add_upload(list, &op->transfer);
    else if (clr_result_of(op))
        add_output(list, &op->transfer);
}

void clr_array_list_expect(struct clr_array_list *list, const struct clr_launch *launch)
{
    const struct clr_kernel *kernel = launch->kernel;

    for (size_t i = 0; i < kernel->count; i++) {
        struct clr_memory *memory = launch->args[i].memory;
        struct clr_transfer whole;

        if (launch->args[i].kind != CLR_VALUE_MEMORY || memory->pipe.id)
            continue;
        whole = clr_whole_upload(memory, NULL);
        add_array(
            list,
            (struct clr_page_array){
                .role = CLR_ARRAY_SNAPSHOT,
                .name = g_strdup_printf("@%zu.%s", launch->number, clr_argument_name(kernel, i)),
                .number = launch->number,
                .is_chosen = true,
                .size = clr_whole_size(memory),
                .argument = i,
                .pitch = clr_guess_pitch(launch, i),
                .memory = memory->object.id,
                .grid = clr_grid_of_upload(&whole),
                .origin = {.kernel = kernel->name,
                           .argument = clr_argument_name(kernel, i),
                           .program = kernel->program,
                           .type = memory->image.type ? memory->channel_type
                                                      : clr_declared_param(kernel, i).type}});
    }
}

static int by_number(const void *one, const void *other)
{
    uint64_t first = (*(const struct clr_page_array *const *)one)->number;
    uint64_t second = (*(const struct clr_page_array *const *)other)->number;

    return (first > second) - (first < second);
}

void clr_array_list_end(struct clr_array_list *list)
{
    for (enum clr_array_role role = CLR_ARRAY_UPLOAD; role <= CLR_ARRAY_OUTPUT; role++) {
        while (list->last[role].length)
            g_ptr_array_add(list->of[role], g_queue_pop_head(&list->last[role]));
        g_ptr_array_sort(list->of[role], by_number);
    }
}

struct clr_page_array *clr_array_list_find(const struct clr_array_list *list, const char *name)
{
    const GPtrArray *outputs = list->of[CLR_ARRAY_OUTPUT];

    if (strcmp(name, "last") == 0)
        return outputs->len ? outputs->pdata[outputs->len - 1] : NULL;
    for (enum clr_array_role role = CLR_ARRAY_UPLOAD; role <= CLR_ARRAY_OUTPUT; role++)
        for (guint i = 0; i < list->of[role]->len; i++)
            if (strcmp(((struct clr_page_array *)list->of[role]->pdata[i])->name, name) == 0)
                return list->of[role]->pdata[i];
    return NULL;
}

static struct clr_origin origin_of(const struct clr_array_list *list,
                                   const struct clr_page_array *array)
{
    const struct clr_input_entry *entry;

    if (array->role != CLR_ARRAY_UPLOAD || array->number >= clr_input_list_count(list->inputs))
        return array->origin;
    entry = clr_input_list_at(list->inputs, array->number);
    if (!entry->kernel)
        return (struct clr_origin){.type = entry->type};
    return (struct clr_origin){.kernel = entry->kernel->name,
                               .argument = clr_argument_name(entry->kernel, entry->argument),
                               .program = entry->kernel->program,
                               .type = entry->type};
}

static size_t pitch_of(const struct clr_array_list *list, const struct clr_page_array *array)
{
    if (array->grid.rows > 1)
        return array->size / array->grid.rows / MAX(array->grid.slices, 1);
    return array->pitch ? array->pitch : latest_pitch(list, array->memory);
}

static json_t *describe(const struct clr_array_list *list, const struct clr_page_array *array)
{
    static const char *const roles[] = {"write", "read", "launch"};
    struct clr_origin origin = origin_of(list, array);
    struct clr_type type = clr_guess_type(origin.program, origin.type, 0);
    size_t item = array->grid.pixel_size ? array->grid.pixel_size : clr_type_size(type);

    return json_pack("{so ss sI sI sI sI so so ss? sI sI ss? sb sI sI}", "name",
                     json_text(array->name), "kind", roles[array->role], "number",
                     (json_int_t)array->number, "field", (json_int_t)array->argument, "memory",
                     (json_int_t)array->memory, "size", (json_int_t)array->size, "kernel",
                     json_text(origin.kernel), "argument", json_text(origin.argument), "type",
                     type.scalar ? type.scalar->name : NULL, "lanes",
                     (json_int_t)(type.scalar ? MAX(item / type.scalar->size, 1) : 1), "pitch",
                     (json_int_t)pitch_of(list, array), "channels", clr_grid_channels(&array->grid),
                     "isRecorded", array->data.size > 0, "block", (json_int_t)array->block, "held",
                     (json_int_t)array->held);
}

json_t *clr_array_list_describe(const struct clr_array_list *list)
{
    json_t *described = json_array();

    for (enum clr_array_role role = 0; role < CLR_ARRAY_ROLES; role++)
        for (guint i = 0; i < list->of[role]->len; i++)
            json_array_append_new(described, describe(list, list->of[role]->pdata[i]));
    return described;
}
