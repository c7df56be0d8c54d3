#include "tools/view/chosen_launches.h"

#include "patch/target.h"

enum { MAX_CHOSEN = 1000 };

struct choice {
    const char *name;
    struct clr_target target;
    bool has_chosen;
};

struct clr_chosen_launches {
    GArray *choices, *numbers;
    GHashTable *counts; /* It has the launches so far, by the interned name of their kernel. */
    uint64_t launches;
    bool has_too_many;
};

static void clear_choice(void *choice)
{
    clr_target_clear(&((struct choice *)choice)->target);
}

/* A launch is spelled as in the target of an argument, but a number needs no @. */
static int parse_choice(struct choice *choice, const char *name, struct clr_error *err)
{
    bool is_number = *name && !name[strspn(name, G_CSET_DIGITS "-:")];
    g_autofree char *target = g_strconcat(is_number ? "@" : "", name, ".*", NULL);

    *choice = (struct choice){.name = name};
    if (strchr(name, '.') || clr_target_parse(&choice->target, target, err) < 0 ||
        !clr_targets_argument(choice->target.kind))
        return clr_fail(err, CLR_BAD_INPUT,
                        "--after %s: it takes launches such as 17, 17-20, KERNEL@3 or KERNEL",
                        name);
    return 0;
}

struct clr_chosen_launches *clr_chosen_launches_new(struct clr_texts names, struct clr_error *err)
{
    struct clr_chosen_launches *chosen = g_new0(struct clr_chosen_launches, 1);

    chosen->choices = g_array_new(false, true, sizeof(struct choice));
    chosen->numbers = g_array_new(false, false, sizeof(uint64_t));
    chosen->counts = g_hash_table_new(NULL, NULL);
    g_array_set_clear_func(chosen->choices, clear_choice);
    g_array_set_size(chosen->choices, (guint)names.count);
    for (size_t i = 0; chosen && i < names.count; i++)
        if (parse_choice(&g_array_index(chosen->choices, struct choice, i), names.items[i], err) <
            0)
            g_clear_pointer(&chosen, clr_chosen_launches_free);
    return chosen;
}

void clr_chosen_launches_free(struct clr_chosen_launches *chosen)
{
    if (!chosen)
        return;
    g_array_unref(chosen->choices);
    g_array_unref(chosen->numbers);
    g_hash_table_unref(chosen->counts);
    g_free(chosen);
}

bool clr_chosen_launches_offer(struct clr_chosen_launches *chosen, const struct clr_launch *launch)
{
    const struct clr_kernel *kernel = launch->kernel;
    size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(chosen->counts, kernel->name));
    bool is_chosen = false;

    g_hash_table_insert(chosen->counts, (void *)kernel->name, GSIZE_TO_POINTER(earlier + 1));
    chosen->launches++;
    for (guint i = 0; i < chosen->choices->len; i++) {
        struct choice *choice = &g_array_index(chosen->choices, struct choice, i);

        if (clr_target_selects(&choice->target,
                               choice->target.is_by_number ? launch->number : earlier) &&
            clr_target_names(&choice->target, kernel))
            is_chosen = choice->has_chosen = true;
    }
    chosen->has_too_many |= is_chosen && chosen->numbers->len == MAX_CHOSEN;
    if (!is_chosen || chosen->has_too_many)
        return false;
    g_array_append_val(chosen->numbers, launch->number);
    return true;
}

int clr_chosen_launches_check(const struct clr_chosen_launches *chosen, struct clr_error *err)
{
    for (guint i = 0; i < chosen->choices->len; i++) {
        const struct choice *choice = &g_array_index(chosen->choices, struct choice, i);

        if (!choice->has_chosen)
            return clr_fail(err, CLR_BAD_INPUT,
                            "--after %s: none of the trace's %zu launches is that one; they count "
                            "from 0, and `clreplay info` lists the kernels",
                            choice->name, chosen->launches);
    }
    if (chosen->has_too_many)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--after chooses over %d launches; take fewer, as with KERNEL@0-9999:100 "
                        "for each hundredth",
                        MAX_CHOSEN);
    return 0;
}

struct clr_numbers clr_chosen_launches_numbers(const struct clr_chosen_launches *chosen)
{
    return (struct clr_numbers){chosen->numbers->len, (const void *)chosen->numbers->data};
}
