# Makes a library of the C files in `folder`, named like it with dashes for its slashes. The other
# arguments are the folders and the libraries that it may use.
function(add_folder folder)
  string(REPLACE / - name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${name} STATIC ${sources} base/error.h)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  list(TRANSFORM ARGN REPLACE / - REGEX "^[a-z]")
  target_link_libraries(${name} PUBLIC checked ${ARGN})
endfunction()

# Adds `folder` and the folders that it may use to `layer_sources`. The layer is compiled apart from
# the libraries above, since it takes neither their sanitizers nor GLib.
macro(layer_add_folder)
  foreach(folder ${ARGV})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    list(APPEND layer_sources ${sources})
  endforeach()
  list(REMOVE_DUPLICATES layer_sources)
endmacro()
