#include "tools/view/commands.h"

#include "graph/source/padding.h"
#include "graph/source/source.h"
#include "graph/value_text.h"
#include "report/viewer_page.h"
#include "tools/view/command_fields.h"
#include "tools/view/command_times.h"
#include "tools/view/compact_numbers.h"
#include "trace/callers.h"

#include <CL/cl.h>

struct field {
    uint32_t text;          /* This is 1 + the index of its latest text, or 0. */
    struct clr_value value; /* An argument has its latest value and that value's type. */
    struct clr_type type;
};

struct signature {
    size_t index, count;
    uint64_t number; /* This is that of its latest launch, input or output. */
    uint64_t site;
    struct clr_range range;
    struct field fields[];
};

struct clr_command_table {
    GHashTable *signatures; /* These are by a text that tells them apart. */
    struct clr_object_table *signature_of_kernel;
    json_t *described_signatures, *described_queues;
    GHashTable *queues; /* It has 1 + the index for each id. */

    GHashTable *text_numbers; /* It has 1 + the index for each text. */
    GStringChunk *keys;
    GString *texts; /* Each ends with a line feed. */

    GString *rows, *changes;
    size_t change_count;
    GArray *records, *device_times, *call_times; /* These are by row. */

    struct clr_callers callers;
    bool has_row_of_call; /* The last row is of the latest call. */
};

static void free_signature(void *pointer)
{
    struct signature *signature = pointer;

    for (size_t i = 0; i < signature->count; i++)
        clr_value_clear(&signature->fields[i].value);
    g_free(signature);
}

struct clr_command_table *clr_command_table_new(void)
{
    struct clr_command_table table = {
        .signatures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_signature),
        .signature_of_kernel = clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(void *), NULL),
        .described_signatures = json_array(),
        .described_queues = json_array(),
        .queues = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .text_numbers = g_hash_table_new(g_str_hash, g_str_equal),
        .keys = g_string_chunk_new(BUFSIZ),
        .texts = g_string_new(NULL),
        .rows = g_string_new(NULL),
        .changes = g_string_new(NULL),
        .records = g_array_new(false, false, sizeof(uint64_t)),
        .device_times = clr_command_times_new(),
        .call_times = clr_command_times_new(),
    };

    clr_callers_init(&table.callers);
    return g_memdup2(&table, sizeof table);
}

void clr_command_table_free(struct clr_command_table *table)
{
    g_hash_table_unref(table->signatures);
    clr_object_table_free(table->signature_of_kernel);
    json_decref(table->described_signatures);
    json_decref(table->described_queues);
    g_hash_table_unref(table->queues);
    g_hash_table_unref(table->text_numbers);
    g_string_chunk_free(table->keys);
    g_string_free(table->texts, true);
    g_string_free(table->rows, true);
    g_string_free(table->changes, true);
    g_array_unref(table->records);
    g_array_unref(table->device_times);
    g_array_unref(table->call_times);
    clr_callers_clear(&table->callers);
    g_free(table);
}

/* A new text is written as 0, so that the rows of a loop with a counter are all alike. */
static void put_change(struct clr_command_table *table, struct signature *signature, size_t field,
                       const char *text)
{
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(table->text_numbers, text));

    signature->fields[field].text = known ? known : g_hash_table_size(table->text_numbers) + 1;
    if (!known) {
        g_hash_table_insert(table->text_numbers, g_string_chunk_insert(table->keys, text),
                            GUINT_TO_POINTER(signature->fields[field].text));
        for (const char *at = text; *at; at++)
            g_string_append_c(table->texts, *at == '\n' ? ' ' : *at);
        g_string_append_c(table->texts, '\n');
    }
    clr_put_number(table->changes, field);
    clr_put_number(table->changes, known);
    table->change_count++;
}

/* Takes the text, for which NULL is the same as "". */
static void set_field(struct clr_command_table *table, struct signature *signature, size_t field,
                      char *text)
{
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(table->text_numbers, text ? text : ""));

    if (!known || known != signature->fields[field].text)
        put_change(table, signature, field, text ? text : "");
    g_free(text);
}

