#include "tools/record/patch_server.h"

#include "patch/live.h"
#include "patch/variables.h"
#include "tools/record/live_server.h"

struct clr_patch_server {
    struct clr_recorder *recorder;
    struct clr_live_host host;
    struct clr_live_server *listener;

    /* This guards the rest. It is taken before the recorder's lock. */
    GMutex lock;
    struct clr_patches *patches; /* These gather what each process's patches have matched. */
    GHashTable *said;
    int exit_status;
};

/* The patches call `note` and `fail` without a context, from the thread that serves a client. */
static _Thread_local struct clr_patch_server *serving;

static void note(const char *text)
{
    g_mutex_lock(&serving->lock);
    if (g_hash_table_add(serving->said, g_strdup(text)))
        clr_recorder_say(serving->recorder, "%s", text);
    g_mutex_unlock(&serving->lock);
}

/* Only the first is told, since a program that goes on would repeat it for each launch. */
static void fail(const struct clr_error *err)
{
    struct clr_error told;

    clr_fail_because(&told, err->cause, err->code, "%s; the program's call fails", err->message);
    g_mutex_lock(&serving->lock);
    if (!serving->exit_status)
        clr_recorder_fail(serving->recorder, &told);
    serving->exit_status = err->code;
    g_mutex_unlock(&serving->lock);
}

struct clr_patch_server *clr_patch_server_new(struct clr_recorder *recorder,
                                              struct clr_texts patches, struct clr_error *err)
{
    struct clr_patch_server *server = g_new(struct clr_patch_server, 1);

    *server = (struct clr_patch_server){
        .recorder = recorder,
        .host = {.sets = patches, .note = note, .fail = fail},
        .patches = clr_patches_new((struct clr_patch_tools){0}),
        .said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_mutex_init(&server->lock);
    if (clr_patches_set(server->patches, patches, err) < 0 ||
        clr_check_variables(patches, err) < 0 || clr_patches_ready(server->patches, err) < 0)
        g_clear_pointer(&server, clr_patch_server_free);
    return server;
}

static void serve(void *server, int socket)
{
    struct clr_patches *patches;

    serving = server;
    patches = clr_serve_live(socket, &serving->host);
    g_mutex_lock(&serving->lock);
    clr_patches_merge(serving->patches, patches);
    g_mutex_unlock(&serving->lock);
    clr_patches_free(patches);
}

int clr_patch_server_start(struct clr_patch_server *server, struct clr_error *err)
{
    server->listener = clr_live_server_start(
        clr_collector_spool(server->recorder->collector)->folder, serve, server, err);
    return server->listener ? 0 : -1;
}

int clr_patch_server_stop(struct clr_patch_server *server)
{
    struct clr_error err;

    g_clear_pointer(&server->listener, clr_live_server_stop);
    if (server->exit_status || clr_patches_check_matched(server->patches, &err) == 0)
        return server->exit_status;
    server->recorder->result->unmatched = true;
    clr_recorder_fail(server->recorder, &err);
    return err.code;
}

void clr_patch_server_free(struct clr_patch_server *server)
{
    if (!server)
        return;
    clr_live_server_stop(server->listener);
    clr_patches_free(server->patches);
    g_hash_table_unref(server->said);
    g_mutex_clear(&server->lock);
    g_free(server);
}
