include(folders.cmake)

# For any process.
add_folder(base PkgConfig::GLIB PkgConfig::ZLIB Threads::Threads)
add_folder(base/symbols base PkgConfig::DW ${IBERTY_LIBRARY})
add_folder(trace/codec base)
add_folder(trace trace/codec PkgConfig::MSGPACK PkgConfig::XXHASH PkgConfig::ZSTD)
add_folder(clc/text base)
add_folder(clc clc/text trace/codec m)
add_folder(clc/shrink clc)
add_folder(graph trace clc)
add_folder(graph/source graph)
add_folder(graph/passes graph)
add_folder(graph/resolve graph/passes graph/source)
add_folder(graph/write graph)
add_folder(graph/calls graph/resolve)
add_folder(patch graph/calls PkgConfig::PNG)
add_folder(verify patch)
add_folder(baseline verify)
add_folder(options verify)
add_folder(replay/protocol verify options)
add_folder(points replay/protocol)

# For the worker, which alone links OpenCL.
add_folder(replay/engine graph/resolve replay/protocol PkgConfig::UV OpenCL::OpenCL)
add_folder(replay/engine/calls replay/engine ${CMAKE_DL_LIBS})
add_folder(replay/worker replay/engine/calls graph/write PkgConfig::JANSSON PkgConfig::SECCOMP)
add_folder(replay/worker/run replay/worker)
add_folder(replay/worker/step replay/worker/run)
add_folder(replay/worker/view replay/worker/run)
add_folder(replay/worker/sweep replay/worker/run points)
add_folder(replay/worker/compare replay/worker/run baseline)
add_folder(replay/worker/baseline replay/worker/compare)
add_folder(replay/worker/check replay/worker)
add_folder(replay/worker/derive replay/worker/compare)
# A batch waits for the loop that sums its outputs, which is half as slow again across cache lines.
target_compile_options(points PRIVATE -falign-loops=32)

# For the command, and for programs that link the library.
add_folder(record/collect trace base/symbols)
add_folder(replay/session replay/protocol PkgConfig::UV)
add_folder(report replay/protocol PkgConfig::JANSSON)
add_folder(tools/run replay/session report)
add_folder(infer points)
add_folder(tools/search points m)
add_folder(tools/tuned report)
add_folder(tools/sweep tools/search tools/tuned tools/run tools/record infer ${CSV_LIBRARY})
add_folder(tools/function tools/sweep)
add_folder(tools/diff tools/run)
add_folder(tools/extract tools/run)
add_folder(tools/compare tools/run baseline)
add_folder(tools/bounds tools/compare)
add_folder(tools/derive tools/run graph/write)
add_folder(tools/scrub tools/derive)
add_folder(tools/view tools/run)
add_folder(tools/log tools/scrub graph/calls)
add_folder(tools/trim tools/scrub)
add_folder(tools/pack tools/scrub)
add_folder(tools/reduce/calls tools/derive graph/calls)
add_folder(tools/reduce/cvise tools/derive clc/shrink)
add_folder(tools/reduce tools/reduce/calls tools/reduce/cvise tools/scrub tools/compare)
add_folder(tools/export tools/scrub tools/compare)
add_folder(tools/baseline tools/reduce tools/export)
add_folder(tools/check tools/run)
add_folder(tools/record record/collect tools/scrub)
add_folder(tools/apply tools/record tools/tuned)
add_folder(api tools/bounds tools/log tools/diff tools/extract
  tools/function tools/trim tools/pack tools/reduce tools/export tools/check
  tools/baseline tools/record tools/view tools/apply)