/* Takes the description, which has the fields before these. The call's site comes last. */
static struct signature *add_signature(struct clr_command_table *table, const char *key,
                                       json_t *description, struct clr_texts more_fields)
{
    json_t *fields = json_object_get(description, "fields");
    size_t count = json_array_size(fields) + more_fields.count + 1;
    struct signature *signature = g_malloc0(sizeof *signature + count * sizeof(struct field));

    for (size_t i = 0; i < more_fields.count; i++)
        json_array_append_new(fields, json_pack("{ss}", "name", more_fields.items[i]));
    json_array_append_new(fields, json_pack("{ss}", "name", "site"));
    signature->index = json_array_size(table->described_signatures);
    signature->count = count;
    json_array_append_new(table->described_signatures, description);
    g_hash_table_insert(table->signatures, g_strdup(key), signature);
    return signature;
}

static json_t *describe_kernel(const struct clr_kernel *kernel)
{
    const struct clr_program *unit = clr_source_unit_of_kernel(kernel->program, kernel->name);
    json_t *fields = json_array();

    for (size_t i = 0; i < kernel->count; i++) {
        struct clr_param param = clr_declared_param(kernel, i);
        g_autofree char *type = clr_param_type_text(&param);

        json_array_append_new(
            fields, json_pack("{so so}", "name",
                              json_text(*param.name ? param.name : clr_argument_name(kernel, i)),
                              "type", json_text(type)));
    }
    return json_pack("{ss so sI sI so}", "kind", "launch", "name", json_text(kernel->name),
                     "program", (json_int_t)kernel->program->number, "unit",
                     (json_int_t)(unit ? unit : kernel->program)->number, "fields", fields);
}

/* A program may make the same kernel anew for each launch. */
static struct signature *signature_of_kernel(struct clr_command_table *table,
                                             const struct clr_kernel *kernel)
{
    struct signature **entry = clr_entry_of(table->signature_of_kernel, kernel);
    g_autofree char *key = NULL;

    if (*entry)
        return *entry;
    key = g_strdup_printf("%zu %zu %s", kernel->program->number, kernel->count, kernel->name);
    *entry = g_hash_table_lookup(table->signatures, key);
    if (!*entry)
        *entry = add_signature(table, key, describe_kernel(kernel),
                               (struct clr_texts){CLR_RANGE_FIELDS, clr_range_fields});
    return *entry;
}

static struct signature *signature_of_transfer(struct clr_command_table *table, const char *kind)
{
    struct signature *signature = g_hash_table_lookup(table->signatures, kind);

    if (signature)
        return signature;
    return add_signature(table, kind,
                         json_pack("{ss ss s[]}", "kind", kind, "name", kind, "fields"),
                         (struct clr_texts){CLR_TRANSFER_FIELDS, clr_transfer_fields});
}

/* Large values have one text for any bytes, so the values themselves tell of a change. */
static void set_argument(struct clr_command_table *table, struct signature *signature,
                         const struct clr_launch *launch, size_t index)
{
    const struct clr_value *value = &launch->args[index];
    struct field *field = &signature->fields[index];
    g_autofree char *text = NULL;

    if (field->text && clr_value_equal(&field->value, value))
        return;
    if (value->kind == CLR_VALUE_BYTES &&
        (field->value.kind != CLR_VALUE_BYTES || field->value.size != value->size))
        field->type = clr_guess_type(launch->kernel->program,
                                     clr_declared_param(launch->kernel, index).type, value->size);
    text = clr_value_text(value, field->type);
    put_change(table, signature, index, text);
    clr_value_clear(&field->value);
    field->value = clr_value_copy(value);
}

static void set_launch(struct clr_command_table *table, struct signature *signature,
                       const struct clr_launch *launch)
{
    const struct clr_range *range = &launch->range;
    size_t count = launch->kernel->count;
    char *texts[CLR_RANGE_FIELDS];

    for (size_t i = 0; i < count; i++)
        set_argument(table, signature, launch, i);
    if (signature->fields[count].text && memcmp(&signature->range, range, sizeof *range) == 0)
        return;
    signature->range = *range;
    clr_range_texts(range, texts);
    for (size_t i = 0; i < CLR_RANGE_FIELDS; i++)
        set_field(table, signature, count + i, texts[i]);
}

