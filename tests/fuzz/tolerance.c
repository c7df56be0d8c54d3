/* The lists of --ulp and its like. One that is read and written again must mean the same. */
#include "fuzz.h"
#include "verify/tolerances.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of(data, size);
    g_autofree char *list = NULL;
    struct clr_tolerances given = {0};
    struct clr_tolerances again = {0};
    struct clr_error err;

    if (clr_tolerances_add(&given, CLR_BOUND_ULP, text, &err) == 0) {
        list = clr_tolerances_list(&given, CLR_BOUND_ULP);
        g_assert_cmpint(clr_tolerances_add(&again, CLR_BOUND_ULP, list, &err), ==, 0);
        g_assert_true(clr_bounds_for(&given, "blur", NULL).ulp ==
                      clr_bounds_for(&again, "blur", NULL).ulp);
    }
    clr_tolerances_clear(&given);
    clr_tolerances_clear(&again);
    return 0;
}
