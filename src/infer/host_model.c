#include "infer/host_model.h"

#include "infer/leaves.h"

#include <xxhash.h>

/* The launches of a kernel may have so many different laws, unless one law takes their number. */
enum { MAX_CLASSES = 8, MAX_STRIDE = 4, MAX_TARGETS = 256, MAX_QUANTITIES = 256 };

struct recording {
    struct clr_law_inputs inputs;
    struct clr_host_calls *calls;
};

struct clr_host_model {
    const char *names[CLR_LAW_INPUTS];
    struct clr_probe_cache *probes;
    GArray *recordings;
    GPtrArray *changes; /* For each series, it has the bits that some recording has changed. */
    GPtrArray *quantities;
    GPtrArray *earlier; /* During an update, these are the quantities of the one before. */
};

static void clear_recording(void *recording)
{
    clr_host_calls_free(((struct recording *)recording)->calls);
}

static void free_quantity(void *pointer)
{
    struct clr_quantity *quantity = pointer;

    g_strfreev(quantity->targets);
    clr_fit_free(quantity->fit);
    g_free(quantity);
}

struct clr_host_model *clr_host_model_new(const char *const names[CLR_LAW_INPUTS],
                                          struct clr_probe_cache *probes)
{
    struct clr_host_model *model = g_new(struct clr_host_model, 1);

    *model =
        (struct clr_host_model){.probes = probes,
                                .recordings = g_array_new(false, false, sizeof(struct recording)),
                                .changes = g_ptr_array_new_with_free_func(g_free),
                                .quantities = g_ptr_array_new_with_free_func(free_quantity)};
    g_array_set_clear_func(model->recordings, clear_recording);
    memcpy(model->names, names, sizeof model->names);
    model->names[CLR_LAUNCH_INPUT] = "launch";
    return model;
}

void clr_host_model_free(struct clr_host_model *model)
{
    if (!model)
        return;
    g_array_unref(model->recordings);
    g_ptr_array_unref(model->changes);
    g_ptr_array_unref(model->quantities);
    g_free(model);
}

void clr_host_model_add(struct clr_host_model *model, const struct clr_law_inputs *inputs,
                        const struct clr_host_calls *expected, struct clr_host_calls *found)
{
    struct recording recording = {.inputs = *inputs, .calls = found};

    g_ptr_array_set_size(model->changes, (gint)found->series->len);
    for (guint i = 0; i < found->series->len; i++) {
        const GByteArray *old = ((struct clr_value_series *)expected->series->pdata[i])->bytes;
        const GByteArray *new = ((struct clr_value_series *)found->series->pdata[i])->bytes;

        if (!new->len || memcmp(old->data, new->data, new->len) == 0)
            continue;
        if (!model->changes->pdata[i])
            model->changes->pdata[i] = g_malloc0(new->len);
        for (guint j = 0; j < new->len; j++)
            ((guint8 *)model->changes->pdata[i])[j] |= old->data[j] ^ new->data[j];
    }
    g_array_set_size(found->steps, 0);
    g_array_append_val(model->recordings, recording);
}

/* One number in each value of a series. */
struct column {
    const struct clr_host_model *model;
    guint series;
    const struct clr_leaf *leaf;
};

static const struct recording *recording_at(const struct clr_host_model *model, guint index)
{
    return &g_array_index(model->recordings, struct recording, index);
}

static const struct clr_value_series *series_in(const struct column *column, guint recording)
{
    return recording_at(column->model, recording)->calls->series->pdata[column->series];
}

static const guint8 *bytes_in(const struct column *column, guint recording, guint value)
{
    const struct clr_value_series *series = series_in(column, recording);

    return series->bytes->data + value * series->size + column->leaf->offset;
}

static uint64_t number_of(const struct column *column, guint value)
{
    return g_array_index(series_in(column, 0)->numbers, uint64_t, value);
}

