pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# The system's Python comes first: it has the packages that scripts/install-packages installs.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB layers CONFIGURE_DEPENDS support/*_layer.c)
foreach(source IN LISTS layers)
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} MODULE ${source} support/layer_info.c)
endforeach()
target_link_libraries(prying_layer PRIVATE base-headers)

file(GLOB unit_tests CONFIGURE_DEPENDS */test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE TRACES="${PROJECT_SOURCE_DIR}/traces")
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd;CLREPLAY_SHARED_CACHE=${PROJECT_BINARY_DIR}/kernels")
  # The tests of the public API go through the shared library, to a real driver.
  if(source MATCHES "/api/test_[^/]*$")
    target_link_libraries(${name} PRIVATE libclreplay PkgConfig::GLIB PkgConfig::JANSSON)
  else()
    target_link_libraries(${name} PRIVATE api replay-worker-sweep)
  endif()
  target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA checked m)
endforeach()
target_compile_definitions(test_recording PRIVATE HEAT="$<TARGET_FILE:heat>")

add_executable(client api/client.c ../bench/workers.c)
target_include_directories(client PRIVATE ../bench)
target_link_libraries(client PRIVATE libclreplay checked Threads::Threads)

file(GLOB scenarios CONFIGURE_DEPENDS programs/calls/*.c)
add_executable(calls ${scenarios} ../bench/opencl.c)
target_include_directories(calls PRIVATE ../bench)
target_compile_definitions(calls PRIVATE CL_USE_DEPRECATED_OPENCL_1_0_APIS
  CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)
target_link_libraries(calls PRIVATE OpenCL::OpenCL Threads::Threads)

# The layer once more, and a program to load it into, under ThreadSanitizer.
get_property(layer_sources GLOBAL PROPERTY layer_sources)
add_library(tsan_layer MODULE ${layer_sources})
target_link_libraries(tsan_layer PRIVATE record-layer-headers)
target_link_options(tsan_layer PRIVATE LINKER:-z,nodelete)
add_executable(threads programs/threads.c ../bench/opencl.c ../src/trace/codec/spool.c)
target_include_directories(threads PRIVATE ../bench)
target_link_libraries(threads PRIVATE
  trace-codec-headers OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
foreach(target tsan_layer threads)
  target_compile_options(${target} PRIVATE -fsanitize=thread -g)
  target_link_options(${target} PRIVATE -fsanitize=thread)
endforeach()

# Every build compiles the fuzz targets, so that they keep up with the code.
add_custom_target(fuzzers)
foreach(name trace spool words patch measure source npy png baseline table oclgrind rules tolerance winners)
  if(CLREPLAY_FUZZ)
    add_executable(fuzz-${name} fuzz/${name}.c)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT fuzz/${name}.c)
  endif()
  target_link_libraries(fuzz-${name} PRIVATE api replay-worker-sweep)
  add_dependencies(fuzzers fuzz-${name})
endforeach()

# The tests in python/ load the library. A sanitized one needs its runtime loaded first, and with it
# the C++ runtime, whose functions it wraps. The interpreter itself frees little at its end.
if(SANITIZERS)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(preload LD_PRELOAD=${runtime}:libstdc++.so.6 ASAN_OPTIONS=detect_leaks=0)
endif()
file(GLOB python_tests CONFIGURE_DEPENDS */test_*.py)
foreach(source IN LISTS python_tests)
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME ${name} COMMAND ${TEST_PYTHON} -B -m pytest -q ${source})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CLREPLAY_BUILD=${PROJECT_BINARY_DIR})
  if(source MATCHES "/python/[^/]*$")
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${preload})
  endif()
endforeach()
# The longest start first, so that no core is left with one of them at the end.
set_tests_properties(test_python_installs test_kinds test_check test_batched test_reduce test_manual
  test_guards PROPERTIES COST 100)
