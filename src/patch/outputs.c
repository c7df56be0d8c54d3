#include "patch/outputs.h"

#include "graph/source/source.h"
#include "patch/target.h"

static int find_number(const struct clr_catalog *catalog, const char *name, size_t *number,
                       struct clr_error *err)
{
    size_t count = catalog->outputs->len;
    guint64 parsed = count - 1;

    if (!count)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the trace has no outputs: the program never read or mapped a result; name "
                        "a buffer as KERNEL.ARG");
    if (g_ascii_strcasecmp(name, "last") != 0 &&
        (g_ascii_strncasecmp(name, "read", 4) != 0 ||
         !g_ascii_string_to_unsigned(name + 4, 10, 0, count - 1, &parsed, NULL)))
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no output \"%s\"; the trace has read0 to read%zu, and last, and "
                        "KERNEL.ARG names a buffer",
                        name, count - 1);
    *number = parsed;
    return 0;
}

static int choose_read(const struct clr_catalog *catalog, const char *name,
                       struct clr_output_choice *choice, struct clr_error *err)
{
    const struct clr_output_entry *entry;

    if (find_number(catalog, name, &choice->number, err) < 0)
        return -1;
    entry = &g_array_index(catalog->outputs, struct clr_output_entry, choice->number);
    choice->recorded = entry->recorded;
    choice->origin = entry->origin;
    choice->grid = entry->grid;
    if (!entry->size)
        return clr_fail(err, CLR_BAD_INPUT, "%s never ran: a user event held it back", name);
    return clr_size_output(name, entry->size, choice, err);
}

/* Finds the buffer's origin, and returns how many launches its kernel has. */
static uint64_t find_origin(const GPtrArray *entries, const struct clr_target *target,
                            struct clr_origin *origin)
{
    uint64_t launches = 0;

    for (guint i = 0; i < entries->len; i++) {
        const struct clr_kernel_entry *entry = entries->pdata[i];
        const struct clr_kernel *kernel = entry->kernel;

        for (size_t j = 0; j < kernel->count && clr_target_names(target, kernel); j++) {
            const struct clr_value *value = entry->args[j].values;
            bool is_image = value->kind == CLR_VALUE_MEMORY && value->memory->image.type;
            const char *type = is_image ? value->memory->channel_type : kernel->params[j].type;

            if (!clr_target_names_argument(target, kernel, j))
                continue;
            origin->in_doubt |= launches && origin->type != type;
            origin->kernel = kernel->name;
            origin->type = type;
            origin->program = kernel->program;
            launches += entry->launches;
        }
    }
    /* Kernels of one name may take other types. */
    if (origin->in_doubt || (origin->type && !*origin->type))
        origin->type = NULL;
    return launches;
}

/* A series needs a buffer from each of its launches. */
static int check_each_kernel(const GPtrArray *entries, const struct clr_target *target,
                             struct clr_error *err)
{
    for (guint i = 0; i < entries->len; i++) {
        const struct clr_kernel *kernel =
            ((const struct clr_kernel_entry *)entries->pdata[i])->kernel;
        bool has_argument = false;

        for (size_t j = 0; j < kernel->count && clr_target_names(target, kernel); j++)
            has_argument |= clr_target_names_argument(target, kernel, j);
        if (!has_argument)
            return clr_fail(err, CLR_BAD_INPUT,
                            "some of those launches are of kernel %s, which has no argument "
                            "\"%s\"; take a step, or one kernel's launches as in KERNEL@*.%s",
                            kernel->name, target->name, target->name);
    }
    return 0;
}

/* A name that matches nothing gets its message from clr_patches_ready. */
static int choose_buffer(struct clr_patches *patches, const char *name, bool is_series,
                         struct clr_output_choice *choice, struct clr_error *err)
{
    const struct clr_catalog *catalog = patches->tools.catalog;
    struct clr_patch *readback = clr_patches_read_back(patches, name, err);
    struct clr_target *target;
    const GPtrArray *entries;
    uint64_t launches;

