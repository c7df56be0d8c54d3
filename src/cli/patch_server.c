#include "cli/patch_server.h"

#include "cli/cli.h"
#include "patch/live.h"
#include "trace/codec/live.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

struct client {
    struct patch_server *server;
    int socket; /* -1 once it is closed */
    GThread *thread;
};

struct patch_server {
    struct clr_live_host host;
    struct clr_patches *patches; /* gathers what each process's have matched */
    int socket;
    GThread *acceptor;
    GPtrArray *clients; /* the acceptor's, until it has ended */
};

/* Guards these two, stderr, the server's patches and the clients' sockets. */
static GMutex lock;
static GHashTable *said;
static int exit_status;

static void note(const char *text)
{
    g_mutex_lock(&lock);
    if (g_hash_table_add(said, g_strdup(text)))
        say_text(text);
    g_mutex_unlock(&lock);
}

/* A program that goes on would repeat it for each launch. */
static void tell_failure(const struct clr_error *err)
{
    g_mutex_lock(&lock);
    if (!exit_status)
        say("%s; the program's call fails", err->message);
    exit_status = err->code;
    g_mutex_unlock(&lock);
}

struct patch_server *patch_server_new(struct clr_texts sets, struct clr_error *err)
{
    struct patch_server *server = g_new(struct patch_server, 1);

    *server = (struct patch_server){{sets, note, tell_failure},
                                    clr_patches_new((struct clr_patch_tools){0}),
                                    -1,
                                    NULL,
                                    g_ptr_array_new_with_free_func(g_free)};
    said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (clr_patches_set(server->patches, sets, err) < 0 ||
        clr_patches_ready(server->patches, err) < 0)
        g_clear_pointer(&server, patch_server_free);
    return server;
}

static void *serve(void *context)
{
    struct client *client = context;
    struct clr_patches *patches = clr_serve_live(client->socket, &client->server->host);

    g_mutex_lock(&lock);
    clr_patches_merge(client->server->patches, patches);
    close(client->socket);
    client->socket = -1;
    g_mutex_unlock(&lock);
    clr_patches_free(patches);
    return NULL;
}

static void *accept_clients(void *context)
{
    struct patch_server *server = context;
    int socket;

    while ((socket = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0 ||
           errno == ECONNABORTED) {
        struct client *client =
            socket < 0 ? NULL : g_memdup2(&(struct client){server, socket, NULL}, sizeof *client);

        if (client) {
            client->thread = g_thread_new("patches", serve, client);
            g_ptr_array_add(server->clients, client);
        }
    }
    /* Later processes must be refused, and not left waiting. */
    shutdown(server->socket, SHUT_RDWR);
    return NULL;
}

int patch_server_start(struct patch_server *server, const char *spool_folder, struct clr_error *err)
{
    sigset_t all;
    sigset_t before;

    server->socket = clr_live_socket(spool_folder, true);
    if (server->socket < 0)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "cannot make a socket in %s: %s; set TMPDIR to a local folder",
                        spool_folder, g_strerror(errno));
    /* The main thread waits for the signals. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    server->acceptor = g_thread_new("acceptor", accept_clients, server);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return 0;
}

static void end_threads(struct patch_server *server)
{
    if (!server->acceptor)
        return;
    shutdown(server->socket, SHUT_RDWR);
    g_thread_join(g_steal_pointer(&server->acceptor));
    for (guint i = 0; i < server->clients->len; i++) {
        struct client *client = server->clients->pdata[i];

        g_mutex_lock(&lock);
        if (client->socket >= 0)
            shutdown(client->socket, SHUT_RDWR);
        g_mutex_unlock(&lock);
        g_thread_join(client->thread);
    }
}

int patch_server_stop(struct patch_server *server)
{
    struct clr_error err;

    end_threads(server);
    if (exit_status || clr_patches_check_matched(server->patches, &err) == 0)
        return exit_status;
    say_text(err.message);
    return err.code;
}

void patch_server_free(struct patch_server *server)
{
    if (!server)
        return;
    end_threads(server);
    if (server->socket >= 0)
        close(server->socket);
    clr_patches_free(server->patches);
    g_ptr_array_unref(server->clients);
    g_clear_pointer(&said, g_hash_table_unref);
    g_free(server);
}
