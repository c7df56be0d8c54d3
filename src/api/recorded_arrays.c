/* What the program uploaded and read, as arrays. */
#include "api/call.h"
#include "api/objects.h"
#include "graph/resolve/recorded_bytes.h"
#include "patch/literal.h"
#include "patch/outputs.h"
#include "report/array_page.h"

struct clr_recorded_arrays {
    struct clr_catalog catalog;
    struct clr_output_choice choice; /* It describes the latest array, even if that is an input. */
    struct clr_trace_array latest;
    char *page;
};

void clr_recorded_arrays_free(struct clr_recorded_arrays *arrays)
{
    if (!arrays)
        return;
    clr_catalog_clear(&arrays->catalog);
    g_free((void *)arrays->latest.bytes);
    g_free(arrays->page);
    g_free(arrays);
}

static int choose_input(const struct clr_catalog *catalog, const char *name,
                        struct clr_output_choice *choice, struct clr_error *err)
{
    g_autofree char *bare = clr_name_before_spec(name);
    size_t count = clr_input_list_count(catalog->inputs);
    const struct clr_input_entry *entry;
    guint64 number;

    if (!count || !g_ascii_string_to_unsigned(clr_after_prefix(bare, "write"), 10, 0, count - 1,
                                              &number, NULL))
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no input \"%s\"; the trace has %zu, from write0 on", bare, count);
    entry = clr_input_list_at(catalog->inputs, number);
    *choice =
        (struct clr_output_choice){.number = number, .size = entry->size, .grid = entry->grid};
    if (clr_array_spec_of_name(&choice->given, name, err) < 0)
        return -1;
    choice->type = choice->given.type.scalar ? choice->given.type : clr_input_type(entry);
    return 0;
}

static int choose_output(const struct clr_catalog *catalog, const char *name,
                         struct clr_output_choice *choice, struct clr_error *err)
{
    struct clr_patches *patches;
    int status;

    if (strchr(name, '.'))
        return clr_fail(
            err, CLR_BAD_INPUT,
            "the trace holds only what the program uploaded and read; %s needs a replay", name);
    patches = clr_patches_new((struct clr_patch_tools){.catalog = catalog});
    status = clr_choose_output(patches, name, choice, err);
    clr_patches_free(patches);
    clr_guess_output_type(choice);
    return status;
}

static int read_array(struct clr_recorded_arrays *arrays, struct clr_reader *reader,
                      const char *name, struct clr_error *err)
{
    struct clr_output_choice *choice = &arrays->choice;
    bool is_input = clr_after_prefix(name, "write") && !strchr(name, '.');
    bool is_typed;

    if ((is_input ? choose_input : choose_output)(&arrays->catalog, name, choice, err) < 0)
        return -1;
    is_typed = choice->given.type.scalar ||
               (choice->type.scalar && choice->size % clr_type_size(choice->type) == 0);
    if (!is_typed)
        choice->type = clr_type_parse("uchar");
    if (clr_size_output(name, choice->size, choice, err) < 0)
        return -1;
    arrays->latest = (struct clr_trace_array){
        .bytes = (is_input ? clr_load_input : clr_load_output)(reader, choice->number, err),
        .size = choice->size,
        .type = is_typed ? choice->type.scalar->name : NULL,
        .rank = choice->shape.rank,
        .shape = choice->shape.sizes,
        .channels = choice->channels,
    };
    return arrays->latest.bytes ? 0 : -1;
}

const struct clr_trace_array *clr_trace_read(struct clr_trace *trace, const char *name,
                                             struct clr_error *err)
{
    if (!trace->arrays) {
        trace->arrays = g_new0(struct clr_recorded_arrays, 1);
        if (clr_catalog_read(&trace->arrays->catalog, trace->reader, err) < 0) {
            g_clear_pointer(&trace->arrays, clr_recorded_arrays_free);
            return NULL;
        }
    }
    g_free((void *)g_steal_pointer(&trace->arrays->latest.bytes));
    return read_array(trace->arrays, trace->reader, name, err) < 0 ? NULL : &trace->arrays->latest;
}

const char *clr_trace_plot(struct clr_trace *trace, const char *name, struct clr_error *err)
{
    const struct clr_trace_array *read = clr_trace_read(trace, name, err);
    struct clr_recorded_arrays *arrays = trace->arrays;
    struct clr_array array;

    if (!read)
        return NULL;
    array = (struct clr_array){.bytes = g_bytes_new_static(read->bytes, read->size),
                               .scalar = arrays->choice.type.scalar,
                               .count = read->size / arrays->choice.type.scalar->size,
                               .shape = arrays->choice.shape};
    g_free(arrays->page);
    clr_begin_call();
    arrays->page = clr_array_page(name, &array, read->channels);
    clr_end_call();
    g_bytes_unref(array.bytes);
    return arrays->page;
}