static bool has_changed(const struct column *column, guint value)
{
    const guint8 *changes = (const guint8 *)column->model->changes->pdata[column->series] +
                            value * series_in(column, 0)->size + column->leaf->offset;

    for (size_t i = 0; i < column->leaf->size; i++)
        if (changes[i])
            return true;
    return false;
}

/* `values` has the indices of some values in rising order. */
static char **targets_of(const struct column *column, const GArray *values)
{
    const struct clr_value_series *series = series_in(column, 0);
    const struct clr_host_calls *calls = recording_at(column->model, 0)->calls;
    const guint *indices = (void *)values->data;
    GPtrArray *targets = g_ptr_array_new_null_terminated(1, NULL, true);
    bool are_all = series->macro || (series->kernel && values->len == series->numbers->len &&
                                     number_of(column, values->len - 1) == values->len - 1);

    if (are_all)
        g_ptr_array_add(targets, clr_leaf_target(calls, series, column->leaf, NULL));
    for (guint i = 0; !are_all && i < values->len; i++) {
        struct clr_stride stride = {.first = number_of(column, indices[i])};

        stride.last = stride.first;
        stride.step = i + 1 < values->len ? number_of(column, indices[i + 1]) - stride.first : 1;
        while (i + 1 < values->len &&
               number_of(column, indices[i + 1]) == stride.last + stride.step)
            stride.last = number_of(column, indices[++i]);
        g_ptr_array_add(targets, clr_leaf_target(calls, series, column->leaf, &stride));
    }
    return (char **)g_ptr_array_free(targets, false);
}

static struct clr_destination destination_of(const struct column *column)
{
    const struct clr_scalar *scalar = column->leaf->scalar;
    const struct clr_value_series *series = series_in(column, 0);
    struct clr_destination destination = {.is_integer = scalar->family != CLR_REAL || series->macro,
                                          .is_text = series->macro};

    for (guint i = 0; series->macro && i < column->model->recordings->len; i++)
        destination.is_integer &= series_in(column, i)->is_integer;
    if (series->is_float || (scalar->family == CLR_REAL && scalar->size == sizeof(float)))
        destination.stored = CLR_TO_FLOAT;
    else if (scalar->family == CLR_REAL && scalar->size < sizeof(float))
        destination.stored = CLR_TO_HALF;
    return destination;
}

/* Takes the first `count` of the values. Returns NULL if a double would round one. */
static GArray *readings_of(const struct column *column, const GArray *values, guint count)
{
    g_autoptr(GArray) readings = g_array_new(false, false, sizeof(struct clr_reading));

    for (guint i = 0; i < column->model->recordings->len; i++) {
        for (guint j = 0; j < count; j++) {
            guint value = g_array_index(values, guint, j);
            struct clr_number number =
                clr_scalar_load(column->leaf->scalar, bytes_in(column, i, value));
            struct clr_reading reading = {.inputs = recording_at(column->model, i)->inputs,
                                          .value = clr_number_real(number),
                                          .recording = i};

            if (!number.is_real && fabs(reading.value) >= 0x1p53)
                return NULL;
            reading.inputs.at[CLR_LAUNCH_INPUT] = (double)number_of(column, value);
            g_array_append_val(readings, reading);
        }
    }
    return g_steal_pointer(&readings);
}

static const struct clr_quantity *earlier_like(const struct clr_host_model *model,
                                               const struct clr_quantity *quantity)
{
    for (guint i = 0; i < model->earlier->len; i++) {
        const struct clr_quantity *earlier = model->earlier->pdata[i];

        if (earlier->fit && g_strv_equal((void *)earlier->targets, (void *)quantity->targets))
            return earlier;
    }
    return NULL;
}

/* The values share a law. Unless it takes the launch's number, the first of them stands for all.
 * With a `count` of 0, no law is sought. */
