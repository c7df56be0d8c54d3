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

set(folder lib/python3/dist-packages)
set(packages ${PROJECT_BINARY_DIR}/${folder})
set(package ${packages}/clreplay)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  clreplay/*.py clreplay/*.pyi clreplay/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules ITEMS pytest_clreplay.py)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${packages}/${module} SYMBOLIC)
endforeach()

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/clreplay/*.h)
add_custom_command(OUTPUT ${package}/_declarations.py
  COMMAND ${CLREPLAY_INTERPRETER} ${CMAKE_CURRENT_SOURCE_DIR}/write_declarations.py
    ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/include ${package}/_declarations.py
  DEPENDS write_declarations.py ${headers})
add_custom_target(python-package ALL DEPENDS ${package}/_declarations.py)
add_dependencies(python-package clreplay clreplay-worker clreplay-layer clreplay-audit)

# By these files pip knows the package, and pytest its plugin.
set(VERSION ${PROJECT_VERSION})
set(metadata ${CMAKE_CURRENT_BINARY_DIR}/clreplay-${VERSION}.dist-info)
configure_file(METADATA.in ${metadata}/METADATA @ONLY)
configure_file(../LICENSE ${metadata}/LICENSE COPYONLY)
file(WRITE ${metadata}/entry_points.txt "[pytest11]\nclreplay = pytest_clreplay\n")
file(WRITE ${metadata}/INSTALLER "cmake\n")

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)
configure_file(choose_folder.cmake.in choose_folder.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/choose_folder.cmake)
install(FILES ${modules} ${package}/_declarations.py DESTINATION "\${python_folder}/clreplay")
install(FILES pytest_clreplay.py DESTINATION "\${python_folder}")
install(DIRECTORY ${metadata} DESTINATION "\${python_folder}")
