# The programs `zluda` and `cuda_check`. What differs between the systems is in linux/ and windows/.
add_compile_definitions(LLVM_MAJOR=${LLVM_MAJOR} "TARGETS=\"${TARGETS}\"")
link_libraries(libraries_table shim_support)

if(WIN32)
  set(system windows)
  # For Detours. It must be enabled here, where zluda.exe is linked.
  enable_language(CXX)
else()
  set(system linux)
endif()
add_library(program OBJECT program.c options.c libraries.c ${system}/program.c)

function(add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE program)
  if(WIN32)
    set_output(${name} ${name}.exe)
  else()
    set_output(${name} bin/${name})
  endif()
endfunction()

add_program(zluda zluda.c record.c ${system}/launch.c ${system}/llvm.c)
add_program(cuda_check cuda_check.c probes.c ${system}/probe_process.c)
if(WIN32)
  add_subdirectory(windows)
  target_link_libraries(zluda PRIVATE injection detours)
  target_sources(cuda_check PRIVATE windows/start.c)
endif()

# cuda_check's kernel, precompiled for every target. The build for Linux needs no LLVM, so there a failure only leaves
# the stamp unwritten, and the next build tries again. The version is in the command so that a new compiler reruns it.
set(check "${OUTPUT_DIRECTORY}/check")
string(REPLACE " " "" targets "${TARGETS}")
if(NOT WIN32)
  set(or_go_on || "${CMAKE_COMMAND}" -E true)
endif()
add_custom_command(OUTPUT check.stamp "${check}/squares.ptx" DEPENDS squares.ptx
  COMMAND "${CMAKE_COMMAND}" -E rm -rf check.stamp "${check}/.zluda"
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/squares.ptx" "${check}/squares.ptx"
  COMMAND "${NODE}" "${PROJECT_SOURCE_DIR}/dist/cli/zluda_precompile.js" "${check}/squares.ptx" --target ${targets}
    --jobs 1 --quiet && "${CMAKE_COMMAND}" -E echo "${COMPILER_VERSION}" > check.stamp ${or_go_on}
  VERBATIM)
add_custom_target(check_kernel DEPENDS check.stamp)
add_dependencies(cuda_check check_kernel)
