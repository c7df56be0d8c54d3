#include "tools/sweep/moves.h"

#include "patch/named_files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* What is to be done next. Labels hold these numbers. */
enum step { MOVE_AWAY, MOVE_BACK };

/* In a label, this is the new number of a row that has none. */
enum { SET_ASIDE = -1 };

static char *waiting_path(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);

    return g_strdup_printf("%s/.%s.moving", folder, name);
}

static char *saved_path(const char *pattern, const char *prefix, json_int_t point)
{
    g_autofree char *number = g_strdup_printf("%s%lld", prefix, point);

    return clr_save_path(pattern, number);
}

/* A file that is missing has been moved already, or its point has failed. */
static int move_file(const char *from, const char *to, struct clr_error *err)
{
    g_autofree char *folder = g_path_get_dirname(to);
    struct stat facts;

    if (lstat(from, &facts) < 0 && errno == ENOENT)
        return 0;
    g_mkdir_with_parents(folder, ACCESSPERMS);
    if (rename(from, to) == 0)
        return 0;
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT,
                            "cannot rename %s to %s: %s; mend that, and --resume again", from, to,
                            g_strerror(errno));
}

static int move_saved_file(const char *pattern, const json_t *move, const char *aside,
                           enum step step, struct clr_error *err)
{
    json_int_t before = json_integer_value(json_array_get(move, 0));
    json_int_t after = json_integer_value(json_array_get(move, 1));
    g_autofree char *from = saved_path(pattern, "", before);
    g_autofree char *waiting = waiting_path(from);
    g_autofree char *to =
        after == SET_ASIDE ? saved_path(pattern, aside, before) : saved_path(pattern, "", after);

    return step == MOVE_AWAY ? move_file(from, waiting, err) : move_file(waiting, to, err);
}

static int move_saved_files(const struct clr_moves *moves, enum step step, struct clr_error *err)
{
    const json_t *list = json_object_get(moves->label->moves, "points");
    g_autofree char *aside = g_strdup_printf(
        "old%lld.", json_integer_value(json_object_get(moves->label->moves, "aside")));

    for (const char *const *save = moves->sweep->settings.options.saves; save && *save; save++)
        for (size_t i = 0; i < json_array_size(list); i++)
            if (move_saved_file(clr_file_of_save(*save), json_array_get(list, i), aside, step,
                                err) < 0)
                return -1;
    return 0;
}

/* A rename would replace a link, and not what it leads to. */
static char *real_path(const char *path)
{
    char real[PATH_MAX];

    return g_strdup(realpath(path, real) ? real : path);
}

/* A label may be a stranger's, so the names of the files come from the options alone. */
int clr_finish_moves(const struct clr_moves *moves, struct clr_error *err)
{
    struct clr_label *label = moves->label;
    json_auto_t *saves = clr_label_saves(moves->sweep);
    g_autofree char *results = real_path(moves->path);
    g_autofree char *waiting = waiting_path(results);

    if (!label->moves)
        return 0;
    if (!json_equal(saves, json_object_get(label->moves, "saves")))
        return clr_fail(err, CLR_BAD_INPUT,
                        "a sweep was stopped while it gave the saved files of %s new numbers; "
                        "resume it with the same --save as then",
                        moves->path);
    if (json_integer_value(json_object_get(label->moves, "step")) == MOVE_AWAY) {
        json_object_set_new(label->moves, "step", json_integer(MOVE_BACK));
        if (move_saved_files(moves, MOVE_AWAY, err) < 0 ||
            clr_label_write(label, moves->path, err) < 0)
            return -1;
    }
    if (move_saved_files(moves, MOVE_BACK, err) < 0 || move_file(waiting, results, err) < 0)
        return -1;
    g_clear_pointer(&label->moves, json_decref);
    return clr_label_write(label, moves->path, err);
}

/* Returns the number in the name of the copy, or -1. */
static int set_aside(const struct clr_moves *moves, const struct clr_result_table *rows,
                     const struct clr_label *old_label, struct clr_error *err)
{
    for (int number = 1;; number++) {
        g_autofree char *infix = g_strdup_printf("old%d", number);
        g_autofree char *path = clr_path_with_infix(moves->sweep->settings.options.output, infix);
        g_autofree char *label = clr_label_path(path);
        g_autofree char *note = NULL;

        if (g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(label, G_FILE_TEST_EXISTS))
            continue;
        if (clr_label_write(old_label, path, err) < 0 || clr_results_save(rows, path, err) < 0)
            return -1;
        note = g_strdup_printf(
            "some rows are no points of this sweep, so the earlier file is kept as %s", path);
        clr_note(moves->sweep->session.notes, note);
        return number;
    }
}

int clr_check_moves(const struct clr_moves *moves, const struct clr_result_table *rows,
                    const GArray *points, struct clr_error *err)
{
    json_auto_t *own = clr_label_saves(moves->sweep);
    const char *escaped;
    json_t *value;

    json_object_foreach (moves->label->saves, escaped, value) {
        g_autofree char *pattern = g_strcompress(escaped);

        for (guint i = 0; !json_object_get(own, escaped) && i < points->len; i++) {
            uint64_t before = clr_results_row(rows, i)->point;
            g_autofree char *path = saved_path(pattern, "", (json_int_t)before);

            if (before != g_array_index(points, uint64_t, i) &&
                g_file_test(path, G_FILE_TEST_EXISTS))
                return clr_fail(err, CLR_BAD_INPUT,
                                "the points of %s get new numbers, and %s would keep its old one; "
                                "resume with the --save that wrote it, or move those files away",
                                moves->path, path);
        }
    }
    return 0;
}

int clr_move_rows(const struct clr_moves *moves, struct clr_result_table *rows,
                  const struct clr_label *old_label, const GArray *points, struct clr_error *err)
{
    bool has_saves = clr_texts_of(moves->sweep->settings.options.saves).count;
    json_auto_t *list = json_array();
    g_autofree char *results = real_path(moves->path);
    g_autofree char *waiting = waiting_path(results);
    bool keeps_all = true;
    int aside = 0;

    for (guint i = 0; i < points->len; i++) {
        uint64_t before = clr_results_row(rows, i)->point;
        uint64_t after = g_array_index(points, uint64_t, i);

        keeps_all &= after != CLR_NO_POINT;
        if (has_saves && after != before)
            json_array_append_new(list,
                                  json_pack("[II]", (json_int_t)before,
                                            after == CLR_NO_POINT ? SET_ASIDE : (json_int_t)after));
    }
    if (!keeps_all)
        aside = set_aside(moves, rows, old_label, err);
    if (aside < 0)
        return -1;
    clr_results_renumber(rows, points);
    moves->label->moves = json_pack("{si si so sO}", "step", MOVE_AWAY, "aside", aside, "saves",
                                    clr_label_saves(moves->sweep), "points", list);
    if (clr_results_save(rows, waiting, err) < 0 ||
        clr_label_write(moves->label, moves->path, err) < 0)
        return -1;
    return clr_finish_moves(moves, err);
}
