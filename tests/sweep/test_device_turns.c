/* However the threads interleave, one that is alone on a device meets no other. */
#include "support/unit.h"
#include "tools/sweep/device_turns.h"

enum { THREADS = 4, ROUNDS = 100 };

static struct clr_device_turns turns;
static _Atomic int inside, meetings;

static void *take_turns(void *unused)
{
    for (int i = 0; i < 2 * ROUNDS; i++) {
        bool is_alone = i % 2;

        clr_turn_begin(&turns, is_alone);
        inside++;
        g_usleep(1);
        if (is_alone && inside > 1)
            meetings++;
        inside--;
        clr_turn_end(&turns, is_alone);
    }
    return unused;
}

static void a_timed_replay_is_alone(void **state)
{
    GThread *threads[THREADS];

    (void)state;
    for (int i = 0; i < THREADS; i++)
        threads[i] = g_thread_new("job", take_turns, NULL);
    for (int i = 0; i < THREADS; i++)
        g_thread_join(threads[i]);
    assert_int_equal(meetings, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_timed_replay_is_alone)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
