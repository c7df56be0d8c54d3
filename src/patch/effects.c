#include "patch/effects.h"

#include "patch/target.h"

bool clr_patches_suit_calls(struct clr_texts assignments, struct clr_options_change *change)
{
    g_autoptr(GString) added = g_string_new(NULL);
    bool replaces = false;

    for (size_t i = 0; i < assignments.count; i++) {
        struct clr_error ignored;
        const char *value;
        g_autofree char *target = clr_split_assignment(assignments.items[i], &value, &ignored);

        /* A target that starts with a number is for one program. */
        if (!target || g_ascii_isdigit(*target) ||
            clr_target_kind_of(target)->syntax != CLR_TAKES_OPTIONS)
            return false;
        if (!g_str_has_suffix(target, "+")) {
            replaces = true;
            g_string_truncate(added, 0);
        }
        g_string_append_printf(added, " %s", value);
    }
    if (change)
        *change = (struct clr_options_change){
            .added = assignments.count ? clr_intern(g_strstrip(added->str)) : NULL,
            .replaces = replaces};
    return true;
}

/* Which buffers a kernel may write is read from its source, which macros and headers can change. */
static bool keeps_commands(const char *target, const char *value)
{
    const struct clr_patch_kind *kind = clr_target_kind_of(target);

    if (kind->syntax == CLR_TAKES_OPTIONS)
        return g_str_has_suffix(target, "+") &&
               !g_regex_match_simple("(^|\\s)[\"']?-[DUIi]", value, G_REGEX_RAW, 0);
    return kind->is_variable || (clr_targets_launch(kind) && !clr_names_buffer(value));
}

bool clr_patches_keep_commands(struct clr_texts assignments)
{
    for (size_t i = 0; i < assignments.count; i++) {
        struct clr_error ignored;
        const char *given = "";
        g_autofree char *target = clr_split_assignment(assignments.items[i], &given, &ignored);
        g_autofree char *value = g_strstrip(g_strdup(given));

        if (!target || !keeps_commands(target, value))
            return false;
    }
    return true;
}

bool clr_patches_keep_data(struct clr_texts assignments)
{
    for (size_t i = 0; i < assignments.count; i++) {
        struct clr_error ignored;
        const char *value;
        g_autofree char *target = clr_split_assignment(assignments.items[i], &value, &ignored);

        if (!target || clr_target_kind_of(target)->is_fill ||
            clr_targets_input(clr_target_kind_of(target)))
            return false;
    }
    return true;
}
