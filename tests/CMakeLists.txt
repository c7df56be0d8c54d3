pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# The system's Python comes first: it has the packages that scripts/install-packages installs.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

add_library(counting_layer MODULE support/counting_layer.c)
add_library(opengl_layer MODULE support/opengl_layer.c)

file(GLOB unit_tests CONFIGURE_DEPENDS */test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE sweep PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

file(GLOB python_tests CONFIGURE_DEPENDS */test_*.py)
foreach(source IN LISTS python_tests)
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME ${name} COMMAND ${TEST_PYTHON} -B -m pytest -q ${source})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CLREPLAY_BUILD=${PROJECT_BINARY_DIR})
endforeach()
