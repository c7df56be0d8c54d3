#include "tools/sweep/label.h"

#include "base/outfile.h"
#include "patch/named_files.h"
#include "report/json.h"
#include "tools/sweep/fingerprint.h"
#include "tools/sweep/sweep_size.h"

static GPtrArray *new_texts(void)
{
    return g_ptr_array_new_null_terminated(1, g_free, true);
}

json_t *clr_label_saves(const struct clr_sweep *sweep)
{
    json_t *saves = json_object();

    for (const char *const *save = sweep->settings.options.saves; save && *save; save++) {
        g_autofree char *key = g_strescape(clr_file_of_save(*save), NULL);

        json_object_set_new(saves, key, json_true());
    }
    return saves;
}

void clr_label_make(struct clr_label *label, const struct clr_sweep *sweep)
{
    const struct clr_search *search = &sweep->search;
    struct clr_fingerprint fingerprint = clr_fingerprint_of(sweep);

    *label = (struct clr_label){
        .targets = sweep->space.count,
        .points = sweep->space.points,
        .rows = search->problem.budget,
        .first = search->problem.range.begin,
        .end = search->problem.range.end,
        .count = search->count,
        .sets = g_strdupv((char **)sweep->settings.replay.patches),
        .settings = fingerprint.settings,
        .devices = new_texts(),
        .launches = clr_launches_for_label(sweep),
        .files = fingerprint.files,
        .saves = clr_label_saves(sweep),
        .at_once = search->problem.at_once,
    };
    g_strlcpy(label->sweep, fingerprint.sweep, sizeof label->sweep);
}

void clr_label_clear(struct clr_label *label)
{
    g_strfreev(label->sets);
    json_decref(label->settings);
    json_decref(label->launches);
    json_decref(label->files);
    json_decref(label->saves);
    json_decref(label->inherited);
    json_decref(label->moves);
    g_clear_pointer(&label->devices, g_ptr_array_unref);
    *label = (struct clr_label){0};
}

void clr_label_add_device(struct clr_label *label, const char *title)
{
    guint place = 0;

    while (place < label->devices->len && strcmp(label->devices->pdata[place], title) < 0)
        place++;
    if (place == label->devices->len || strcmp(label->devices->pdata[place], title) != 0)
        g_ptr_array_insert(label->devices, (gint)place, g_strdup(title));
}

bool clr_label_is_verified(const struct clr_label *label)
{
    return g_strcmp0(json_string_value(json_object_get(label->settings, "verify")), "on") == 0;
}

char *clr_label_changes(const struct clr_label *old, const struct clr_label *new)
{
    g_autoptr(GPtrArray) phrases = new_texts();

    clr_list_changed_settings(phrases, old->settings, new->settings);
    if (phrases->len)
        return g_strjoinv("; ", (char **)phrases->pdata);
    if (strcmp(old->sweep, new->sweep) == 0)
        return NULL;
    return g_strdup(old->settings && new->settings
                        ? "the trace differs"
                        : "the trace, patches, values, measures, tolerances, search or --verify "
                          "differ");
}

char *clr_label_obstacles(const struct clr_label *old, const struct clr_label *new)
{
    g_autoptr(GPtrArray) phrases = new_texts();

    clr_list_obstacles(phrases,
                       &(struct clr_fingerprint){.settings = old->settings, .files = old->files},
                       &(struct clr_fingerprint){.settings = new->settings, .files = new->files});
    if (!phrases->len && (!old->files || !json_object_get(old->settings, "trace")))
        return g_strdup("an earlier release has written its label, which can grow only after one "
                        "--resume without changes");
    if (!phrases->len &&
        (old->first || old->count != old->rows || new->count != new->rows || new->first))
        return g_strdup("shards cannot grow, but their merged file can");
    return phrases->len ? g_strjoinv("; ", (char **)phrases->pdata) : NULL;
}

char *clr_label_device_changes(const struct clr_label *old, const struct clr_label *new)
{
    g_autofree char *before = g_strjoinv(" with ", (char **)old->devices->pdata);
    g_autofree char *now = g_strjoinv(" with ", (char **)new->devices->pdata);

    if (!*before || !*now || strcmp(before, now) == 0)
        return NULL;
    return g_strdup_printf("the device is %s, and was %s", now, before);
}

char *clr_label_path(const char *path)
{
    return g_strconcat(path, ".json", NULL);
}

static bool unpack(struct clr_label *label, json_t *root)
{
    json_int_t numbers[6];
    const char *sweep;
    json_t *sets;

    if (json_unpack(root, "{ss sI sI sI s{sI sI sI} so}", "sweep", &sweep, "targets", &numbers[0],
                    "points", &numbers[1], "rows", &numbers[2], "shard", "first", &numbers[3],
                    "end", &numbers[4], "rows", &numbers[5], "set", &sets) < 0)
        return false;
    *label = (struct clr_label){
        .targets = (uint64_t)numbers[0],
        .points = (uint64_t)numbers[1],
        .rows = (uint64_t)numbers[2],
        .first = (uint64_t)numbers[3],
        .end = (uint64_t)numbers[4],
        .count = (uint64_t)numbers[5],
        .sets = g_new0(char *, json_array_size(sets) + 1),
        .settings = json_incref(json_object_get(root, "settings")),
        .launches = json_incref(json_object_get(root, "launches")),
        .files = json_incref(json_object_get(root, "files")),
        .saves = json_incref(json_object_get(root, "saves")),
        .inherited = json_incref(json_object_get(root, "inherited")),
        .at_once = (uint64_t)MAX(json_integer_value(json_object_get(root, "at_once")), 1),
        .moves = json_incref(json_object_get(root, "moves")),
    };
    g_strlcpy(label->sweep, sweep, sizeof label->sweep);
    for (size_t i = 0; i < json_array_size(sets); i++)
        label->sets[i] = g_strdup(json_string_value(json_array_get(sets, i)));
    return true;
}

void clr_label_read(struct clr_label *label, const char *path)
{
    g_autofree char *own = clr_label_path(path);
    json_auto_t *root = json_load_file(own, 0, NULL);
    const json_t *devices = json_object_get(root, "devices");

    if (!unpack(label, root))
        *label = (struct clr_label){0};
    label->devices = new_texts();
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (json_is_string(json_array_get(devices, i)))
            clr_label_add_device(label, json_string_value(json_array_get(devices, i)));
}

int clr_label_write(const struct clr_label *label, const char *path, struct clr_error *err)
{
    g_autofree char *own = clr_label_path(path);
    json_auto_t *root = json_pack(
        "{ss sI sI sI s{sI sI sI} so so sO* sO* sO* sO* sI sO* sO*}", "sweep", label->sweep,
        "targets", (json_int_t)label->targets, "points", (json_int_t)label->points, "rows",
        (json_int_t)label->rows, "shard", "first", (json_int_t)label->first, "end",
        (json_int_t)label->end, "rows", (json_int_t)label->count, "set",
        json_texts(clr_texts_of(label->sets)), "devices",
        json_texts(clr_texts_of_array(label->devices)), "settings", label->settings, "files",
        label->files, "saves", label->saves, "inherited", label->inherited, "at_once",
        (json_int_t)label->at_once, "moves", label->moves, "launches", label->launches);
    g_autofree char *text = json_dumps(root, JSON_INDENT(2));

    return clr_write_file(own, text, strlen(text), err);
}
