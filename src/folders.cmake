# Each folder is a target, named like it with dashes for its slashes. src/ is on no include path:
# a folder sees its own headers and those of the folders that it may use, through links in the
# build tree. So an include that goes against the layout does not compile.

# Makes the target NAME-headers. The other arguments are as for add_folder.
function(add_folder_headers folder)
  string(REPLACE / - name ${folder})
  set(root ${CMAKE_CURRENT_BINARY_DIR}/headers/${name})
  file(MAKE_DIRECTORY ${root}/${folder})
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.h)
  foreach(header IN LISTS headers)
    if(NOT IS_SYMLINK ${root}/${header})
      file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${root}/${header} SYMBOLIC)
    endif()
  endforeach()
  add_library(${name}-headers INTERFACE)
  target_include_directories(${name}-headers INTERFACE ${root})
  foreach(used IN LISTS ARGN)
    if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${used})
      string(REPLACE / - used ${used})
      target_link_libraries(${name}-headers INTERFACE ${used}-headers)
    endif()
  endforeach()
endfunction()

# Makes a library of the C files in `folder`. The other arguments are the folders and the libraries
# that it may use.
function(add_folder folder)
  add_folder_headers(${ARGV})
  string(REPLACE / - name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${name} STATIC ${sources})
  list(TRANSFORM ARGN REPLACE / - REGEX "^[a-z]")
  target_link_libraries(${name} PUBLIC ${name}-headers checked ${ARGN})
endfunction()

# Compiles `folder` into the layer, which takes neither the sanitizers nor any library but libc.
function(layer_add_folder folder)
  string(REPLACE / - name ${folder})
  if(NOT TARGET ${name}-headers)
    add_folder_headers(${ARGV})
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${name}-in-layer OBJECT ${sources})
  target_link_libraries(${name}-in-layer PRIVATE ${name}-headers)
  target_link_libraries(clreplay-layer PRIVATE ${name}-in-layer)
  set_property(GLOBAL APPEND PROPERTY layer_sources ${sources})
endfunction()
