/* One patch, and what it says if it matches nothing. */
#include "patch/patch.h"

#include "patch/binding.h"
#include "patch/literal.h"
#include "patch/suggest.h"

bool clr_names_add(struct clr_names *names, const char *name)
{
    if (!names->list)
        *names = (struct clr_names){g_ptr_array_new_with_free_func(g_free),
                                    g_hash_table_new(g_str_hash, g_str_equal)};
    if (g_hash_table_contains(names->set, name))
        return false;
    g_ptr_array_add(names->list, g_strdup(name));
    g_hash_table_add(names->set, names->list->pdata[names->list->len - 1]);
    return true;
}

void clr_names_clear(struct clr_names *names)
{
    g_clear_pointer(&names->list, g_ptr_array_unref);
    g_clear_pointer(&names->set, g_hash_table_unref);
}

struct clr_patch *clr_patch_new(enum clr_patch_use use, const char *target, struct clr_error *err)
{
    struct clr_patch *patch = g_new0(struct clr_patch, 1);

    patch->use = use;
    patch->spelling = g_strdup(target);
    patch->kernels = g_hash_table_new_full(clr_bound_hash, clr_bound_equal, clr_bound_free, NULL);
    patch->launches = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (clr_target_parse(&patch->target, target, err) < 0)
        g_clear_pointer(&patch, clr_patch_free);
    return patch;
}

void clr_patch_free(void *patch)
{
    struct clr_patch *owned = patch;

    g_free(owned->label);
    g_free(owned->spelling);
    clr_target_clear(&owned->target);
    g_free(owned->value);
    clr_formula_free(owned->formula);
    g_free(owned->references);
    g_hash_table_unref(owned->kernels);
    g_hash_table_unref(owned->launches);
    clr_op_free(owned->latest);
    clr_names_clear(&owned->candidates);
    clr_names_clear(&owned->arguments);
    g_free(owned);
}

static void add_all(struct clr_names *names, const struct clr_names *more)
{
    for (guint i = 0; more->list && i < more->list->len; i++)
        clr_names_add(names, more->list->pdata[i]);
}

void clr_patch_merge(struct clr_patch *patch, const struct clr_patch *other)
{
    patch->matched |= other->matched;
    patch->most_launches = MAX(patch->most_launches, other->most_launches);
    patch->named_kernel |= other->named_kernel;
    add_all(&patch->candidates, &other->candidates);
    add_all(&patch->arguments, &other->arguments);
}

bool clr_reader_follows(const struct clr_patch *reader, const struct clr_kernel *kernel)
{
    const char *name = reader->target.kernel;

    return name && strcmp(name, "*") != 0 && clr_target_names(&reader->target, kernel);
}

bool clr_names_buffer(const char *value)
{
    return value && (g_ascii_strcasecmp(value, "null") == 0 || clr_after_prefix(value, "zeros:") ||
                     clr_after_prefix(value, "file:"));
}

const char *clr_expression_in(const char *value)
{
    static const char *const prefixes[] = {"expr:", "local:expr:", "zeros:expr:"};

    for (size_t i = 0; value && i < CLR_COUNT(prefixes); i++)
        if (clr_after_prefix(value, prefixes[i]))
            return clr_after_prefix(value, prefixes[i]);
    return NULL;
}

static char *nearest(const char *name, const struct clr_names *names)
{
    return clr_suggest_names(name, names->list ? names->list : &(GPtrArray){0});
}

static int fail_for_launches(const struct clr_patch *patch, struct clr_error *err)
{
    const struct clr_target *target = &patch->target;
    g_autofree char *kernels = nearest(target->kernel, &patch->candidates);
    g_autofree char *arguments = nearest(target->name, &patch->arguments);

    if (patch->matched)
        return clr_fail(err, CLR_BAD_INPUT, "kernel %s has the launches 0 to %zu", target->kernel,
                        patch->most_launches - 1);
    if (patch->named_kernel)
        return clr_fail(err, CLR_BAD_INPUT, "kernel %s has no argument \"%s\"; %s", target->kernel,
                        target->name, arguments);
    return clr_fail(err, CLR_BAD_INPUT, "the trace launches no kernel \"%s\"%s; %s", target->kernel,
                    target->any_program ? "" : " from that program", kernels);
}

int clr_patch_check_matched(const struct clr_patch *patch, struct clr_error *err)
{
    static const char *const things[] = {
        [CLR_TARGET_TEXT] = "the text",
        [CLR_TARGET_DEFINE] = "the macro",
        [CLR_TARGET_CONSTANT] = "the program-scope constant",
    };
    const struct clr_target *target = &patch->target;
    g_autofree char *number = g_strdup_printf("%zu", target->program);
    g_autofree char *names = NULL;

    if (patch->matched &&
        (clr_targets_program(target->kind) || patch->most_launches > target->first))
        return 0;
    if (!clr_targets_program(target->kind))
        return fail_for_launches(patch, err);
    names = nearest(things[target->kind] ? target->name : number, &patch->candidates);
    if (!things[target->kind])
        return clr_fail(err, CLR_BAD_INPUT, "the trace compiles no such program%s; %s",
                        target->kind == CLR_TARGET_SOURCE ? "" : " from source", names);
    return clr_fail(err, CLR_BAD_INPUT, "no source of the trace%s%s has %s \"%s\"; %s",
                    target->any_program ? "" : "'s program ", target->any_program ? "" : number,
                    things[target->kind], target->name, names);
}
