cmake_minimum_required(VERSION 3.20)
file(STRINGS include/clreplay/base.h version REGEX "define CLR_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(clreplay VERSION ${version} LANGUAGES C
  DESCRIPTION "Record, replay, patch and sweep OpenCL programs")

option(CLREPLAY_WERROR "Treat warnings as errors" OFF)
option(CLREPLAY_TESTS "Build the tests and benchmarks" OFF)
option(CLREPLAY_PYTHON "Build the Python package, which takes Python 3.11 with cffi" ON)
option(CLREPLAY_SANITIZE "Build all but the layer with ASan and UBSan" OFF)
option(CLREPLAY_FUZZ "The same, with clang's libFuzzer; see scripts/fuzz" OFF)

set(CLREPLAY_PRIVATE_LOADER "" CACHE FILEPATH
  "An OpenCL loader with layers, to install privately for programs whose own has none")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The path of one launch crosses many small files.
include(CheckIPOSupported)
check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw>=0.176 libelf)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng>=1.6)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp>=2.5)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8.1)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_path(UTHASH_INCLUDE_DIR uthash.h REQUIRED)

# The build tree has the installed layout, in which bin/clreplay finds its private files.
set(PRIVATE_DIR lib/clreplay)

add_compile_definitions(
  _GNU_SOURCE
  CL_TARGET_OPENCL_VERSION=300
  CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CLR_PRIVATE_DIR="${PRIVATE_DIR}")
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
  -Wmissing-prototypes -Wundef -Wvla -Wno-missing-field-initializers
  $<$<BOOL:${CLREPLAY_WERROR}>:-Werror>)
include_directories(include)
include_directories(SYSTEM ${OpenCL_INCLUDE_DIRS} ${UTHASH_INCLUDE_DIR} ${MSGPACK_INCLUDE_DIRS})

# Everything that is not loaded into other people's programs links this.
add_library(checked INTERFACE)
if(CLREPLAY_FUZZ)
  target_compile_options(checked INTERFACE -fsanitize=fuzzer-no-link)
endif()
if(CLREPLAY_SANITIZE OR CLREPLAY_FUZZ)
  set(SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(checked INTERFACE ${SANITIZERS})
  target_link_options(checked INTERFACE ${SANITIZERS})
endif()

add_subdirectory(src)
if(CLREPLAY_PYTHON)
  add_subdirectory(python)
endif()

foreach(example heat filter mirror pond)
  add_executable(${example} examples/${example}.c)
  target_link_libraries(${example} PRIVATE OpenCL::OpenCL)
  set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY examples)
endforeach()
# The manual shows call sites with their lines.
target_compile_options(heat PRIVATE -g)
target_compile_options(mirror PRIVATE -g)
add_executable(optimize examples/optimize.c)
target_link_libraries(optimize PRIVATE libclreplay checked m)
set_target_properties(optimize PROPERTIES RUNTIME_OUTPUT_DIRECTORY examples)

if(CLREPLAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

add_subdirectory(packaging)
