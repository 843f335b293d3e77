# What `cuda_check --self-test` runs, taken from the tests.
set(folder "${OUTPUT_DIRECTORY}/self-test")
set(tests "${PROJECT_SOURCE_DIR}/test")

string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${tests}")
file(GLOB_RECURSE cases CONFIGURE_DEPENDS "${pattern}/instructions/*.js" "${pattern}/instructions/*.gz")
add_custom_command(OUTPUT "${folder}/cases.json.gz" DEPENDS ${cases}
  COMMAND "${NODE}" "${tests}/instructions/pack.js" "${folder}/cases.json.gz"
  VERBATIM)
add_custom_target(self_test ALL DEPENDS "${folder}/cases.json.gz")

# add_probe(PROGRAM PTX): a program of test/shim/programs/ that prints only what any GPU must agree on.
function(add_probe name ptx)
  add_executable(probe_${name} "${tests}/shim/programs/${name}.c")
  target_include_directories(probe_${name} PRIVATE "${PROJECT_SOURCE_DIR}/runtime-shim")
  target_link_libraries(probe_${name} PRIVATE shim)
  # They make mistakes on purpose, and are linted as tests are.
  target_compile_options(probe_${name} PRIVATE -w)
  set_property(TARGET probe_${name} PROPERTY EXPORT_COMPILE_COMMANDS OFF)
  set_output(probe_${name} self-test/${name})
  configure_file("${tests}/shim/programs/${ptx}" "${folder}/${name}.ptx" COPYONLY)
  configure_file("${tests}/shim/recorded/${name}.txt" "${folder}/${name}.txt" COPYONLY)
endfunction()

# They are written for POSIX.
if(NOT WIN32)
  foreach(name captures everyday graph_updates mistakes pools transfers virtual_memory)
    add_probe(${name} kernels.ptx)
  endforeach()
  add_probe(stack stack.ptx)
endif()
