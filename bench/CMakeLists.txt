foreach(name chain loop)
  add_executable(${name} ${name}.c opencl.c)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
endforeach()
