#include "api/call.h"

#include "base/host.h"

void clr_begin_call(void)
{
    clr_enter_c_locale();
    clr_fill_standard_descriptors();
}

void clr_end_call(void)
{
    clr_restore_standard_descriptors();
    clr_leave_c_locale();
}
