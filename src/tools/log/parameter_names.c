#include "tools/log/parameter_names.h"

/* clang-format off */
#define ASK "param_name param_value_size param_value param_value_size_ret"
#define ORDER "num_events_in_wait_list event_wait_list event"
#define SYNC "num_sync_points_in_wait_list sync_point_wait_list sync_point mutable_handle"
#define ROW(function, names) {#function, names},

/* These are the names in Khronos's headers. */
static const struct {
    const char *function, *names;
} rows[] = {
    ROW(clGetPlatformIDs, "num_entries platforms num_platforms")
    ROW(clGetPlatformInfo, "platform " ASK)
    ROW(clGetDeviceIDs, "platform device_type num_entries devices num_devices")
    ROW(clGetDeviceInfo, "device " ASK)
    ROW(clGetDeviceAndHostTimer, "device device_timestamp host_timestamp")
    ROW(clGetHostTimer, "device host_timestamp")
    ROW(clGetExtensionFunctionAddress, "func_name")
    ROW(clGetExtensionFunctionAddressForPlatform, "platform func_name")
    ROW(clUnloadCompiler, "")
    ROW(clUnloadPlatformCompiler, "platform")
    ROW(clCreateSubDevices, "in_device properties num_devices out_devices num_devices_ret")
    ROW(clRetainDevice, "device")
    ROW(clReleaseDevice, "device")
    ROW(clCreateContext, "properties num_devices devices pfn_notify user_data errcode_ret")
    ROW(clCreateContextFromType, "properties device_type pfn_notify user_data errcode_ret")
    ROW(clRetainContext, "context")
    ROW(clReleaseContext, "context")
    ROW(clGetContextInfo, "context " ASK)
    ROW(clSetContextDestructorCallback, "context pfn_notify user_data")
    ROW(clCreateCommandQueue, "context device properties errcode_ret")
    ROW(clCreateCommandQueueWithProperties, "context device properties errcode_ret")
    ROW(clCreateCommandQueueWithPropertiesKHR, "context device properties errcode_ret")
    ROW(clSetDefaultDeviceCommandQueue, "context device command_queue")
    ROW(clRetainCommandQueue, "command_queue")
    ROW(clReleaseCommandQueue, "command_queue")
    ROW(clGetCommandQueueInfo, "command_queue " ASK)
    ROW(clFlush, "command_queue")
    ROW(clFinish, "command_queue")
    ROW(clCreateBuffer, "context flags size host_ptr errcode_ret")
    ROW(clCreateBufferWithProperties, "context properties flags size host_ptr errcode_ret")
    ROW(clCreateBufferWithPropertiesINTEL, "context properties flags size host_ptr errcode_ret")
    ROW(clCreateBufferNV, "context flags flags_NV size host_ptr errcode_ret")
    ROW(clCreateSubBuffer, "buffer flags buffer_create_type buffer_create_info errcode_ret")
    ROW(clCreateImage, "context flags image_format image_desc host_ptr errcode_ret")
    ROW(clCreateImageWithProperties,
        "context properties flags image_format image_desc host_ptr errcode_ret")
    ROW(clCreateImage2D,
        "context flags image_format image_width image_height image_row_pitch host_ptr "
        "errcode_ret")
    ROW(clCreateImage3D,
        "context flags image_format image_width image_height image_depth image_row_pitch "
        "image_slice_pitch host_ptr errcode_ret")
    ROW(clCreatePipe, "context flags pipe_packet_size pipe_max_packets properties errcode_ret")
    ROW(clRetainMemObject, "memobj")
    ROW(clReleaseMemObject, "memobj")
    ROW(clSetMemObjectDestructorCallback, "memobj pfn_notify user_data")
    ROW(clGetMemObjectInfo, "memobj " ASK)
    ROW(clGetImageInfo, "image " ASK)
    ROW(clGetPipeInfo, "pipe " ASK)
    ROW(clGetSupportedImageFormats,
        "context flags image_type num_entries image_formats num_image_formats")
    ROW(clCreateSampler, "context normalized_coords addressing_mode filter_mode errcode_ret")
    ROW(clCreateSamplerWithProperties, "context sampler_properties errcode_ret")
    ROW(clRetainSampler, "sampler")
    ROW(clReleaseSampler, "sampler")
    ROW(clGetSamplerInfo, "sampler " ASK)
    ROW(clCreateProgramWithSource, "context count strings lengths errcode_ret")
    ROW(clCreateProgramWithBinary,
        "context num_devices device_list lengths binaries binary_status errcode_ret")
    ROW(clCreateProgramWithBuiltInKernels,
        "context num_devices device_list kernel_names errcode_ret")
    ROW(clCreateProgramWithIL, "context il length errcode_ret")
    ROW(clCreateProgramWithILKHR, "context il length errcode_ret")
    ROW(clSetProgramSpecializationConstant, "program spec_id spec_size spec_value")
    ROW(clSetProgramReleaseCallback, "program pfn_notify user_data")
    ROW(clBuildProgram, "program num_devices device_list options pfn_notify user_data")
    ROW(clCompileProgram,
        "program num_devices device_list options num_input_headers input_headers "
        "header_include_names pfn_notify user_data")
    ROW(clLinkProgram,
        "context num_devices device_list options num_input_programs input_programs pfn_notify"
        " user_data errcode_ret")
    ROW(clRetainProgram, "program")
    ROW(clReleaseProgram, "program")
    ROW(clGetProgramInfo, "program " ASK)
    ROW(clGetProgramBuildInfo, "program device " ASK)
    ROW(clCreateKernel, "program kernel_name errcode_ret")
    ROW(clCreateKernelsInProgram, "program num_kernels kernels num_kernels_ret")
    ROW(clCloneKernel, "source_kernel errcode_ret")
    ROW(clRetainKernel, "kernel")
    ROW(clReleaseKernel, "kernel")
    ROW(clSetKernelArg, "kernel arg_index arg_size arg_value")
    ROW(clSetKernelArgSVMPointer, "kernel arg_index arg_value")
    ROW(clSetKernelExecInfo, "kernel param_name param_value_size param_value")
    ROW(clGetKernelInfo, "kernel " ASK)
    ROW(clGetKernelArgInfo, "kernel arg_indx " ASK)
    ROW(clGetKernelWorkGroupInfo, "kernel device " ASK)
    ROW(clGetKernelSubGroupInfo,
        "kernel device param_name input_value_size input_value param_value_size param_value "
        "param_value_size_ret")
    ROW(clGetKernelSubGroupInfoKHR,
        "in_kernel in_device param_name input_value_size input_value param_value_size "
        "param_value param_value_size_ret")
    ROW(clEnqueueNDRangeKernel,
        "command_queue kernel work_dim global_work_offset global_work_size local_work_size " ORDER)
    ROW(clEnqueueTask, "command_queue kernel " ORDER)
    ROW(clEnqueueNativeKernel,
        "command_queue user_func args cb_args num_mem_objects mem_list args_mem_loc " ORDER)
    ROW(clCreateUserEvent, "context errcode_ret")
    ROW(clSetUserEventStatus, "event execution_status")
    ROW(clSetEventCallback, "event command_exec_callback_type pfn_notify user_data")
    ROW(clWaitForEvents, "num_events event_list")
    ROW(clRetainEvent, "event")
    ROW(clReleaseEvent, "event")
    ROW(clGetEventInfo, "event " ASK)
    ROW(clGetEventProfilingInfo, "event " ASK)
    ROW(clEnqueueMarker, "command_queue event")
    ROW(clEnqueueBarrier, "command_queue")
    ROW(clEnqueueWaitForEvents, "command_queue num_events event_list")
    ROW(clEnqueueMarkerWithWaitList, "command_queue " ORDER)
    ROW(clEnqueueBarrierWithWaitList, "command_queue " ORDER)
    ROW(clEnqueueReadBuffer, "command_queue buffer blocking_read offset size ptr " ORDER)
    ROW(clEnqueueWriteBuffer, "command_queue buffer blocking_write offset size ptr " ORDER)
    ROW(clEnqueueReadBufferRect,
        "command_queue buffer blocking_read buffer_origin host_origin region buffer_row_pitch"
        " buffer_slice_pitch host_row_pitch host_slice_pitch ptr " ORDER)
    ROW(clEnqueueWriteBufferRect,
        "command_queue buffer blocking_write buffer_origin host_origin region "
        "buffer_row_pitch buffer_slice_pitch host_row_pitch host_slice_pitch ptr " ORDER)
    ROW(clEnqueueReadImage,
        "command_queue image blocking_read origin region row_pitch slice_pitch ptr " ORDER)
    ROW(clEnqueueWriteImage,
        "command_queue image blocking_write origin region input_row_pitch input_slice_pitch "
        "ptr " ORDER)
    ROW(clEnqueueCopyBuffer,
        "command_queue src_buffer dst_buffer src_offset dst_offset size " ORDER)
    ROW(clEnqueueCopyBufferRect,
        "command_queue src_buffer dst_buffer src_origin dst_origin region src_row_pitch "
        "src_slice_pitch dst_row_pitch dst_slice_pitch " ORDER)
    ROW(clEnqueueCopyImage, "command_queue src_image dst_image src_origin dst_origin region " ORDER)
    ROW(clEnqueueCopyImageToBuffer,
        "command_queue src_image dst_buffer src_origin region dst_offset " ORDER)
    ROW(clEnqueueCopyBufferToImage,
        "command_queue src_buffer dst_image src_offset dst_origin region " ORDER)
    ROW(clEnqueueFillBuffer, "command_queue buffer pattern pattern_size offset size " ORDER)
    ROW(clEnqueueFillImage, "command_queue image fill_color origin region " ORDER)
    ROW(clEnqueueMapBuffer,
        "command_queue buffer blocking_map map_flags offset size " ORDER " errcode_ret")
    ROW(clEnqueueMapImage,
        "command_queue image blocking_map map_flags origin region image_row_pitch "
        "image_slice_pitch " ORDER " errcode_ret")
    ROW(clEnqueueUnmapMemObject, "command_queue memobj mapped_ptr " ORDER)
    ROW(clEnqueueMigrateMemObjects, "command_queue num_mem_objects mem_objects flags " ORDER)
    ROW(clSVMAlloc, "context flags size alignment")
    ROW(clSVMFree, "context svm_pointer")
    ROW(clEnqueueSVMFree,
        "command_queue num_svm_pointers svm_pointers pfn_free_func user_data " ORDER)
    ROW(clEnqueueSVMMemcpy, "command_queue blocking_copy dst_ptr src_ptr size " ORDER)
    ROW(clEnqueueSVMMemFill, "command_queue svm_ptr pattern pattern_size size " ORDER)
    ROW(clEnqueueSVMMap, "command_queue blocking_map flags svm_ptr size " ORDER)
    ROW(clEnqueueSVMUnmap, "command_queue svm_ptr " ORDER)
    ROW(clEnqueueSVMMigrateMem, "command_queue num_svm_pointers svm_pointers sizes flags " ORDER)
    ROW(clHostMemAllocINTEL, "context properties size alignment errcode_ret")
    ROW(clDeviceMemAllocINTEL, "context device properties size alignment errcode_ret")
    ROW(clSharedMemAllocINTEL, "context device properties size alignment errcode_ret")
    ROW(clMemFreeINTEL, "context ptr")
    ROW(clMemBlockingFreeINTEL, "context ptr")
    ROW(clGetMemAllocInfoINTEL, "context ptr " ASK)
    ROW(clSetKernelArgMemPointerINTEL, "kernel arg_index arg_value")
    ROW(clEnqueueMemcpyINTEL, "command_queue blocking dst_ptr src_ptr size " ORDER)
    ROW(clEnqueueMemFillINTEL, "command_queue dst_ptr pattern pattern_size size " ORDER)
    ROW(clEnqueueMemsetINTEL, "command_queue dst_ptr value size " ORDER)
    ROW(clEnqueueMigrateMemINTEL, "command_queue ptr size flags " ORDER)
    ROW(clEnqueueMemAdviseINTEL, "command_queue ptr size advice " ORDER)
    ROW(clCreateCommandBufferKHR, "num_queues queues properties errcode_ret")
    ROW(clRetainCommandBufferKHR, "command_buffer")
    ROW(clReleaseCommandBufferKHR, "command_buffer")
    ROW(clFinalizeCommandBufferKHR, "command_buffer")
    ROW(clGetCommandBufferInfoKHR, "command_buffer " ASK)
    ROW(clEnqueueCommandBufferKHR, "num_queues queues command_buffer " ORDER)
    ROW(clUpdateMutableCommandsKHR, "command_buffer num_configs config_types configs")
    ROW(clCommandNDRangeKernelKHR,
        "command_buffer command_queue properties kernel work_dim global_work_offset "
        "global_work_size local_work_size " SYNC)
    ROW(clCommandBarrierWithWaitListKHR, "command_buffer command_queue properties " SYNC)
    ROW(clCommandCopyBufferKHR,
        "command_buffer command_queue properties src_buffer dst_buffer src_offset dst_offset "
        "size " SYNC)
    ROW(clCommandCopyBufferRectKHR,
        "command_buffer command_queue properties src_buffer dst_buffer src_origin dst_origin "
        "region src_row_pitch src_slice_pitch dst_row_pitch dst_slice_pitch " SYNC)
    ROW(clCommandCopyImageKHR,
        "command_buffer command_queue properties src_image dst_image src_origin dst_origin "
        "region " SYNC)
    ROW(clCommandCopyImageToBufferKHR,
        "command_buffer command_queue properties src_image dst_buffer src_origin region "
        "dst_offset " SYNC)
    ROW(clCommandCopyBufferToImageKHR,
        "command_buffer command_queue properties src_buffer dst_image src_offset dst_origin "
        "region " SYNC)
    ROW(clCommandFillBufferKHR,
        "command_buffer command_queue properties buffer pattern pattern_size offset size " SYNC)
    ROW(clCommandFillImageKHR,
        "command_buffer command_queue properties image fill_color origin region " SYNC)
    ROW(clCommandSVMMemcpyKHR, "command_buffer command_queue properties dst_ptr src_ptr size " SYNC)
    ROW(clCommandSVMMemFillKHR,
        "command_buffer command_queue properties svm_ptr pattern pattern_size size " SYNC)
};
/* clang-format on */

char **clr_parameter_names(const struct clr_function *function)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_auto(GStrv) known = NULL;

    for (size_t i = 0; i < CLR_COUNT(rows) && !known; i++)
        if (strcmp(rows[i].function, function->name) == 0)
            known = g_strsplit(rows[i].names, " ", 0);
    for (size_t i = 0; i < clr_parameter_count(function); i++) {
        g_autofree char *numbered = g_strdup_printf("argument%zu", i);

        g_strv_builder_add(names, known && i < g_strv_length(known) ? known[i] : numbered);
    }
    return g_strv_builder_end(names);
}
