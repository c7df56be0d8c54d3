#include "record/layer/hooks/signatures.h"

void hook_signatures(cl_icd_dispatch *table, const struct signature *signatures, size_t count,
                     any_function hook)
{
    for (const struct signature *call = signatures; call < signatures + count; call++) {
        struct hook named = {.name = call->name, .function = hook, .detail = call};
        any_function function;

        if (!call->slot) {
            wrap_extension(named);
            continue;
        }
        memcpy(&function, (const char *)&next + call->slot, sizeof function);
        function = intercept(named, function);
        memcpy((char *)table + call->slot, &function, sizeof function);
    }
}

void find_arguments(struct arguments *arguments, const struct signature *signature,
                    uintptr_t *words)
{
    *arguments = (struct arguments){.rest = words};
    for (const enum role *role = signature->roles; *role != NO_MORE; role++)
        arguments->at[*role] = arguments->rest++;
}
