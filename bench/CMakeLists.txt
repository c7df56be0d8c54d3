foreach(name chain loop)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE opencl_support)
endforeach()