static void add_quantity(GPtrArray *quantities, const struct column *column, const GArray *values,
                         guint count)
{
    struct clr_quantity *quantity = g_new0(struct clr_quantity, 1);
    const struct clr_quantity *earlier;
    struct clr_readings readings = {0};

    quantity->targets = targets_of(column, values);
    g_ptr_array_add(quantities, quantity);
    if (count && column->leaf->scalar && g_strv_length(quantity->targets) <= MAX_TARGETS &&
        quantities->len <= MAX_QUANTITIES)
        readings.list = readings_of(column, values, count);
    if (!readings.list)
        return;
    readings.destination = destination_of(column);
    earlier = earlier_like(column->model, quantity);
    if (earlier && clr_fit_launches(earlier->fit) != count)
        earlier = NULL;
    quantity->fit = clr_fit_new(readings, earlier ? earlier->fit : NULL);
}

static const struct clr_quantity *first_without_law(const GPtrArray *quantities, guint first)
{
    for (guint i = first; i < quantities->len; i++) {
        const struct clr_quantity *quantity = quantities->pdata[i];

        if (!quantity->fit || !clr_fit_law(quantity->fit))
            return quantity;
    }
    return NULL;
}

static GArray *new_values(void)
{
    return g_array_new(false, false, sizeof(guint));
}

/* Groups the values that are equal in each recording. It stops once there are too many groups. */
static GPtrArray *classes_of(const struct column *column, const GArray *changed)
{
    GPtrArray *classes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    uint64_t digests[MAX_CLASSES + 1] = {0};

    for (guint i = 0; i < changed->len && classes->len <= MAX_CLASSES; i++) {
        guint value = g_array_index(changed, guint, i);
        uint64_t digest = 0;
        guint class = 0;

        for (guint j = 0; j < column->model->recordings->len; j++)
            digest = XXH3_64bits_withSeed(bytes_in(column, j, value), column->leaf->size, digest);
        while (class < classes->len && digests[class] != digest)
            class ++;
        if (class == classes->len)
            g_ptr_array_add(classes, new_values());
        digests[class] = digest;
        g_array_append_val(classes->pdata[class], value);
    }
    return classes;
}

/* A step of a simulation may launch one kernel several times, each with a law of its own. */
static bool add_laws_by_launch(GPtrArray *quantities, const struct column *column,
                               const GArray *changed, guint stride)
{
    guint before = quantities->len;

    for (guint i = 0; i < stride && !first_without_law(quantities, before); i++) {
        g_autoptr(GArray) values = new_values();

        for (guint j = 0; j < changed->len; j++)
            if (number_of(column, g_array_index(changed, guint, j)) % stride == i)
                g_array_append_val(values, g_array_index(changed, guint, j));
        if (values->len)
            add_quantity(quantities, column, values, values->len);
    }
    return !first_without_law(quantities, before);
}

static void add_column(GPtrArray *quantities, const struct column *column)
{
    const struct clr_value_series *series = series_in(column, 0);
    g_autoptr(GArray) changed = new_values();
    g_autoptr(GPtrArray) classes = NULL;
    guint before = quantities->len;

    for (guint value = 0; value < series->numbers->len; value++)
        if (has_changed(column, value))
            g_array_append_val(changed, value);
    classes = classes_of(column, changed);
    /* One patch changes a macro in all builds of its program. */
    if (series->macro && changed->len &&
        (classes->len > 1 || changed->len < series->numbers->len)) {
        add_quantity(quantities, column, changed, 0);
    } else if (classes->len <= MAX_CLASSES) {
        for (guint i = 0; i < classes->len; i++)
            add_quantity(quantities, column, classes->pdata[i], 1);
    } else {
        for (guint stride = 1; series->kernel && stride <= MAX_STRIDE; stride++) {
            if (add_laws_by_launch(quantities, column, changed, stride))
                return;
            g_ptr_array_set_size(quantities, (gint)before);
        }
        add_quantity(quantities, column, changed, series->kernel ? changed->len : 0);
    }
}

