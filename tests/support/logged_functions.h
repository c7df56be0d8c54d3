/* The functions that logging_layer.c logs: the name, the result and the parameters of each.
 * This follows the Khronos headers. It must not be derived from clreplay's own table. */
#ifndef TESTS_SUPPORT_LOGGED_FUNCTIONS_H
#define TESTS_SUPPORT_LOGGED_FUNCTIONS_H

enum kind {
    VOID,
    IGNORED,
    GIVEN, /* The log says only whether this pointer is NULL. */
    STATUS,
    INT,
    UINT,
    SIZE,
    COUNT, /* It is the length of the lists after it. */
    HANDLE,
    HANDLES,
    ADDRESS,
    ADDRESSES,
    SYNC_POINTS, /* The driver chooses these numbers, so the log has them as handles. */
    SIZES,
    PAIR,
    TRIPLE,
    FORMAT,
    SHAPE,
    PROPERTIES,
    NEWER_PROPERTIES, /* Command buffers have this parameter from version 0.9.5 on. */
    PARTITION,
    TEXT,
    TEXTS,
    VALUE,   /* Its size comes before it. */
    PATTERN, /* Its size comes after it. */
    COLOR,
    ON_OBJECT, /* These three are callbacks. Their user data comes after them. */
    ON_EVENT,
    ON_FREE,
    ERROR_OUT,
    EVENT_OUT,
    SYNC_POINT_OUT,
    HANDLES_OUT, /* The parameter after it gets their number. */
    ANSWER,      /* It comes after the name of the query and the room for the answer. */
    FUNCTION,
};

/* clang-format off */
#define QUERY UINT, SIZE, ANSWER, GIVEN
#define EVENTS COUNT, HANDLES, EVENT_OUT
#define COMMAND HANDLE, HANDLE, NEWER_PROPERTIES
#define POINTS COUNT, SYNC_POINTS, SYNC_POINT_OUT, GIVEN
#define RECTANGLES TRIPLE, TRIPLE, TRIPLE, SIZE, SIZE, SIZE, SIZE

