pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# The system's Python comes first: it has the packages that scripts/install-packages installs.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

foreach(layer counting_layer opengl_layer prying_layer)
  add_library(${layer} MODULE support/${layer}.c support/layer_info.c)
endforeach()

file(GLOB unit_tests CONFIGURE_DEPENDS */test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA
    $<IF:$<STREQUAL:${name},test_library>,libclreplay,sweep> checked m)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_compile_definitions(test_library PRIVATE TRACES="${PROJECT_SOURCE_DIR}/traces")
set_tests_properties(test_library PROPERTIES
  ENVIRONMENT OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd)

# The layer once more, and a program to load it into, under ThreadSanitizer.
get_target_property(layer_sources clreplay-layer SOURCES)
list(TRANSFORM layer_sources PREPEND ${PROJECT_SOURCE_DIR}/src/ REGEX "^[^/]")
add_library(tsan_layer MODULE ${layer_sources})
target_link_options(tsan_layer PRIVATE LINKER:-z,nodelete)
add_executable(threads programs/threads.c ../bench/opencl.c)
target_include_directories(threads PRIVATE ../bench)
target_link_libraries(threads PRIVATE OpenCL::OpenCL Threads::Threads)
foreach(target tsan_layer threads)
  target_compile_options(${target} PRIVATE -fsanitize=thread -g)
  target_link_options(${target} PRIVATE -fsanitize=thread)
endforeach()

# Every build compiles the fuzz targets, so that they keep up with the code.
add_custom_target(fuzzers)
foreach(name trace spool patch source npy)
  if(CLREPLAY_FUZZ)
    add_executable(fuzz-${name} fuzz/${name}.c)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT fuzz/${name}.c)
  endif()
  target_link_libraries(fuzz-${name} PRIVATE api)
  add_dependencies(fuzzers fuzz-${name})
endforeach()

file(GLOB python_tests CONFIGURE_DEPENDS */test_*.py)
foreach(source IN LISTS python_tests)
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME ${name} COMMAND ${TEST_PYTHON} -B -m pytest -q ${source})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CLREPLAY_BUILD=${PROJECT_BINARY_DIR})
endforeach()
