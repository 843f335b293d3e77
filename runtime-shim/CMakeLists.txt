# The driver, the tracer and the audit hook.
include_directories(.)

find_sources(sources support)
add_library(shim_support OBJECT ${sources})

# The tracer has the driver's entry points, and names an image by the same hash.
set(image_key store/cubin.c store/image.c store/sha256.c)
find_sources(sources api)
if(NOT HANDSHAKE)
  list(REMOVE_ITEM sources api/handshake.c)
endif()
add_library(shim_api OBJECT ${sources} ${image_key})

function(add_driver target linux_file windows_file)
  if(WIN32)
    add_shared_library(${target} ${windows_file} ${ARGN})
  else()
    add_shared_library(${target} ${linux_file} ${ARGN})
    add_linker_name(${target})
  endif()
  target_link_libraries(${target} PRIVATE shim_api shim_support)
endfunction()

find_sources(sources driver hip images services store)
list(REMOVE_ITEM sources ${image_key})
add_driver(shim shim/libcuda.so.1 nvcuda.dll ${sources})
# The compiler's version changes with every edit of it, so only one source sees it.
set_property(SOURCE store/compiler.c PROPERTY COMPILE_DEFINITIONS COMPILER_VERSION="${COMPILER_VERSION}")
set_property(SOURCE driver/device/chips.c PROPERTY COMPILE_DEFINITIONS TARGETS="${TARGETS}")

find_sources(sources trace)
add_driver(trace trace/libcuda.so.1 trace/nvcuda.dll ${sources})

if(NOT WIN32)
  find_sources(sources audit)
  add_shared_library(audit shim/zluda_ld ${sources} ${image_key} store/bundle.c)
  # It gets a C library of its own. Before glibc 2.34, a second libpthread would take over the first one's hooks.
  set_property(TARGET audit PROPERTY LINK_LIBRARIES dl)
  if(SANITIZE)
    # The dynamic loader runs it before any sanitizer's runtime can start.
    target_compile_options(audit PRIVATE -fno-sanitize=all)
    target_link_options(audit PRIVATE -fno-sanitize=all)
  endif()
  # A running program may have the old copy mapped, so it is replaced and not written into.
  set(copy "${OUTPUT_DIRECTORY}/trace/zluda_ld")
  add_custom_command(TARGET audit POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${copy}"
    COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:audit> "${copy}"
    BYPRODUCTS "${copy}"
    VERBATIM)
endif()

add_subdirectory(libraries)
add_subdirectory(launcher)