#define CORE_FUNCTIONS(F) \
    F(clGetPlatformIDs, STATUS, UINT, GIVEN, GIVEN) \
    F(clGetPlatformInfo, STATUS, HANDLE, QUERY) \
    F(clGetDeviceIDs, STATUS, HANDLE, SIZE, UINT, GIVEN, GIVEN) \
    F(clGetDeviceInfo, STATUS, HANDLE, QUERY) \
    F(clGetDeviceAndHostTimer, STATUS, HANDLE, GIVEN, GIVEN) \
    F(clGetHostTimer, STATUS, HANDLE, GIVEN) \
    F(clGetExtensionFunctionAddress, FUNCTION, TEXT) \
    F(clGetExtensionFunctionAddressForPlatform, FUNCTION, HANDLE, TEXT) \
    F(clUnloadCompiler, STATUS, VOID) \
    F(clUnloadPlatformCompiler, STATUS, HANDLE) \
    F(clCreateSubDevices, STATUS, HANDLE, PARTITION, COUNT, HANDLES_OUT, GIVEN) \
    F(clRetainDevice, STATUS, HANDLE) \
    F(clReleaseDevice, STATUS, HANDLE) \
    F(clCreateContext, HANDLE, PROPERTIES, COUNT, HANDLES, GIVEN, GIVEN, ERROR_OUT) \
    F(clCreateContextFromType, HANDLE, PROPERTIES, SIZE, GIVEN, GIVEN, ERROR_OUT) \
    F(clRetainContext, STATUS, HANDLE) \
    F(clReleaseContext, STATUS, HANDLE) \
    F(clGetContextInfo, STATUS, HANDLE, QUERY) \
    F(clSetContextDestructorCallback, STATUS, HANDLE, ON_OBJECT, IGNORED) \
    F(clCreateCommandQueue, HANDLE, HANDLE, HANDLE, SIZE, ERROR_OUT) \
    F(clCreateCommandQueueWithProperties, HANDLE, HANDLE, HANDLE, PROPERTIES, ERROR_OUT) \
    F(clSetCommandQueueProperty, STATUS, HANDLE, SIZE, UINT, GIVEN) \
    F(clSetDefaultDeviceCommandQueue, STATUS, HANDLE, HANDLE, HANDLE) \
    F(clRetainCommandQueue, STATUS, HANDLE) \
    F(clReleaseCommandQueue, STATUS, HANDLE) \
    F(clGetCommandQueueInfo, STATUS, HANDLE, QUERY) \
    F(clFlush, STATUS, HANDLE) \
    F(clFinish, STATUS, HANDLE) \
    F(clCreateBuffer, HANDLE, HANDLE, SIZE, SIZE, ADDRESS, ERROR_OUT) \
    F(clCreateBufferWithProperties, HANDLE, HANDLE, PROPERTIES, SIZE, SIZE, ADDRESS, ERROR_OUT) \
    F(clCreateSubBuffer, HANDLE, HANDLE, SIZE, UINT, PAIR, ERROR_OUT) \
    F(clCreateImage, HANDLE, HANDLE, SIZE, FORMAT, SHAPE, ADDRESS, ERROR_OUT) \
    F(clCreateImageWithProperties, HANDLE, HANDLE, PROPERTIES, SIZE, FORMAT, SHAPE, ADDRESS, \
      ERROR_OUT) \
    F(clCreateImage2D, HANDLE, HANDLE, SIZE, FORMAT, SIZE, SIZE, SIZE, ADDRESS, ERROR_OUT) \
    F(clCreateImage3D, HANDLE, HANDLE, SIZE, FORMAT, SIZE, SIZE, SIZE, SIZE, SIZE, ADDRESS, \
      ERROR_OUT) \
    F(clCreatePipe, HANDLE, HANDLE, SIZE, UINT, UINT, PROPERTIES, ERROR_OUT) \
    F(clRetainMemObject, STATUS, HANDLE) \
    F(clReleaseMemObject, STATUS, HANDLE) \
    F(clSetMemObjectDestructorCallback, STATUS, HANDLE, ON_OBJECT, IGNORED) \
    F(clGetMemObjectInfo, STATUS, HANDLE, QUERY) \
    F(clGetImageInfo, STATUS, HANDLE, QUERY) \
    F(clGetPipeInfo, STATUS, HANDLE, QUERY) \
    F(clGetSupportedImageFormats, STATUS, HANDLE, SIZE, UINT, UINT, GIVEN, GIVEN) \
    F(clCreateSampler, HANDLE, HANDLE, UINT, UINT, UINT, ERROR_OUT) \
    F(clCreateSamplerWithProperties, HANDLE, HANDLE, PROPERTIES, ERROR_OUT) \
    F(clRetainSampler, STATUS, HANDLE) \
    F(clReleaseSampler, STATUS, HANDLE) \
    F(clGetSamplerInfo, STATUS, HANDLE, QUERY) \
    F(clCreateProgramWithSource, HANDLE, HANDLE, IGNORED, GIVEN, IGNORED, ERROR_OUT) \
    F(clCreateProgramWithBinary, HANDLE, HANDLE, COUNT, HANDLES, SIZES, GIVEN, GIVEN, ERROR_OUT) \
    F(clCreateProgramWithBuiltInKernels, HANDLE, HANDLE, COUNT, HANDLES, TEXT, ERROR_OUT) \
    F(clCreateProgramWithIL, HANDLE, HANDLE, GIVEN, SIZE, ERROR_OUT) \
    F(clSetProgramSpecializationConstant, STATUS, HANDLE, UINT, SIZE, VALUE) \
    F(clSetProgramReleaseCallback, STATUS, HANDLE, ON_OBJECT, IGNORED) \
    F(clBuildProgram, STATUS, HANDLE, COUNT, HANDLES, TEXT, ON_OBJECT, IGNORED) \
    F(clCompileProgram, STATUS, HANDLE, COUNT, HANDLES, TEXT, COUNT, HANDLES, TEXTS, ON_OBJECT, \
      IGNORED) \
    F(clLinkProgram, HANDLE, HANDLE, COUNT, HANDLES, TEXT, COUNT, HANDLES, ON_OBJECT, IGNORED, \
      ERROR_OUT) \
    F(clRetainProgram, STATUS, HANDLE) \
    F(clReleaseProgram, STATUS, HANDLE) \
    F(clGetProgramInfo, STATUS, HANDLE, QUERY) \
    F(clGetProgramBuildInfo, STATUS, HANDLE, HANDLE, QUERY) \
    F(clCreateKernel, HANDLE, HANDLE, TEXT, ERROR_OUT) \
    F(clCreateKernelsInProgram, STATUS, HANDLE, COUNT, HANDLES_OUT, GIVEN) \
    F(clCloneKernel, HANDLE, HANDLE, ERROR_OUT) \
    F(clRetainKernel, STATUS, HANDLE) \
    F(clReleaseKernel, STATUS, HANDLE) \
    F(clSetKernelArg, STATUS, HANDLE, UINT, SIZE, VALUE) \
    F(clSetKernelArgSVMPointer, STATUS, HANDLE, UINT, ADDRESS) \
    F(clSetKernelExecInfo, STATUS, HANDLE, UINT, SIZE, VALUE) \
    F(clGetKernelInfo, STATUS, HANDLE, QUERY) \
    F(clGetKernelArgInfo, STATUS, HANDLE, UINT, QUERY) \
    F(clGetKernelWorkGroupInfo, STATUS, HANDLE, HANDLE, QUERY) \
    F(clGetKernelSubGroupInfo, STATUS, HANDLE, HANDLE, UINT, SIZE, VALUE, SIZE, GIVEN, GIVEN) \
    F(clGetKernelSubGroupInfoKHR, STATUS, HANDLE, HANDLE, UINT, SIZE, VALUE, SIZE, GIVEN, GIVEN) \
    F(clEnqueueNDRangeKernel, STATUS, HANDLE, HANDLE, COUNT, SIZES, SIZES, SIZES, EVENTS) \
    F(clEnqueueTask, STATUS, HANDLE, HANDLE, EVENTS) \
    F(clEnqueueNativeKernel, STATUS, HANDLE, GIVEN, GIVEN, SIZE, COUNT, HANDLES, GIVEN, EVENTS) \
    F(clCreateUserEvent, HANDLE, HANDLE, ERROR_OUT) \
    F(clSetUserEventStatus, STATUS, HANDLE, INT) \
    F(clSetEventCallback, STATUS, HANDLE, INT, ON_EVENT, IGNORED) \
    F(clWaitForEvents, STATUS, COUNT, HANDLES) \
    F(clRetainEvent, STATUS, HANDLE) \
    F(clReleaseEvent, STATUS, HANDLE) \
    F(clGetEventInfo, STATUS, HANDLE, QUERY) \
    F(clGetEventProfilingInfo, STATUS, HANDLE, QUERY) \
    F(clEnqueueMarker, STATUS, HANDLE, EVENT_OUT) \
    F(clEnqueueBarrier, STATUS, HANDLE) \
    F(clEnqueueWaitForEvents, STATUS, HANDLE, COUNT, HANDLES) \
    F(clEnqueueMarkerWithWaitList, STATUS, HANDLE, EVENTS) \
    F(clEnqueueBarrierWithWaitList, STATUS, HANDLE, EVENTS) \
    F(clEnqueueReadBuffer, STATUS, HANDLE, HANDLE, UINT, SIZE, SIZE, ADDRESS, EVENTS) \
    F(clEnqueueWriteBuffer, STATUS, HANDLE, HANDLE, UINT, SIZE, SIZE, ADDRESS, EVENTS) \
    F(clEnqueueReadBufferRect, STATUS, HANDLE, HANDLE, UINT, RECTANGLES, ADDRESS, EVENTS) \
    F(clEnqueueWriteBufferRect, STATUS, HANDLE, HANDLE, UINT, RECTANGLES, ADDRESS, EVENTS) \
    F(clEnqueueReadImage, STATUS, HANDLE, HANDLE, UINT, TRIPLE, TRIPLE, SIZE, SIZE, ADDRESS, \
      EVENTS) \
    F(clEnqueueWriteImage, STATUS, HANDLE, HANDLE, UINT, TRIPLE, TRIPLE, SIZE, SIZE, ADDRESS, \
      EVENTS) \
    F(clEnqueueCopyBuffer, STATUS, HANDLE, HANDLE, HANDLE, SIZE, SIZE, SIZE, EVENTS) \
    F(clEnqueueCopyBufferRect, STATUS, HANDLE, HANDLE, HANDLE, RECTANGLES, EVENTS) \
    F(clEnqueueCopyImage, STATUS, HANDLE, HANDLE, HANDLE, TRIPLE, TRIPLE, TRIPLE, EVENTS) \
    F(clEnqueueCopyImageToBuffer, STATUS, HANDLE, HANDLE, HANDLE, TRIPLE, TRIPLE, SIZE, EVENTS) \
    F(clEnqueueCopyBufferToImage, STATUS, HANDLE, HANDLE, HANDLE, SIZE, TRIPLE, TRIPLE, EVENTS) \
    F(clEnqueueFillBuffer, STATUS, HANDLE, HANDLE, PATTERN, SIZE, SIZE, SIZE, EVENTS) \
    F(clEnqueueFillImage, STATUS, HANDLE, HANDLE, COLOR, TRIPLE, TRIPLE, EVENTS) \
    F(clEnqueueMapBuffer, ADDRESS, HANDLE, HANDLE, UINT, SIZE, SIZE, SIZE, EVENTS, ERROR_OUT) \
    F(clEnqueueMapImage, ADDRESS, HANDLE, HANDLE, UINT, SIZE, TRIPLE, TRIPLE, GIVEN, GIVEN, \
      EVENTS, ERROR_OUT) \
    F(clEnqueueUnmapMemObject, STATUS, HANDLE, HANDLE, ADDRESS, EVENTS) \
    F(clEnqueueMigrateMemObjects, STATUS, HANDLE, COUNT, HANDLES, SIZE, EVENTS) \
    F(clSVMAlloc, ADDRESS, HANDLE, SIZE, SIZE, UINT) \
    F(clSVMFree, VOID, HANDLE, ADDRESS) \
    F(clEnqueueSVMFree, STATUS, HANDLE, COUNT, ADDRESSES, ON_FREE, IGNORED, EVENTS) \
    F(clEnqueueSVMMemcpy, STATUS, HANDLE, UINT, ADDRESS, ADDRESS, SIZE, EVENTS) \
    F(clEnqueueSVMMemFill, STATUS, HANDLE, ADDRESS, PATTERN, SIZE, SIZE, EVENTS) \
    F(clEnqueueSVMMap, STATUS, HANDLE, UINT, SIZE, ADDRESS, SIZE, EVENTS) \
    F(clEnqueueSVMUnmap, STATUS, HANDLE, ADDRESS, EVENTS) \
    F(clEnqueueSVMMigrateMem, STATUS, HANDLE, COUNT, ADDRESSES, SIZES, SIZE, EVENTS)

