#include "verify/oclgrind_log.h"

#include "base/error.h"

#include <string.h>

static const struct {
    const char *start;
    enum clr_oclgrind_kind kind;
} headlines[] = {
    {"Invalid read", CLR_OCLGRIND_INVALID_ACCESS},
    {"Invalid write", CLR_OCLGRIND_INVALID_ACCESS},
    {"Invalid memory", CLR_OCLGRIND_INVALID_ACCESS},
    {"Index (", CLR_OCLGRIND_INVALID_ACCESS},
    {"Unaligned address", CLR_OCLGRIND_INVALID_ACCESS},
    {"Read-write data race", CLR_OCLGRIND_RACE},
    {"Write-write data race", CLR_OCLGRIND_RACE},
    {"Uninitialized", CLR_OCLGRIND_UNINITIALISED},
    {"Controlflow depends on uninitialized", CLR_OCLGRIND_UNINITIALISED},
    {"Instruction depends on an uninitialized", CLR_OCLGRIND_UNINITIALISED},
    {"Work-group divergence", CLR_OCLGRIND_DIVERGENCE},
    {"OCLGRIND FATAL ERROR", CLR_OCLGRIND_GIVES_UP},
};

/* Returns what follows `start` and any spaces, or NULL if the line starts otherwise. */
static const char *after(const char *line, const char *start)
{
    return g_str_has_prefix(line, start) ? line + strlen(start) + strspn(line + strlen(start), " ")
                                         : NULL;
}

/* The copy stops before a character that is broken, or does not fit. */
static void copy(char *to, size_t room, const char *from, size_t length)
{
    const char *end;

    g_utf8_validate_len(from, MIN(length, room - 1), &end);
    memcpy(to, from, (size_t)(end - from));
    to[end - from] = '\0';
}

#define COPY(to, from, length) copy(to, sizeof(to), from, length)

static void give(struct clr_oclgrind_log *log)
{
    /* Only a message about a kernel is an error. */
    if (log->has_error && *log->error.kernel)
        log->take(log->context, &log->error);
    log->has_error = false;
}

/* One that has an address ends as in "at global memory address 0x1000000000010". */
static void read_headline(struct clr_oclgrind_log *log, const char *line)
{
    static const char marker[] = " memory address 0x";
    struct clr_oclgrind_error *error = &log->error;
    const char *address = strstr(line, marker);
    const char *space = address;

    *error = (struct clr_oclgrind_error){.kind = CLR_OCLGRIND_OTHER};
    for (size_t i = 0; i < CLR_COUNT(headlines); i++)
        if (g_str_has_prefix(line, headlines[i].start))
            error->kind = headlines[i].kind;
    COPY(error->text, line, address ? (size_t)(address - line) + strlen(" memory") : strlen(line));
    if (address) {
        while (space > line && space[-1] != ' ')
            space--;
        COPY(error->space, space, (size_t)(address - space));
        error->address = g_ascii_strtoull(address + strlen(marker), NULL, 16);
    }
    log->place = 0;
    log->has_error = true;
    log->awaits_instruction = log->awaits_quote = false;
    log->awaits_reason = error->kind == CLR_OCLGRIND_GIVES_UP;
}

/* The rest is as in "2 (column 5) of input.cl:". */
static void read_position(struct clr_oclgrind_place *place, const char *rest)
{
    const char *file = strstr(rest, " of ");

    place->line = g_ascii_strtoull(rest, NULL, 10);
    if (file && g_str_has_suffix(file, ":"))
        COPY(place->file, file + strlen(" of "), strlen(file) - strlen(" of :"));
}

static bool read_entity(struct clr_oclgrind_log *log, const char *line)
{
    static const char *const labels[] = {"Entity:", "Work-item:", "First entity:", "Second entity:",
                                         "Previous work-items executed:"};
    enum { FIRST_OF_SECOND_PLACE = 3 };

    for (size_t i = 0; i < CLR_COUNT(labels); i++) {
        const char *rest = after(line, labels[i]);
        const char *id = rest ? after(rest, "Global") : NULL;

        if (!rest)
            continue;
        log->place = i >= FIRST_OF_SECOND_PLACE;
        log->awaits_instruction = true;
        if (id)
            COPY(log->error.places[log->place].work_item, id, strcspn(id, " "));
        return true;
    }
    return false;
}

static void read_detail(struct clr_oclgrind_log *log, const char *line)
{
    struct clr_oclgrind_error *error = &log->error;
    struct clr_oclgrind_place *place = &error->places[log->place];
    const char *rest;

    if (log->awaits_quote) {
        log->awaits_quote = false;
    } else if (log->awaits_instruction) {
        log->awaits_instruction = false;
        line += strspn(line, " ");
        COPY(place->instruction, line, strlen(line));
    } else if ((rest = after(line, "Kernel:"))) {
        COPY(error->kernel, rest, strlen(rest));
    } else if ((rest = after(line, "At line"))) {
        read_position(place, rest);
        log->awaits_quote = true;
    } else if (!read_entity(log, line) && (rest = after(line, "Only"))) {
        g_autofree char *text = g_strconcat(error->text, ": only ", rest, NULL);

        COPY(error->text, text, strlen(text));
        log->awaits_instruction = true;
    }
}

/* A message is a headline and then indented lines. That of a fatal error has a reason between. */
static void read_line(struct clr_oclgrind_log *log, const char *line)
{
    const char *content = line + strspn(line, "\t");

    if (!*content)
        return;
    if (log->has_error && log->awaits_reason) {
        log->awaits_reason = false;
        COPY(log->error.text, content, strlen(content));
    } else if (content == line) {
        give(log);
        read_headline(log, line);
    } else if (log->has_error) {
        read_detail(log, content);
    }
}

void clr_oclgrind_log_feed(struct clr_oclgrind_log *log, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n') {
            log->line[log->length] = '\0';
            log->length = 0;
            read_line(log, log->line);
        } else if (log->length < sizeof log->line - 1) {
            log->line[log->length++] = bytes[i];
        }
    }
}

void clr_oclgrind_log_flush(struct clr_oclgrind_log *log)
{
    if (!log->length)
        give(log);
}
