#include "report/sides.h"

#include "report/host_paths.h"
#include "report/shell_word.h"

static void append_settings(GString *text, const char *noun, struct clr_texts settings)
{
    for (size_t i = 0; i < settings.count; i++) {
        g_autofree char *shared = clr_text_without_paths(settings.items[i]);
        g_autofree char *word = clr_shell_word(shared);

        g_string_append_printf(text, "%s %s", i ? "" : noun, word);
    }
}

const char *clr_describe_side(const struct clr_side_facts *side)
{
    g_autoptr(GString) text = g_string_new(side->device);
    g_autofree char *valid = NULL;

    append_settings(text, ", patched with", side->patches);
    append_settings(text, ", under", side->variables);
    valid = g_utf8_make_valid(text->str, -1);
    return clr_intern(valid);
}

static json_t *settings_json(struct clr_texts settings)
{
    json_t *list = json_array();

    for (size_t i = 0; i < settings.count; i++) {
        g_autofree char *shared = clr_text_without_paths(settings.items[i]);

        json_array_append_new(list, json_text(shared));
    }
    return list;
}

static json_t *side_json(const struct clr_side_facts *side)
{
    return json_pack("{so so}", "set", settings_json(side->patches), "env",
                     settings_json(side->variables));
}

json_t *clr_sides_json(const struct clr_side_facts *baseline,
                       const struct clr_side_facts *candidate)
{
    return json_pack("{so so}", "baseline", side_json(baseline), "candidate", side_json(candidate));
}
