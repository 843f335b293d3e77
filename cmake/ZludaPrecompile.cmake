# zluda_precompile(<target> TARGETS <gfx>... [ACCEPT_FAILURES <file>] [JOBS <n>]
#                  [DESTINATION <dir>] [COMPONENT <name>] [NO_INSTALL])
#
# Adds the step <target>_zluda, which precompiles a program or shared library into .zluda beside it each time it is
# linked, and a rule that installs its share of that store. See docs/build-pipelines.md.
include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "ZludaPrecompile needs CMake 3.20 or later")
endif()
cmake_policy(VERSION 3.20...3.25)

function(zluda_precompile target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_INSTALL" "ACCEPT_FAILURES;JOBS;DESTINATION;COMPONENT" "TARGETS")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES OR NOT arg_TARGETS)
    message(FATAL_ERROR "expected zluda_precompile(<target> TARGETS <gfx>... [options]), but got: ${ARGV}")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
    message(FATAL_ERROR "${target} is a ${type}: precompile the program or shared library that links it")
  endif()

  find_program(ZLUDA_NODE node REQUIRED DOC "Node.js 20 or later, which runs zluda_precompile")
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH package)
  set(program "${package}/dist/cli/zluda_precompile.js")
  set(inputs "${program}" "${package}/package.json")
  list(JOIN arg_TARGETS "," gpus)
  set(options --target "${gpus}" --all-variants)
  if(DEFINED arg_JOBS)
    list(APPEND options --jobs "${arg_JOBS}")
  endif()
  if(DEFINED arg_ACCEPT_FAILURES)
    cmake_path(ABSOLUTE_PATH arg_ACCEPT_FAILURES)
    list(APPEND options --accept-failures "${arg_ACCEPT_FAILURES}")
    list(APPEND inputs "${arg_ACCEPT_FAILURES}")
  endif()

  # The report is the step's output, so it gets its name only when the step has succeeded.
  set(report "${CMAKE_CURRENT_BINARY_DIR}/${target}$<$<BOOL:${CMAKE_CONFIGURATION_TYPES}>:.$<CONFIG>>.zluda.json")
  set(store "$<TARGET_FILE_DIR:${target}>/.zluda")
  add_custom_command(
    OUTPUT "${report}"
    COMMAND "${ZLUDA_NODE}" "${program}" "$<TARGET_FILE:${target}>" --out "${store}" ${options} --json > "${report}.new"
    COMMAND "${CMAKE_COMMAND}" -E rename "${report}.new" "${report}"
    DEPENDS ${target} ${inputs}
    COMMENT "Precompiling ${target} for ${gpus}"
    USES_TERMINAL VERBATIM)
  add_custom_target(${target}_zluda ALL DEPENDS "${report}")
  set_property(TARGET ${target}_zluda APPEND PROPERTY ADDITIONAL_CLEAN_FILES "${store}")

  if(arg_NO_INSTALL)
    return()
  endif()
  if(NOT DEFINED arg_DESTINATION)
    _zluda_usual_destination(${type} arg_DESTINATION)
  endif()
  set(component "")
  if(DEFINED arg_COMPONENT)
    set(component COMPONENT "${arg_COMPONENT}")
  endif()
  install(
    CODE "include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ZludaInstallStore.cmake]==])
          zluda_install_store([==[${report}]==] [==[${store}]==] [==[${arg_DESTINATION}]==])"
    ${component})
endfunction()

# Where install(TARGETS) puts a target of this type by default.
function(_zluda_usual_destination type result)
  set(kind lib)
  if(type STREQUAL "EXECUTABLE" OR (WIN32 AND type STREQUAL "SHARED_LIBRARY"))
    set(kind bin)
  endif()
  string(TOUPPER "CMAKE_INSTALL_${kind}DIR" variable)
  if(${variable})
    set(kind "${${variable}}")
  endif()
  set(${result} "${kind}" PARENT_SCOPE)
endfunction()