/* Returns false if there is no such guess at its type. */
static bool add_series_as(struct clr_host_model *model, guint series, size_t guess)
{
    struct column column = {.model = model, .series = series};
    g_autoptr(GArray) leaves = clr_leaves_of(series_in(&column, 0), guess, model->probes);

    for (guint i = 0; leaves && i < leaves->len; i++) {
        column.leaf = &g_array_index(leaves, struct clr_leaf, i);
        add_column(model->quantities, &column);
    }
    return leaves;
}

static void add_series(struct clr_host_model *model, guint series)
{
    const struct clr_value_series *first = recording_at(model, 0)->calls->series->pdata[series];
    guint before = model->quantities->len;

    for (size_t guess = 0; first->kind == CLR_SERIES_FILL && add_series_as(model, series, guess);
         guess++) {
        if (!first_without_law(model->quantities, before))
            return;
        g_ptr_array_set_size(model->quantities, (gint)before);
    }
    add_series_as(model, series, 0);
}

const struct clr_quantity *clr_host_model_update(struct clr_host_model *model)
{
    model->earlier = model->quantities;
    model->quantities = g_ptr_array_new_with_free_func(free_quantity);
    for (guint i = 0; i < model->changes->len; i++)
        if (model->changes->pdata[i])
            add_series(model, i);
    g_clear_pointer(&model->earlier, g_ptr_array_unref);
    for (guint i = 0; i < model->quantities->len; i++) {
        const struct clr_quantity *quantity = model->quantities->pdata[i];

        if (!quantity->fit || !quantity->fit->was_foretold)
            return quantity;
    }
    return NULL;
}

const GPtrArray *clr_host_model_quantities(const struct clr_host_model *model)
{
    return model->quantities;
}

const struct clr_quantity *clr_host_model_unexplained(const struct clr_host_model *model)
{
    return first_without_law(model->quantities, 0);
}

char **clr_host_model_patches(const struct clr_host_model *model)
{
    GPtrArray *patches = g_ptr_array_new_null_terminated(1, NULL, true);

    for (guint i = 0; i < model->quantities->len; i++) {
        const struct clr_quantity *quantity = model->quantities->pdata[i];
        g_autofree char *text = clr_law_text(clr_fit_law(quantity->fit), model->names,
                                             quantity->fit->readings.destination.stored);

        for (char **target = quantity->targets; *target; target++)
            g_ptr_array_add(patches, g_strconcat(*target, "=expr:", text, NULL));
    }
    return (char **)g_ptr_array_free(patches, false);
}

bool clr_host_model_is_sure(const struct clr_host_model *model, const struct clr_law_inputs *inputs)
{
    for (guint i = 0; i < model->quantities->len; i++)
        if (clr_fit_outlook(((struct clr_quantity *)model->quantities->pdata[i])->fit, inputs)
                .is_unsure)
            return false;
    return true;
}

static bool differ_only_in(const struct clr_law_inputs *one, const struct clr_law_inputs *other,
                           size_t input)
{
    for (size_t i = 0; i < CLR_LAUNCH_INPUT; i++)
        if ((one->at[i] != other->at[i]) != (i == input))
            return false;
    return true;
}

bool clr_quantity_may_follow(const struct clr_quantity *quantity, size_t input)
{
    const struct clr_readings *readings = quantity->fit ? &quantity->fit->readings : NULL;
    size_t launches = readings ? clr_fit_launches(quantity->fit) : 0;
    bool has_pair = false;

    for (size_t i = 0; readings && i < readings->list->len; i++) {
        const struct clr_reading *one = clr_reading_at(readings, i);

        for (size_t j = i + launches; j < readings->list->len; j += launches) {
            if (!differ_only_in(&one->inputs, &clr_reading_at(readings, j)->inputs, input))
                continue;
            if (!clr_same_real(one->value, clr_reading_at(readings, j)->value))
                return true;
            has_pair = true;
        }
    }
    return !has_pair;
}
