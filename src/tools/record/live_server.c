#include "tools/record/live_server.h"

#include "base/host.h"
#include "trace/codec/live.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

struct client {
    struct clr_live_server *server;
    int socket; /* -1 once it is closed */
    GThread *thread;
};

struct clr_live_server {
    void (*serve)(void *context, int socket);
    void *context;
    int socket;
    GThread *acceptor;
    GPtrArray *clients; /* The acceptor owns these until it has ended. */
    GMutex lock;        /* This guards the clients' sockets. */
};

static void *serve_client(void *context)
{
    struct client *client = context;
    struct clr_live_server *server = client->server;

    clr_enter_c_locale();
    server->serve(server->context, client->socket);
    clr_leave_c_locale();
    g_mutex_lock(&server->lock);
    close(client->socket);
    client->socket = -1;
    g_mutex_unlock(&server->lock);
    return NULL;
}

static void *accept_clients(void *context)
{
    struct clr_live_server *server = context;
    int socket;

    while ((socket = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0 ||
           errno == ECONNABORTED) {
        struct client *client;

        if (socket < 0)
            continue;
        client = g_new(struct client, 1);
        *client = (struct client){.server = server, .socket = socket};
        client->thread = g_thread_new("patches", serve_client, client);
        g_ptr_array_add(server->clients, client);
    }
    /* Later processes must be refused, and not left waiting. */
    shutdown(server->socket, SHUT_RDWR);
    return NULL;
}

struct clr_live_server *clr_live_server_start(const char *spool_folder,
                                              void (*serve)(void *context, int socket),
                                              void *context, struct clr_error *err)
{
    int socket = clr_live_socket(spool_folder, true);
    struct clr_live_server *server;
    sigset_t all;
    sigset_t before;

    if (socket < 0) {
        clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN,
                         "cannot make a socket in %s: %s; set TMPDIR to a local folder",
                         spool_folder, g_strerror(errno));
        return NULL;
    }
    server = g_new(struct clr_live_server, 1);
    *server = (struct clr_live_server){.serve = serve,
                                       .context = context,
                                       .socket = socket,
                                       .clients = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&server->lock);
    /* Signals are for the caller's own threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    server->acceptor = g_thread_new("acceptor", accept_clients, server);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return server;
}

void clr_live_server_stop(struct clr_live_server *server)
{
    if (!server)
        return;
    shutdown(server->socket, SHUT_RDWR);
    g_thread_join(server->acceptor);
    for (guint i = 0; i < server->clients->len; i++) {
        struct client *client = server->clients->pdata[i];

        g_mutex_lock(&server->lock);
        if (client->socket >= 0)
            shutdown(client->socket, SHUT_RDWR);
        g_mutex_unlock(&server->lock);
        g_thread_join(client->thread);
    }
    close(server->socket);
    g_ptr_array_unref(server->clients);
    g_mutex_clear(&server->lock);
    g_free(server);
}
