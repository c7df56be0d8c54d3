# The Python package. In the build tree it is a folder of links, so an edit needs no build.

# Finds the first Python that can write the declarations. It need not be the one that uses them.
find_program(path_python python3)
foreach(python IN ITEMS ${path_python} /usr/bin/python3)
  if(NOT CLREPLAY_INTERPRETER)
    execute_process(COMMAND ${python} -c "import cffi" RESULT_VARIABLE failed ERROR_QUIET)
    if(NOT failed)
      set(CLREPLAY_INTERPRETER ${python} CACHE FILEPATH "A Python with cffi" FORCE)
    endif()
  endif()
endforeach()
if(NOT CLREPLAY_INTERPRETER)
  message(WARNING "No python3 has cffi, so the Python package is left out. Install python3-cffi, "
    "or name a Python with -DCLREPLAY_INTERPRETER=PATH, or give -DCLREPLAY_PYTHON=OFF.")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/lib/python3/dist-packages/clreplay)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/clreplay
  clreplay/*.py clreplay/*.pyi clreplay/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/clreplay/${module} ${package}/${module} SYMBOLIC)
endforeach()

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/clreplay/*.h)
add_custom_command(OUTPUT ${package}/_declarations.py
  COMMAND ${CLREPLAY_INTERPRETER} ${CMAKE_CURRENT_SOURCE_DIR}/write_declarations.py
    ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/include ${package}/_declarations.py
  DEPENDS write_declarations.py ${headers})
add_custom_target(python-package ALL DEPENDS ${package}/_declarations.py)
add_dependencies(python-package libclreplay clreplay-worker)
