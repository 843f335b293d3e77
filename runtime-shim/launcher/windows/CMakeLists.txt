# What only Windows has: the DLL that hooks its loader, the launcher's means to inject it, and zluda_precompile.exe.

# Microsoft Detours, from the folder DETOURS. As C++98 it needs none of C++'s headers, and of its library only `new` and
# `delete`, for which malloc and free can stand.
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

add_shared_library(zluda_redirect zluda_redirect.dll redirect.c inject.c)
target_link_libraries(zluda_redirect PRIVATE detours)

add_library(injection OBJECT inject.c start.c)
target_link_libraries(injection PRIVATE detours)

add_program(zluda_precompile zluda_precompile.c start.c)
