/* The structs of cl_khr_command_buffer_mutable_dispatch from version 0.9.2 on. Headers differ. */
#ifndef CLR_EXPORTED_UPDATES_H
#define CLR_EXPORTED_UPDATES_H

#include "calls.h"

/* This is cl_mutable_dispatch_arg_khr. */
struct updated_argument {
    cl_uint arg_index;
    size_t arg_size;
    const void *arg_value;
};

/* This is cl_mutable_dispatch_config_khr. */
struct update {
    void *command;
    cl_uint num_args, num_svm_args, num_exec_infos, work_dim;
    const struct updated_argument *arg_list, *arg_svm_list;
    const void *exec_info_list;
    const size_t *global_work_offset, *global_work_size, *local_work_size;
};

/* Each is CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR, which is 0. */
#define UPDATE_TYPES(count) new_list(NULL, (count) * sizeof(cl_uint))

#endif
