#include "replay/worker/check/simulated_findings.h"

#include <CL/cl.h>

/* The upper 16 bits of an address number its buffer, and the others are an offset. */
#define HALF_A_BUFFER (INT64_C(1) << 47)

enum { NO_ARGUMENT = -1 };

/* The first row of the error's kind whose words it has applies. */
static const struct advice {
    enum clr_oclgrind_kind kind;
    const char *words, *rule, *fix;
} advice[] = {
    {CLR_OCLGRIND_INVALID_ACCESS, "-only buffer", "invalid-access",
     "create the buffer with CL_MEM_READ_WRITE"},
    {CLR_OCLGRIND_INVALID_ACCESS, "aligned", "invalid-access",
     "keep the pointer a multiple of its type's size, or use vloadn and vstoren"},
    {CLR_OCLGRIND_INVALID_ACCESS, "", "invalid-access",
     "check the index before the access, or make the buffer or array larger"},
    {CLR_OCLGRIND_RACE, "local memory", "data-race",
     "put barrier(CLK_LOCAL_MEM_FENCE) between the accesses, or use atomics"},
    {CLR_OCLGRIND_RACE, "", "data-race",
     "give each work-item its own element, or use atomics; barrier(CLK_GLOBAL_MEM_FENCE) orders "
     "one work-group only"},
    {CLR_OCLGRIND_UNINITIALISED, "", "uninitialized-value",
     "give the private variables and the local memory that it comes from a value before their use"},
    {CLR_OCLGRIND_DIVERGENCE, "", "divergent-barrier",
     "let all work-items of a group reach the same barrier or copy, with the same arguments: move "
     "it out of the branch, and do not return before it"},
    {CLR_OCLGRIND_OTHER, "", "invalid-call",
     "call the built-in function as the standard says; wait once for each asynchronous copy"},
};

static const struct advice *advice_for(const struct clr_oclgrind_error *error)
{
    const struct advice *row = advice;

    while (row + 1 < advice + CLR_COUNT(advice) &&
           (row->kind != error->kind || !strstr(error->text, row->words)))
        row++;
    return row;
}

static bool has_word(const char *text, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = text; text && length && (at = strstr(at, word)); at++)
        if ((at == text || !(g_ascii_isalnum(at[-1]) || at[-1] == '_')) &&
            !(g_ascii_isalnum(at[length]) || at[length] == '_'))
            return true;
    return false;
}

/* Of several arguments in one buffer, it takes those whose bytes are nearest. */
static uint64_t distance_to(const struct clr_value *value, uint64_t start, uint64_t address)
{
    int64_t offset = (int64_t)(address - start);

    if (!start || offset <= -HALF_A_BUFFER || offset >= HALF_A_BUFFER)
        return UINT64_MAX;
    if (offset < 0)
        return (uint64_t)-offset;
    return (uint64_t)offset < value->memory->size ? 0 : (uint64_t)offset - value->memory->size + 1;
}

/* The lower it is, the better the argument fits the error. UINT64_MAX rules it out. */
static uint64_t misfit(const struct clr_value *value, uint64_t start, bool is_quoted,
                       const struct clr_oclgrind_error *error)
{
    uint64_t flags = value->kind == CLR_VALUE_MEMORY ? value->memory->flags : 0;
    uint64_t distance;

    /* The address of such an error is where the value goes, which is not what is wrong. */
    if (error->kind == CLR_OCLGRIND_UNINITIALISED && !strstr(error->text, "written to global"))
        return UINT64_MAX;
    if (strcmp(error->space, "local") == 0)
        return value->kind == CLR_VALUE_LOCAL && is_quoted ? 0 : UINT64_MAX;
    if (strstr(error->text, "read-only buffer"))
        return flags & CL_MEM_READ_ONLY ? !is_quoted : UINT64_MAX;
    if (strstr(error->text, "write-only buffer"))
        return flags & CL_MEM_WRITE_ONLY ? !is_quoted : UINT64_MAX;
    if (strcmp(error->space, "global") != 0 && strcmp(error->space, "constant") != 0)
        return UINT64_MAX;
    distance = distance_to(value, start, error->address);
    return distance == UINT64_MAX ? distance : 2 * distance + !is_quoted;
}

/* It names none if two fit equally well. */
static ssize_t find_argument(const struct clr_launch *launch, const uint64_t *addresses,
                             const char *quote, const struct clr_oclgrind_error *error)
{
    uint64_t least = UINT64_MAX;
    ssize_t best = NO_ARGUMENT;

    for (size_t i = 0; i < launch->kernel->count; i++) {
        uint64_t own = misfit(&launch->args[i], addresses[i],
                              has_word(quote, clr_argument_name(launch->kernel, i)), error);

        if (own <= least)
            best = own < least ? (ssize_t)i : NO_ARGUMENT;
        least = MIN(least, own);
    }
    return best;
}

static char *describe(const struct clr_oclgrind_error *error, const struct clr_value *argument,
                      uint64_t start)
{
    const struct clr_oclgrind_place *places = error->places;
    GString *text = g_string_new(error->text);

    if (*text->str)
        *text->str = g_ascii_tolower(*text->str);
    if (argument && start && *error->space)
        g_string_append_printf(text, ", at byte %zd of its %zu", (int64_t)(error->address - start),
                               argument->memory->size);
    if (*places[0].work_item && *places[1].work_item)
        g_string_append_printf(text, ", between work-items %s and %s", places[0].work_item,
                               places[1].work_item);
    else if (*places[0].work_item)
        g_string_append_printf(text, ", in work-item %s", places[0].work_item);
    return g_string_free(text, false);
}

static char *quote_of(const struct clr_inspection *inspection, const struct clr_launch *launch,
                      const struct clr_oclgrind_place *place)
{
    return clr_quote_line(launch->kernel->program, clr_included_file(inspection, place->file),
                          place->line);
}

/* The two sides of a race come in either order, and are one finding, at the earlier line. */
void clr_report_simulated(struct clr_inspection *inspection, const struct clr_launch *launch,
                          const uint64_t *addresses, const struct clr_oclgrind_error *error)
{
    const struct clr_oclgrind_place *places = error->places;
    bool is_swapped = places[1].line && (!places[0].line || places[1].line < places[0].line);
    const struct clr_oclgrind_place *first = &places[is_swapped];
    const struct clr_oclgrind_place *second = &places[!is_swapped];
    const struct advice *row = advice_for(error);
    g_autofree char *quote = quote_of(inspection, launch, first);
    g_autofree char *other = quote_of(inspection, launch, second);
    g_autofree char *detail = NULL;
    g_autofree char *message = NULL;
    ssize_t index = find_argument(launch, addresses, quote, error);
    struct clr_site site = index < 0 ? clr_kernel_site(row->rule, launch->kernel)
                                     : clr_argument_site(row->rule, launch->kernel, (size_t)index);

    if (second->line && (second->line != first->line || strcmp(second->file, first->file) != 0))
        detail = g_strdup_printf("%s%sand line %zu%s%s", quote ? quote : "", quote ? "\n" : "",
                                 second->line, other ? ": " : "", other ? other : "");
    message = index < 0 ? describe(error, NULL, 0)
                        : describe(error, &launch->args[index], addresses[index]);
    site.launch = launch;
    site.file = clr_included_file(inspection, first->file);
    site.line = first->line;
    site.detail = detail ? detail : quote;
    clr_report_finding(inspection, site, row->fix, "%s", message);
}
