# All the C: the shim, its launcher and libraries, the simulator and the example. scripts/native/cmake.ts configures
# it, with the values that the TypeScript defines: COMPILER_VERSION, TARGETS, LLVM_MAJOR and the path of NODE.
cmake_minimum_required(VERSION 3.20)
project(zluda_precompile C)

set(OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" CACHE PATH "Where the libraries and programs go")
set(SYSROOT "" CACHE PATH "The C library to build against, in place of this machine's")
option(HANDSHAKE "Answer the start-up handshake of NVIDIA's runtime" ON)
option(SANITIZE "Add the address and undefined-behaviour sanitizers" OFF)
if(NOT COMPILER_VERSION)
  message(FATAL_ERROR "The shim must know the compiler's version, so build with `npm run build`.")
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_SKIP_RPATH ON)

# These go before CFLAGS, which can therefore override them.
if(SANITIZE)
  string(PREPEND CMAKE_C_FLAGS "-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer ")
elseif(WIN32)
  string(PREPEND CMAKE_C_FLAGS "-O2 ")
else()
  string(PREPEND CMAKE_C_FLAGS "-O2 -g1 ")
endif()
string(PREPEND CMAKE_C_FLAGS "-std=c11 -Wall -Wextra -Werror ")
add_compile_definitions(_GNU_SOURCE)

if(WIN32)
  add_compile_definitions(_WIN32_WINNT=0x0A00)
  add_compile_options(-ffunction-sections)
  add_link_options(-s LINKER:--gc-sections,--no-insert-timestamp)
  link_libraries(ntdll)
else()
  # Only what a source marks as visible is exported.
  add_compile_options(-pthread -fvisibility=hidden)
  add_link_options(LINKER:--as-needed)
  link_libraries(dl m pthread)
  if(SYSROOT)
    # Without -B, Debian's GCC would still take its own libraries. A function that the sysroot lacks fails the link.
    add_compile_options("--sysroot=${SYSROOT}")
    add_link_options("--sysroot=${SYSROOT}" "-B${SYSROOT}/usr/lib64" LINKER:-z,defs)
  endif()
endif()

include(scripts/native/products.cmake)
add_subdirectory(runtime-shim)
add_subdirectory(simulator)
add_subdirectory(self-test)
if(NOT WIN32)
  add_subdirectory(examples)
endif()
