#include "tools/record/patch_server.h"

#include "base/host.h"
#include "patch/live.h"
#include "patch/variables.h"
#include "trace/codec/live.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

struct client {
    struct clr_patch_server *server;
    int socket; /* -1 once it is closed */
    GThread *thread;
};

struct clr_patch_server {
    struct clr_recorder *recorder;
    struct clr_live_host host;
    int socket;
    GThread *acceptor;
    GPtrArray *clients; /* The acceptor owns these until it has ended. */

    /* This guards the rest, and the clients' sockets. It is taken before the recorder's lock. */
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
        .socket = -1,
        .clients = g_ptr_array_new_with_free_func(g_free),
        .patches = clr_patches_new((struct clr_patch_tools){0}),
        .said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_mutex_init(&server->lock);
    if (clr_patches_set(server->patches, patches, err) < 0 ||
        clr_check_variables(patches, err) < 0 || clr_patches_ready(server->patches, err) < 0)
        g_clear_pointer(&server, clr_patch_server_free);
    return server;
}

static void *serve(void *context)
{
    struct client *client = context;
    struct clr_patches *patches;

    serving = client->server;
    clr_enter_c_locale();
    patches = clr_serve_live(client->socket, &serving->host);
    g_mutex_lock(&serving->lock);
    clr_patches_merge(serving->patches, patches);
    close(client->socket);
    client->socket = -1;
    g_mutex_unlock(&serving->lock);
    clr_patches_free(patches);
    clr_leave_c_locale();
    return NULL;
}

static void *accept_clients(void *context)
{
    struct clr_patch_server *server = context;
    int socket;

    while ((socket = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0 ||
           errno == ECONNABORTED) {
        struct client *client;

        if (socket < 0)
            continue;
        client = g_new(struct client, 1);
        *client = (struct client){.server = server, .socket = socket};
        client->thread = g_thread_new("patches", serve, client);
        g_ptr_array_add(server->clients, client);
    }
    /* Later processes must be refused, and not left waiting. */
    shutdown(server->socket, SHUT_RDWR);
    return NULL;
}

int clr_patch_server_start(struct clr_patch_server *server, struct clr_error *err)
{
    const char *spool_folder = clr_collector_spool(server->recorder->collector)->folder;
    sigset_t all;
    sigset_t before;

    server->socket = clr_live_socket(spool_folder, true);
    if (server->socket < 0)
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN,
                                "cannot make a socket in %s: %s; set TMPDIR to a local folder",
                                spool_folder, g_strerror(errno));
    /* Signals are for the caller's own threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    server->acceptor = g_thread_new("acceptor", accept_clients, server);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return 0;
}

static void end_threads(struct clr_patch_server *server)
{
    if (!server->acceptor)
        return;
    shutdown(server->socket, SHUT_RDWR);
    g_thread_join(g_steal_pointer(&server->acceptor));
    for (guint i = 0; i < server->clients->len; i++) {
        struct client *client = server->clients->pdata[i];

        g_mutex_lock(&server->lock);
        if (client->socket >= 0)
            shutdown(client->socket, SHUT_RDWR);
        g_mutex_unlock(&server->lock);
        g_thread_join(client->thread);
    }
}

int clr_patch_server_stop(struct clr_patch_server *server)
{
    struct clr_error err;

    end_threads(server);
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
    end_threads(server);
    if (server->socket >= 0)
        close(server->socket);
    clr_patches_free(server->patches);
    g_ptr_array_unref(server->clients);
    g_hash_table_unref(server->said);
    g_mutex_clear(&server->lock);
    g_free(server);
}
