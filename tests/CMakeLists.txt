add_library(opencl_support STATIC support/opencl.c)
target_include_directories(opencl_support PUBLIC .)
target_link_libraries(opencl_support PUBLIC OpenCL::OpenCL Threads::Threads)
