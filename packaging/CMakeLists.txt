# What is installed. Nothing in it holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

# A wheel takes the components `runtime` and `python`.
install(TARGETS clreplay RUNTIME DESTINATION bin COMPONENT runtime)
install(TARGETS clreplay-worker clreplay-backtrace clreplay-layer clreplay-audit DESTINATION ${PRIVATE_DIR}
  COMPONENT runtime)
if(CLREPLAY_PRIVATE_LOADER)
  set(loader ${PROJECT_BINARY_DIR}/${PRIVATE_DIR}/libOpenCL.so.1)
  configure_file(${CLREPLAY_PRIVATE_LOADER} ${loader} COPYONLY)
  install(PROGRAMS ${loader} DESTINATION ${PRIVATE_DIR} COMPONENT runtime)
endif()

install(TARGETS libclreplay EXPORT clreplay LIBRARY DESTINATION lib
  COMPONENT runtime NAMELINK_COMPONENT Unspecified)
install(DIRECTORY ../include/clreplay DESTINATION include)
install(EXPORT clreplay NAMESPACE clreplay:: FILE clreplay-config.cmake
  DESTINATION lib/cmake/clreplay)
write_basic_package_version_file(clreplay-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clreplay-config-version.cmake
  DESTINATION lib/cmake/clreplay)
configure_file(clreplay.pc.in clreplay.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clreplay.pc DESTINATION lib/pkgconfig)

add_custom_command(OUTPUT man1/clreplay.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:clreplay> -DVERSION=${PROJECT_VERSION}
    -DTAIL=${CMAKE_CURRENT_SOURCE_DIR}/clreplay.1.tail -P ${CMAKE_CURRENT_SOURCE_DIR}/man.cmake
  DEPENDS clreplay man.cmake clreplay.1.tail)
add_custom_target(man ALL DEPENDS man1/clreplay.1)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 DESTINATION share/man)
install(FILES clreplay.3 DESTINATION share/man/man3)
install(FILES clreplay.bash DESTINATION share/bash-completion/completions RENAME clreplay)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/clreplay)
install(FILES ../LICENSE DESTINATION share/doc/clreplay RENAME copyright)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/clreplay)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clreplay authors" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "clreplay records an unmodified OpenCL program into one trace. It replays the
trace on any device, with patches, sweeps its parameters, compares drivers on
it, and reduces it to a small C program for a bug report.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, python3-cffi, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "cvise, oclgrind, slurm-client, bash-completion, python3-pandas, python3-xarray")
include(CPack)
