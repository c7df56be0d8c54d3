/* Oclgrind's log. It must give the same errors whole and in pieces, each with valid texts. */
#include "fuzz.h"
#include "verify/oclgrind_log.h"

static void take(void *seen, const struct clr_oclgrind_error *error)
{
    const struct clr_oclgrind_place *places = error->places;
    g_autofree char *text = g_strjoin(
        "\n", error->text, error->kernel, error->space, places[0].work_item, places[0].instruction,
        places[0].file, places[1].work_item, places[1].instruction, places[1].file, NULL);

    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_string_append_printf(seen, "%d %zx %zu %zu %s\n", error->kind, error->address, places[0].line,
                           places[1].line, text);
}

static char *read_in_pieces(const char *bytes, size_t size, size_t piece)
{
    struct clr_oclgrind_log log = {.take = take, .context = g_string_new(NULL)};

    for (size_t done = 0; done < size; done += piece)
        clr_oclgrind_log_feed(&log, bytes + done, MIN(piece, size - done));
    clr_oclgrind_log_flush(&log);
    return g_string_free(log.context, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *whole = read_in_pieces((const char *)data, size, size);
    g_autofree char *in_pieces = read_in_pieces((const char *)data, size, 7);

    g_assert_cmpstr(whole, ==, in_pieces);
    return 0;
}