    if (!readback)
        return -1;
    target = &readback->target;
    if (!clr_targets_argument(target->kind) ||
        (strpbrk(target->kernel, "*?") && !target->is_by_number) || strpbrk(target->name, "*?") ||
        (!is_series && !target->all_launches && target->first != target->last))
        return clr_fail(err, CLR_BAD_INPUT,
                        "an output is one buffer after one launch, as in KERNEL@3.ARG");
    readback->number = choice->number = catalog->outputs->len + patches->list->len - 1;
    entries = clr_target_kernels(target, catalog, err);
    if (!entries || (is_series && check_each_kernel(entries, target, err) < 0))
        return -1;
    launches = find_origin(entries, target, &choice->origin);
    if (launches && target->all_launches)
        target->first = target->last = launches - 1;
    return 0;
}

static int choose(struct clr_patches *patches, const char *name, bool is_series,
                  struct clr_output_choice *choice, struct clr_error *err)
{
    g_autofree char *bare = clr_name_before_spec(name);

    *choice = (struct clr_output_choice){0};
    if (clr_array_spec_of_name(&choice->given, name, err) < 0)
        return -1;
    choice->type = choice->given.type;
    if (strchr(bare, '.'))
        return choose_buffer(patches, bare, is_series, choice, err);
    return choose_read(patches->tools.catalog, bare, choice, err);
}

int clr_choose_output(struct clr_patches *patches, const char *name,
                      struct clr_output_choice *choice, struct clr_error *err)
{
    return choose(patches, name, false, choice, err);
}

int clr_choose_numbered_buffers(struct clr_patches *patches, const char *name,
                                struct clr_output_choice *choice, struct clr_error *err)
{
    return choose(patches, name, true, choice, err);
}

void clr_guess_output_type(struct clr_output_choice *choice)
{
    if (!choice->type.scalar)
        choice->type = clr_guess_type(choice->origin.program, choice->origin.type, 0);
}

static int probe_type(struct clr_patches *patches, const char *name,
                      struct clr_output_choice *choice, struct clr_error *err)
{
    const struct clr_origin *origin = &choice->origin;
    struct clr_program *program = origin->program;
    g_autofree char *bare = clr_name_before_spec(name);
    struct clr_layout layout;

    if ((program && !(program = clr_patches_program(patches, program, err))) ||
        clr_probe_layout(patches->tools.probes, program, origin->type, &layout, err) < 0)
        return -1;
    choice->type = layout.type;
    if (choice->type.scalar)
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "the elements of %s have no known number type%s%s; give one, as in %s:float",
                    bare, origin->type ? ": the kernel takes " : "",
                    origin->type ? origin->type : "", bare);
}

int clr_type_output(struct clr_patches *patches, const char *name, struct clr_output_choice *choice,
                    struct clr_error *err)
{
    if (!choice->type.scalar && probe_type(patches, name, choice, err) < 0)
        return -1;
    return clr_size_output(name, choice->size, choice, err);
}

int clr_size_output(const char *name, size_t size, struct clr_output_choice *choice,
                    struct clr_error *err)
{
    g_autofree char *bare = clr_name_before_spec(name);

    choice->size = size;
    if (!choice->type.scalar || !size)
        return 0;
    if (size % clr_type_size(choice->type) != 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s has %zu bytes, which is no whole number of %zu-byte elements; give "
                        "another type, as in %s:uchar",
                        bare, size, clr_type_size(choice->type), bare);
    choice->has_rows = clr_shape_of_grid(&choice->shape, &choice->grid, choice->type, size);
    choice->channels = clr_grid_channels(&choice->grid);
    if (!choice->has_rows && !choice->given.shape.rank && choice->carried.rank) {
        choice->shape = choice->carried;
        choice->channels = choice->carried_channels;
        choice->has_rows = true;
    }
    if (choice->given.channels)
        choice->channels = choice->given.channels;
    if (!choice->given.shape.rank)
        return 0;
    choice->has_rows = choice->given.shape.rank > 1;
    return clr_array_spec_shape(&choice->given, choice->type, size, &choice->shape, err) < 0
               ? clr_fail_in(err, "%s", bare)
               : 0;
}