add_library(libclreplay SHARED $<TARGET_OBJECTS:api>)
target_link_libraries(libclreplay PRIVATE api)
target_link_options(libclreplay PRIVATE
  LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_include_directories(libclreplay INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(libclreplay PROPERTIES
  OUTPUT_NAME clreplay EXPORT_NAME clreplay VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Makes generated/INCLUDE for the target, with a row of a name and a text for each of the files.
function(embed_files target include pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(rows "")
  foreach(path IN LISTS files)
    get_filename_component(name ${path} NAME)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
    string(APPEND rows "{\"${name}\", (const unsigned char[]){${bytes}0}},\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${include} CONTENT "${rows}")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()

# `export` writes these headers beside its programs.
embed_files(tools-export exported.inc tools/export/exported/*.h)
embed_files(replay-worker-sweep kernels.inc replay/worker/sweep/kernels/*.cl)
embed_files(report viewer.inc report/viewer/*)

# The worker stands in for some functions of the C library, and gdb finds the others by name.
file(GLOB worker_sources CONFIGURE_DEPENDS replay/worker/main/*.c)
add_folder_headers(replay/worker/main)
add_executable(clreplay-worker ${worker_sources})
foreach(name sigaction signal pthread_create clreplay_signal clreplay_stop clreplay_stop_text)
  target_link_options(clreplay-worker PRIVATE LINKER:--export-dynamic-symbol=${name})
endforeach()
target_link_libraries(clreplay-worker PRIVATE replay-worker-main-headers
  replay-worker-step replay-worker-sweep replay-worker-compare replay-worker-check replay-worker-derive
  replay-worker-baseline replay-worker-view)

add_executable(clreplay-backtrace replay/backtrace/main.c)
target_link_libraries(clreplay-backtrace PRIVATE base-symbols replay-protocol PkgConfig::JANSSON)
add_dependencies(clreplay-worker clreplay-backtrace)

# The command is a client of the library, which it finds beside itself under any prefix.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_folder_headers(cli)
add_executable(clreplay ${cli_sources})
target_link_libraries(clreplay PRIVATE
  cli-headers libclreplay checked PkgConfig::GLIB PkgConfig::JANSSON)
set_target_properties(clreplay PROPERTIES INSTALL_RPATH $ORIGIN/../lib BUILD_WITH_INSTALL_RPATH ON)

# The layer takes only the folders that need nothing but libc. It is never unloaded: drivers keep
# pointers to its callbacks.
add_library(clreplay-layer MODULE)
layer_add_folder(trace/codec)
layer_add_folder(clc/text)
layer_add_folder(record/layer/sites trace/codec)
layer_add_folder(record/layer/state record/layer/sites)
layer_add_folder(record/layer/watch record/layer/state)
layer_add_folder(record/layer/live record/layer/state)
layer_add_folder(record/layer/printing record/layer/state)
layer_add_folder(record/layer/hooks
  record/layer/watch record/layer/live record/layer/printing clc/text)
layer_add_folder(record/layer/calls record/layer/hooks)
layer_add_folder(record/layer/tuned record/layer/hooks)
layer_add_folder(record/layer record/layer/calls record/layer/tuned)
target_link_libraries(clreplay-layer PRIVATE Threads::Threads)
# It has the compiler's unwinder in itself: the system's libgcc_s could be too old for a driver.
target_link_options(clreplay-layer PRIVATE -static-libgcc LINKER:--no-undefined LINKER:-z,nodelete)

add_folder_headers(record/audit base)
add_library(clreplay-audit MODULE record/audit/redirect.c record/audit/static_tls.c base/loaders.c)
target_link_libraries(clreplay-audit PRIVATE record-audit-headers)

# Where `record` looks first for a loader with layers, unless it has a private one.
file(REAL_PATH ${OpenCL_LIBRARY} loader)
get_filename_component(loader_dir ${loader} DIRECTORY)
target_compile_definitions(tools-record PRIVATE CLR_LOADER_DIR="${loader_dir}")

set_target_properties(clreplay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_target_properties(clreplay-worker clreplay-backtrace clreplay-layer clreplay-audit PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PRIVATE_DIR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PRIVATE_DIR})
