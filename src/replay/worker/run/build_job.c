/* Serves SHOW_BUILD, which protocol/triage_messages.h describes. */
#include "patch/patches.h"
#include "replay/engine/build_faults.h"
#include "replay/engine/programs.h"
#include "replay/worker/server.h"

static void free_patches(void *patches)
{
    clr_patches_free(patches);
}

/* They are kept, so that the three requests for a program find one build. */
static struct clr_patches *patches_of(struct clr_server *server, struct clr_texts sets,
                                      struct clr_error *err)
{
    struct clr_patches *patches;

    if (server->free_state == free_patches)
        return server->state;
    patches = clr_server_patches(server, sets, err);
    if (patches && clr_patches_ready(patches, err) < 0)
        g_clear_pointer(&patches, clr_patches_free);
    if (patches)
        clr_server_keep(server, patches, free_patches);
    return patches;
}

static int share_text(struct clr_server *server, const char *text, struct clr_error *err)
{
    return clr_server_share(server, text, strlen(text), err);
}

static int share_code(struct clr_server *server, const struct clr_program *program,
                      struct clr_error *err)
{
    struct clr_build_facts facts = {.number = program->number, .form = program->form};

    if (clr_server_share(server, &facts, sizeof facts, err) < 0 ||
        clr_server_share(server, g_bytes_get_data(program->code, NULL),
                         g_bytes_get_size(program->code), err) < 0)
        return -1;
    return share_text(server, program->options, err);
}

static int share_log(struct clr_server *server, struct clr_program *program, struct clr_error *err)
{
    struct clr_error failure = {0};
    const struct clr_build *build = clr_program_build(server->device, program, &failure);
    const char *of_failure = clr_program_failure_log(server->device, program);
    g_autofree char *log = build ? clr_build_log(server->device, build->handle) : NULL;

    failure.message[strcspn(failure.message, "\n")] = '\0';
    if (share_text(server, failure.message, err) < 0)
        return -1;
    if (!log)
        return share_text(server, of_failure ? of_failure : "", err);
    return share_text(server, log, err);
}

static int share_binary(struct clr_server *server, struct clr_program *program,
                        struct clr_error *err)
{
    const struct clr_build *build = clr_program_build(server->device, program, err);
    g_autoptr(GBytes) binary = build ? clr_build_binary(build) : NULL;

    if (!binary)
        return -1;
    return clr_server_share(server, g_bytes_get_data(binary, NULL), g_bytes_get_size(binary), err);
}

int clr_serve_show_build(struct clr_server *server, const struct clr_show_build_message *request,
                         struct clr_error *err)
{
    struct clr_patches *patches = patches_of(server, request->sets, err);
    struct clr_program *program;

    if (!patches)
        return -1;
    if (request->index >= server->catalog.programs->len)
        return 0;
    program = clr_patches_program(patches, server->catalog.programs->pdata[request->index], err);
    if (!program)
        return -1;
    if (request->part == CLR_BUILD_CODE)
        return share_code(server, program, err);
    return (request->part == CLR_BUILD_LOG_TEXT ? share_log : share_binary)(server, program, err);
}