/* What the host does without a queue has the id 0. */
static size_t index_of_queue(struct clr_command_table *table, const struct clr_queue *queue)
{
    uint64_t id = queue ? queue->object.id : 0;
    size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(table->queues, &id));

    if (known)
        return known - 1;
    json_array_append_new(
        table->described_queues,
        json_pack("{sI sb}", "id", (json_int_t)id, "isOutOfOrder",
                  queue && queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    known = json_array_size(table->described_queues);
    g_hash_table_insert(table->queues, g_memdup2(&id, sizeof id), GSIZE_TO_POINTER(known));
    return known - 1;
}

static void set_site(struct clr_command_table *table, struct signature *signature)
{
    size_t field = signature->count - 1;

    if (signature->fields[field].text && signature->site == table->callers.latest.site)
        return;
    signature->site = table->callers.latest.site;
    set_field(table, signature, field, clr_site_text(table->callers.sites, signature->site));
}

static void time_call(struct clr_command_table *table)
{
    const struct clr_caller *call = &table->callers.latest;

    if (table->has_row_of_call && call->time >= 0)
        clr_command_times_add(table->call_times, table->records->len - 1, (uint64_t)call->time,
                              (uint64_t)call->time + (uint64_t)MAX(call->duration, 0));
}

/* A call that blocks has its duration in a later record. */
void clr_command_table_observe(struct clr_command_table *table, const struct clr_record *record)
{
    clr_callers_take(&table->callers, record);
    if (record->kind == CLR_RETURNED)
        time_call(table);
    if (record->kind == CLR_CALL || record->kind == CLR_THREAD || record->kind == CLR_RETURNED)
        table->has_row_of_call = false;
}

static void add_row(struct clr_command_table *table, struct signature *signature,
                    const struct clr_op *op, uint64_t number)
{
    guint count = table->records->len;

    set_site(table, signature);
    clr_put_number(table->rows, signature->index);
    clr_put_number(table->rows, index_of_queue(table, op->queue));
    clr_put_step(table->rows, count ? g_array_index(table->records, uint64_t, count - 1) : 0,
                 op->record);
    clr_put_step(table->rows, signature->number, number);
    clr_put_number(table->rows, table->change_count);
    g_string_append_len(table->rows, table->changes->str, (gssize)table->changes->len);
    g_string_truncate(table->changes, 0);
    table->change_count = 0;
    signature->number = number;
    g_array_append_val(table->records, op->record);
    table->has_row_of_call = true;
    time_call(table);
}

static void add_transfer(struct clr_command_table *table, const struct clr_op *op, const char *kind,
                         uint64_t number)
{
    struct signature *signature = signature_of_transfer(table, kind);
    char *texts[CLR_TRANSFER_FIELDS];

    clr_transfer_texts(op, texts);
    for (size_t i = 0; i < CLR_TRANSFER_FIELDS; i++)
        set_field(table, signature, i, texts[i]);
    add_row(table, signature, op, number);
}

void clr_command_table_follow(struct clr_command_table *table, const struct clr_op *op)
{
    if (op->kind == CLR_OP_LAUNCH) {
        struct signature *signature = signature_of_kernel(table, op->launch.kernel);

        set_launch(table, signature, &op->launch);
        add_row(table, signature, op, op->launch.number);
    } else if (op->kind == CLR_OP_WRITE && op->transfer.way) {
        add_transfer(table, op, "write", op->transfer.input);
    } else if (clr_read_of(op)) {
        add_transfer(table, op, "read", op->transfer.output->number);
    } else if (op->kind == CLR_OP_COPY || op->kind == CLR_OP_FILL) {
        add_transfer(table, op, op->kind == CLR_OP_COPY ? "copy" : "fill", 0);
    }
}

static int compare_records(const void *one, const void *other)
{
    return (*(const uint64_t *)one > *(const uint64_t *)other) -
           (*(const uint64_t *)one < *(const uint64_t *)other);
}

void clr_command_table_time(struct clr_command_table *table, uint64_t record, uint64_t start,
                            uint64_t end)
{
    guint row;

    if (g_array_binary_search(table->records, &record, compare_records, &row))
        clr_command_times_add(table->device_times, row, start, end);
}

void clr_command_table_forget_times(struct clr_command_table *table)
{
    g_array_set_size(table->device_times, 0);
}

void clr_command_table_write(const struct clr_command_table *table, GString *page,
                             json_t *description)
{
    json_object_update_new(description,
                           json_pack("{sO sO sI}", "signatures", table->described_signatures,
                                     "queues", table->described_queues, "commands",
                                     (json_int_t)table->records->len));
    clr_add_block(page, "rows", table->rows->str, table->rows->len);
    clr_add_block(page, "texts", table->texts->str, table->texts->len);
    clr_command_times_write(table->device_times, page, "deviceTimes");
    clr_command_times_write(table->call_times, page, "callTimes");
}
