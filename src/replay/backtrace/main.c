/* clreplay-backtrace: turns the page of a dead worker into the JSON of report/backtrace.h. A
 * hostile trace can choose the files that it names, and write some, so a session runs this confined
 * as that worker was.
 *
 * Usage: clreplay-backtrace WORKER <PAGE */
#include "base/symbols/symbols.h"
#include "replay/protocol/stacks.h"

#include <jansson.h>
#include <unistd.h>

enum { MAX_INLINED = 8, MAX_UNPACKED = 256 << 20, MAX_NAME = 300 };

struct reader {
    const struct clr_stacks *stacks;
    const char *worker;
    struct clr_symbols *symbols;
};

/* Returns NULL for code that lies in no file. */
static const char *path_of(const struct reader *reader, const struct clr_frame *frame)
{
    if (frame->module == CLR_IN_WORKER)
        return reader->worker;
    return frame->module >= 0 && frame->module < CLR_MODULE_ROOM
               ? reader->stacks->modules + frame->module
               : NULL;
}

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static json_t *json_name(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, (gssize)strnlen(name, MAX_NAME));

    for (char *at = valid; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = '?';
    return *valid ? json_string(valid) : json_null();
}

/* Only the names of files are kept, since backtraces go into reports for others. */
static void add_frames(const struct reader *reader, const struct clr_stack *stack, size_t index,
                       json_t *frames)
{
    const struct clr_frame *frame = &stack->frames[index];
    const char *path = path_of(reader, frame);
    struct clr_source_place places[MAX_INLINED];
    size_t count = clr_module_find(path ? clr_symbols_module(reader->symbols, path) : NULL,
                                   frame->address - (index > 0), places, MAX_INLINED);

    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            frames,
            json_pack("{so so so so so sb}", "library", json_name(path ? base_name(path) : ""),
                      "offset", path ? json_integer((json_int_t)frame->address) : json_null(),
                      "symbol", json_name(places[i].function), "file",
                      json_name(base_name(places[i].file)), "line",
                      places[i].line ? json_integer(places[i].line) : json_null(), "inlined",
                      i + 1 < count));
}

static bool is_own(const struct reader *reader, const struct clr_frame *frame)
{
    static const char *const runtimes[] = {"libc.so", "libglib-", "libuv.so", "libasan.so"};
    const char *path = path_of(reader, frame);

    for (size_t i = 0; path && i < CLR_COUNT(runtimes); i++)
        if (g_str_has_prefix(base_name(path), runtimes[i]))
            return true;
    return frame->module == CLR_IN_WORKER;
}

/* The frames that have only started the thread or called the driver tell nothing of a fault in it.
 * Returns the number of the others. */
static size_t depth_in_driver(const struct reader *reader, const struct clr_stack *stack)
{
    size_t count = MIN(stack->count, CLR_MAX_FRAMES);

    while (count && is_own(reader, &stack->frames[count - 1]))
        count--;
    return count;
}

/* Threads that stand in the same place are listed once. */
static void add_thread(const struct reader *reader, const struct clr_stack *stack, json_t *threads)
{
    size_t depth = depth_in_driver(reader, stack);
    json_t *frames = json_array();
    json_t *thread;
    size_t index;

    for (size_t i = 0; i < (depth ? depth : MIN(stack->count, CLR_MAX_FRAMES)); i++)
        add_frames(reader, stack, i, frames);
    json_array_foreach(threads, index, thread)
    {
        json_t *count = json_object_get(thread, "count");

        if (stack->is_main || json_is_true(json_object_get(thread, "main")) ||
            !json_equal(json_object_get(thread, "frames"), frames))
            continue;
        json_integer_set(count, json_integer_value(count) + 1);
        json_decref(frames);
        return;
    }
    json_array_insert_new(
        threads, stack->is_main ? 0 : json_array_size(threads),
        json_pack("{si sb so}", "count", 1, "main", stack->is_main != 0, "frames", frames));
}

int main(int argc, char **argv)
{
    g_autofree struct clr_worker_page *page = g_new0(struct clr_worker_page, 1);
    struct reader reader = {.stacks = &page->stacks, .worker = argv[argc - 1]};
    json_auto_t *threads = json_array();

    if (argc != 2 || pread(STDIN_FILENO, page, sizeof *page, 0) != (ssize_t)sizeof *page) {
        fputs("clreplay-backtrace is started by clreplay\n", stderr);
        return CLR_BAD_INPUT;
    }
    page->stacks.modules[CLR_MODULE_ROOM - 1] = '\0';
    reader.symbols = clr_symbols_new(MAX_UNPACKED);
    for (size_t i = 0; i < MIN(page->stacks.count, CLR_MAX_STACKS); i++) {
        const struct clr_stack *stack = &page->stacks.stacks[i];

        /* The worker's idle threads are no part of a hang. */
        if (page->stacks.signal || stack->is_main || depth_in_driver(&reader, stack))
            add_thread(&reader, stack, threads);
    }
    clr_symbols_free(reader.symbols);
    return json_dumpf(threads, stdout, JSON_COMPACT) < 0 ? CLR_FAILED : CLR_OK;
}
