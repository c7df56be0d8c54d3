/* The file of `sweep --best`. One that is read has all that `apply` relies on. */
#include "tools/tuned/winners.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of(data, size);
    struct clr_winners winners;
    struct clr_error err;
    bool is_read = clr_winners_parse(&winners, text, strlen(text), &err) == 0;

    for (size_t i = 0; is_read && i < winners.count; i++) {
        const struct clr_winner *winner = &winners.items[i];

        g_assert_true(winner->device && winner->set[0] && winner->count);
        for (size_t j = 0; j < winner->count; j++)
            g_assert_cmpuint(winner->launches[j].range.dimensions - 1, <, 3);
    }
    clr_winners_clear(&winners);
    return 0;
}
