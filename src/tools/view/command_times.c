#include "tools/view/command_times.h"

#include "report/viewer_page.h"
#include "tools/view/compact_numbers.h"

#include <stdbool.h>

struct interval {
    uint64_t start, end;
    bool is_known;
};

GArray *clr_command_times_new(void)
{
    return g_array_new(false, true, sizeof(struct interval));
}

void clr_command_times_add(GArray *times, guint row, uint64_t start, uint64_t end)
{
    struct interval *own;

    if (end < start)
        return;
    g_array_set_size(times, MAX(times->len, row + 1));
    own = &g_array_index(times, struct interval, row);
    *own = (struct interval){.start = own->is_known ? MIN(own->start, start) : start,
                             .end = MAX(own->end, end),
                             .is_known = true};
}

void clr_command_times_write(const GArray *times, GString *page, const char *id)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    uint64_t previous = 0;

    for (guint i = 0; i < times->len; i++) {
        const struct interval *own = &g_array_index(times, struct interval, i);

        clr_put_number(bytes, own->is_known ? 1 + own->end - own->start : 0);
        if (!own->is_known)
            continue;
        clr_put_step(bytes, previous, own->start);
        previous = own->end;
    }
    clr_add_block(page, id, bytes->str, bytes->len);
}
