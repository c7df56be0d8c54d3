foreach(name chain loop uploads)
  add_executable(${name} ${name}.c opencl.c)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
endforeach()
