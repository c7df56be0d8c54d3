#include "replay/worker/run/saves.h"

#include "patch/ndarray.h"
#include "patch/output_file.h"
#include "patch/target.h"

struct save {
    char *name;
    const char *path; /* It is NULL for an output that goes to shared memory. */
    bool is_array;    /* It goes there with its type and shape. */
    struct clr_output_choice choice;
    struct clr_output *output;
    GBytes *bytes;
    struct clr_outfile *file;
};

static void free_save(void *pointer)
{
    struct save *save = pointer;

    clr_outfile_close(save->file);
    clr_unref(save->output);
    g_bytes_unref(save->bytes);
    g_free(save->name);
    g_free(save);
}

GPtrArray *clr_saves_new(void)
{
    return g_ptr_array_new_with_free_func(free_save);
}

static struct save *add_save(GPtrArray *saves)
{
    g_ptr_array_add(saves, g_new0(struct save, 1));
    return saves->pdata[saves->len - 1];
}

int clr_saves_choose(GPtrArray *saves, const struct clr_run_message *request,
                     struct clr_patches *patches, struct clr_error *err)
{
    for (size_t i = 0; i < request->saves.count; i++) {
        struct save *save = add_save(saves);

        save->name = clr_split_assignment(request->saves.items[i], &save->path, err);
        if (!save->name || clr_choose_output(patches, save->name, &save->choice, err) < 0)
            return clr_fail_in(err, "--save %s", request->saves.items[i]);
    }
    for (size_t i = 0; i < request->outputs.count + request->arrays.count; i++) {
        struct save *save = add_save(saves);

        save->is_array = i >= request->outputs.count;
        save->name = g_strdup(save->is_array ? request->arrays.items[i - request->outputs.count]
                                             : request->outputs.items[i]);
        if (clr_choose_output(patches, save->name, &save->choice, err) < 0)
            return -1;
    }
    return 0;
}

int clr_saves_find_types(GPtrArray *saves, struct clr_patches *patches, struct clr_error *err)
{
    for (guint i = 0; i < saves->len; i++) {
        struct save *save = saves->pdata[i];

        if (save->is_array && clr_type_output_if_known(patches, save->name, &save->choice, err) < 0)
            return -1;
        if (save->path &&
            clr_type_saved_output(patches, save->name, save->path, &save->choice, err) < 0)
            return clr_fail_in(err, "--save %s=%s", save->name, save->path);
    }
    return 0;
}

bool clr_saves_were_read(const GPtrArray *saves, size_t outputs)
{
    for (guint i = 0; i < saves->len; i++)
        if (((const struct save *)saves->pdata[i])->choice.number >= outputs)
            return false;
    return true;
}

bool clr_saves_offer(GPtrArray *saves, struct clr_output *output)
{
    bool wanted = false;

    for (guint i = 0; i < saves->len; i++) {
        struct save *save = saves->pdata[i];

        if (save->choice.number == output->number && !save->output) {
            save->output = clr_ref(output);
            wanted = true;
        }
    }
    return wanted;
}

void clr_saves_take_result(GPtrArray *saves, const struct clr_output *output, GBytes *bytes)
{
    for (guint i = 0; i < saves->len; i++) {
        struct save *save = saves->pdata[i];

        if (save->output == output && !save->bytes)
            save->bytes = g_bytes_ref(bytes);
    }
}

static int write_save(struct save *save, struct clr_server *server, struct clr_error *err)
{
    const void *bytes;

    if (!save->bytes)
        return clr_fail(err, CLR_BAD_INPUT, "%s never ran: a user event held it back", save->name);
    save->choice.grid = clr_grid_of_output(save->output);
    if (clr_size_output(save->name, save->output->size, &save->choice, err) < 0)
        return -1;
    bytes = g_bytes_get_data(save->bytes, NULL);
    if (save->is_array)
        return clr_server_share_array(server, bytes, &save->choice, err);
    if (!save->path)
        return clr_server_share(server, bytes, save->output->size, err);
    save->file = clr_outfile_open(save->path, err);
    if (!save->file)
        return -1;
    return clr_write_output_file(save->file, save->path, &save->choice, bytes, err);
}

int clr_saves_deliver(GPtrArray *saves, struct clr_server *server, struct clr_error *err)
{
    for (guint i = 0; i < saves->len; i++)
        if (write_save(saves->pdata[i], server, err) < 0)
            return -1;
    for (guint i = 0; i < saves->len; i++) {
        struct save *save = saves->pdata[i];

        if (save->file && clr_outfile_commit(save->file, "", err) < 0)
            return -1;
    }
    return 0;
}
