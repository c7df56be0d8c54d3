# One library for each folder, linked to the folders that it may use.
function(add_folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC checked ${ARGN})
endfunction()

add_folder(base)
add_folder(trace base PkgConfig::GLIB PkgConfig::MSGPACK PkgConfig::XXHASH PkgConfig::ZSTD)
add_folder(graph trace m)
add_folder(patch graph)
add_folder(verify patch)
add_folder(replay verify PkgConfig::UV PkgConfig::JANSSON)
add_folder(sweep replay ${CSV_LIBRARY})
# A batch waits for the loop that sums its outputs, which is half as slow again across cache lines.
target_compile_options(sweep PRIVATE -falign-loops=32)
add_folder(triage replay)
add_folder(api sweep)

add_library(libclreplay SHARED $<TARGET_OBJECTS:api>)
target_link_libraries(libclreplay PRIVATE api)
target_link_options(libclreplay PRIVATE
  LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_include_directories(libclreplay INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(libclreplay PROPERTIES
  OUTPUT_NAME clreplay EXPORT_NAME clreplay VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# `export` writes this header beside each program.
set(helpers ${CMAKE_CURRENT_SOURCE_DIR}/triage/exported/helpers.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${helpers})
file(READ ${helpers} bytes HEX)
string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
file(CONFIGURE OUTPUT generated/helpers.inc CONTENT "${bytes}\n")
target_include_directories(triage PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Only the worker links OpenCL, so a call from the supervisor's side does not link.
add_executable(clreplay-worker cli/worker.c)
target_link_libraries(clreplay-worker PRIVATE sweep triage OpenCL::OpenCL)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/worker\\.c$")
add_executable(clreplay ${cli_sources})
target_link_libraries(clreplay PRIVATE api triage)

# The layer takes only the files of trace/ that need nothing but libc. It is never unloaded:
# drivers keep pointers to its callbacks.
file(GLOB layer_sources CONFIGURE_DEPENDS record/*.c)
add_library(clreplay-layer MODULE ${layer_sources}
  trace/directives.c trace/geometry.c trace/includes.c trace/live.c
  trace/macros.c trace/options.c
  trace/pack.c trace/records.c trace/spool.c trace/spool_writer.c)
target_link_libraries(clreplay-layer PRIVATE Threads::Threads)
target_link_options(clreplay-layer PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)

add_library(clreplay-audit MODULE record/audit/redirect.c record/audit/static_tls.c base/loaders.c)

# Where `record` looks first for a loader with layers, unless it has a private one.
file(REAL_PATH ${OpenCL_LIBRARY} loader)
get_filename_component(loader_dir ${loader} DIRECTORY)
target_compile_definitions(clreplay PRIVATE CLR_LOADER_DIR="${loader_dir}")

set_target_properties(clreplay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_target_properties(clreplay-worker clreplay-layer clreplay-audit PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PRIVATE_DIR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PRIVATE_DIR})
