# Windows's programs, and the DLL that hooks its loader.
if(NOT WIN32)
  return()
endif()

# Microsoft Detours, from the folder DETOURS. As C++98 it needs none of C++'s headers, and of its library only `new` and
# `delete`, for which malloc and free can stand.
enable_language(CXX)
set(sources creatwth.cpp detours.cpp disasm.cpp modules.cpp)
list(TRANSFORM sources PREPEND "${DETOURS}/src/")
add_library(detours OBJECT ${sources})
set_property(TARGET detours PROPERTY EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(detours PRIVATE -O1 -w -std=gnu++98 -nostdinc++ -fno-exceptions -fno-rtti -fcheck-new)
target_include_directories(detours SYSTEM INTERFACE "${DETOURS}/src")
foreach(alias _Znwy=malloc _Znay=malloc _ZdlPv=free _ZdaPv=free)
  target_link_options(detours INTERFACE LINKER:-Xlink=-alternatename:${alias})
endforeach()
configure_file("${DETOURS}/LICENSE.md" "${OUTPUT_DIRECTORY}/LICENSE-Detours.md" COPYONLY)

add_compile_definitions(LLVM_MAJOR=${LLVM_MAJOR} "TARGETS=\"${TARGETS}\"")
link_libraries(libraries_table shim_support)

add_shared_library(zluda_redirect zluda_redirect.dll redirect.c inject.c)
target_link_libraries(zluda_redirect PRIVATE detours)

function(add_program name)
  add_executable(${name} ${name}.c program.c ${ARGN})
  set_output(${name} ${name}.exe)
endfunction()

add_program(zluda options.c libraries.c inject.c)
target_link_libraries(zluda PRIVATE detours)
add_program(cuda_check probes.c libraries.c)
add_program(zluda_precompile)