#define EXTENSION_FUNCTIONS(F) \
    F(clCreateCommandQueueWithPropertiesKHR, HANDLE, HANDLE, HANDLE, PROPERTIES, ERROR_OUT) \
    F(clCreateProgramWithILKHR, HANDLE, HANDLE, GIVEN, SIZE, ERROR_OUT) \
    F(clCreateBufferWithPropertiesINTEL, HANDLE, HANDLE, PROPERTIES, SIZE, SIZE, ADDRESS, \
      ERROR_OUT) \
    F(clHostMemAllocINTEL, ADDRESS, HANDLE, PROPERTIES, SIZE, UINT, ERROR_OUT) \
    F(clDeviceMemAllocINTEL, ADDRESS, HANDLE, HANDLE, PROPERTIES, SIZE, UINT, ERROR_OUT) \
    F(clSharedMemAllocINTEL, ADDRESS, HANDLE, HANDLE, PROPERTIES, SIZE, UINT, ERROR_OUT) \
    F(clMemFreeINTEL, STATUS, HANDLE, ADDRESS) \
    F(clMemBlockingFreeINTEL, STATUS, HANDLE, ADDRESS) \
    F(clGetMemAllocInfoINTEL, STATUS, HANDLE, ADDRESS, QUERY) \
    F(clSetKernelArgMemPointerINTEL, STATUS, HANDLE, UINT, ADDRESS) \
    F(clEnqueueMemcpyINTEL, STATUS, HANDLE, UINT, ADDRESS, ADDRESS, SIZE, EVENTS) \
    F(clEnqueueMemFillINTEL, STATUS, HANDLE, ADDRESS, PATTERN, SIZE, SIZE, EVENTS) \
    F(clEnqueueMemsetINTEL, STATUS, HANDLE, ADDRESS, INT, SIZE, EVENTS) \
    F(clEnqueueMigrateMemINTEL, STATUS, HANDLE, ADDRESS, SIZE, SIZE, EVENTS) \
    F(clEnqueueMemAdviseINTEL, STATUS, HANDLE, ADDRESS, SIZE, UINT, EVENTS) \
    F(clCreateCommandBufferKHR, HANDLE, COUNT, HANDLES, PROPERTIES, ERROR_OUT) \
    F(clRetainCommandBufferKHR, STATUS, HANDLE) \
    F(clReleaseCommandBufferKHR, STATUS, HANDLE) \
    F(clFinalizeCommandBufferKHR, STATUS, HANDLE) \
    F(clGetCommandBufferInfoKHR, STATUS, HANDLE, QUERY) \
    F(clEnqueueCommandBufferKHR, STATUS, COUNT, HANDLES, HANDLE, EVENTS) \
    F(clUpdateMutableCommandsKHR, STATUS, HANDLE, UINT, GIVEN, GIVEN) \
    F(clCommandNDRangeKernelKHR, STATUS, HANDLE, HANDLE, PROPERTIES, HANDLE, COUNT, SIZES, SIZES, \
      SIZES, POINTS) \
    F(clCommandBarrierWithWaitListKHR, STATUS, COMMAND, POINTS) \
    F(clCommandCopyBufferKHR, STATUS, COMMAND, HANDLE, HANDLE, SIZE, SIZE, SIZE, POINTS) \
    F(clCommandCopyBufferRectKHR, STATUS, COMMAND, HANDLE, HANDLE, RECTANGLES, POINTS) \
    F(clCommandCopyImageKHR, STATUS, COMMAND, HANDLE, HANDLE, TRIPLE, TRIPLE, TRIPLE, POINTS) \
    F(clCommandCopyImageToBufferKHR, STATUS, COMMAND, HANDLE, HANDLE, TRIPLE, TRIPLE, SIZE, \
      POINTS) \
    F(clCommandCopyBufferToImageKHR, STATUS, COMMAND, HANDLE, HANDLE, SIZE, TRIPLE, TRIPLE, \
      POINTS) \
    F(clCommandFillBufferKHR, STATUS, COMMAND, HANDLE, PATTERN, SIZE, SIZE, SIZE, POINTS) \
    F(clCommandFillImageKHR, STATUS, COMMAND, HANDLE, COLOR, TRIPLE, TRIPLE, POINTS) \
    F(clCommandSVMMemcpyKHR, STATUS, COMMAND, ADDRESS, ADDRESS, SIZE, POINTS) \
    F(clCommandSVMMemFillKHR, STATUS, COMMAND, ADDRESS, PATTERN, SIZE, SIZE, POINTS)
/* clang-format on */

#endif
