#include "sweep/label.h"

#include "base/outfile.h"
#include "patch/literal.h"
#include "patch/target.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <xxhash.h>

static void add_text(XXH3_state_t *digest, const char *text)
{
    XXH3_128bits_update(digest, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void add_texts(XXH3_state_t *digest, struct clr_texts texts)
{
    XXH3_128bits_update(digest, &texts.count, sizeof texts.count);
    for (size_t i = 0; i < texts.count; i++)
        add_text(digest, texts.items[i]);
}

/* One that cannot be read fails later, with a message. */
static void add_file(XXH3_state_t *digest, const char *path)
{
    FILE *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    char chunk[64 << 10];

    for (size_t size; file && (size = fread(chunk, 1, sizeof chunk, file));)
        XXH3_128bits_update(digest, chunk, size);
    if (file)
        fclose(file);
}

static void add_named_files(XXH3_state_t *digest, struct clr_texts sets,
                            const struct clr_space *space)
{
    char room[CLR_VALUE_TEXT];
    struct clr_error ignored;

    for (size_t i = 0; i < sets.count; i++) {
        const char *value = "";

        g_free(clr_split_assignment(sets.items[i], &value, &ignored));
        add_file(digest, clr_after_prefix(value + strspn(value, " \t"), "file:"));
    }
    for (const struct clr_dimension *at = space->dimensions; at < space->dimensions + space->count;
         at++)
        for (uint64_t i = 0; at->axis.structural && i < at->axis.count;
             i = clr_axis_next_to_check(&at->axis, i))
            add_file(digest, clr_after_prefix(clr_axis_value(&at->axis, i, room), "file:"));
}

void clr_label_make(struct clr_label *label, const struct clr_sweep *sweep,
                    const struct clr_job_message *job, const struct clr_space *space,
                    const struct clr_search *search)
{
    bool anneals = sweep->search == CLR_SEARCH_ANNEAL;
    const struct clr_texts lists[] = {
        job->sets,
        job->varies,
        job->columns,
        job->cells,
        job->where,
        job->measures,
        sweep->program,
        {5, (const char *[]){job->ulp, job->rtol, job->atol, job->type,
                             anneals ? sweep->goal.measure : NULL}}};
    const uint64_t numbers[] = {job->open_loop, job->verify, sweep->search,
                                sweep->budget,  sweep->seed, anneals && sweep->goal.maximize};
    struct clr_span range = clr_search_range(search);
    XXH3_state_t *digest = XXH3_createState();
    XXH128_hash_t hash;

    XXH3_128bits_reset(digest);
    XXH3_128bits_update(digest, numbers, sizeof numbers);
    for (size_t i = 0; i < CLR_COUNT(lists); i++)
        add_texts(digest, lists[i]);
    add_file(digest, sweep->program.count ? NULL : job->trace);
    add_named_files(digest, job->sets, space);
    hash = XXH3_128bits_digest(digest);
    XXH3_freeState(digest);
    *label = (struct clr_label){"",
                                space->count,
                                space->points,
                                sweep->budget ? MIN(sweep->budget, space->points) : space->points,
                                range.begin,
                                range.end,
                                clr_search_count(search),
                                g_new0(char *, job->sets.count + 1)};
    g_snprintf(label->sweep, sizeof label->sweep, "%016" PRIx64 "%016" PRIx64, hash.high64,
               hash.low64);
    for (size_t i = 0; i < job->sets.count; i++)
        label->sets[i] = g_strdup(job->sets.items[i]);
}

void clr_label_clear(struct clr_label *label)
{
    g_strfreev(label->sets);
    *label = (struct clr_label){0};
}

char *clr_label_path(const char *path)
{
    return g_strconcat(path, ".json", NULL);
}

void clr_label_read(struct clr_label *label, const char *path)
{
    g_autofree char *own = clr_label_path(path);
    json_auto_t *root = json_load_file(own, 0, NULL);
    json_int_t n[6];
    const char *sweep;
    json_t *sets;

    *label = (struct clr_label){0};
    if (json_unpack(root, "{ss sI sI sI s{sI sI sI} so}", "sweep", &sweep, "targets", &n[0],
                    "points", &n[1], "rows", &n[2], "shard", "first", &n[3], "end", &n[4], "rows",
                    &n[5], "set", &sets) < 0)
        return;
    *label = (struct clr_label){"",
                                (uint64_t)n[0],
                                (uint64_t)n[1],
                                (uint64_t)n[2],
                                (uint64_t)n[3],
                                (uint64_t)n[4],
                                (uint64_t)n[5],
                                g_new0(char *, json_array_size(sets) + 1)};
    g_strlcpy(label->sweep, sweep, sizeof label->sweep);
    for (size_t i = 0; i < json_array_size(sets); i++)
        label->sets[i] = g_strdup(json_string_value(json_array_get(sets, i)));
}

int clr_label_write(const struct clr_label *label, const char *path, struct clr_error *err)
{
    g_autofree char *own = clr_label_path(path);
    json_t *sets = json_array();
    json_auto_t *root =
        json_pack("{ss sI sI sI s{sI sI sI} so}", "sweep", label->sweep, "targets",
                  (json_int_t)label->targets, "points", (json_int_t)label->points, "rows",
                  (json_int_t)label->rows, "shard", "first", (json_int_t)label->first, "end",
                  (json_int_t)label->end, "rows", (json_int_t)label->count, "set", sets);
    g_autofree char *text = NULL;

    for (char **set = label->sets; set && *set; set++) {
        g_autofree char *valid = g_utf8_make_valid(*set, -1);

        json_array_append_new(sets, json_string(valid));
    }
    text = json_dumps(root, JSON_INDENT(2));
    return clr_write_file(own, text, strlen(text), err);
}
