foreach(name chain convolution frames large loop one_kernel reaction uploads warm)
  add_executable(${name} ${name}.c opencl.c)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
endforeach()
target_sources(chain PRIVATE chain_loop.c)
target_sources(warm PRIVATE chain_loop.c workers.c)
target_link_libraries(warm PRIVATE libclreplay checked)
add_library(timing_layer MODULE timing_layer.c ../tests/support/layer_info.c)
target_link_libraries(timing_layer PRIVATE Threads::Threads)

add_executable(growing growing.c opencl.c)
target_link_libraries(growing PRIVATE OpenCL::OpenCL Threads::Threads)

add_executable(search_table search_table.c)
target_link_libraries(search_table PRIVATE tools-sweep)

add_executable(prepared_loop loop.c opencl.c prepare.c)
target_link_libraries(prepared_loop PRIVATE OpenCL::OpenCL libclreplay checked)
