# The toolchain for Windows: clang and lld with MinGW-w64's headers and libraries. Unlike GCC and its linker, they give
# Windows real thread-local storage and dependable weak symbols. CLANG and LLD are the paths of the two programs.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CLANG LLD)

foreach(language C CXX)
  set(CMAKE_${language}_COMPILER "${CLANG}")
  set(CMAKE_${language}_COMPILER_TARGET x86_64-w64-mingw32)
  # CMake's own list would come before the C library, and change which DLL a function is taken from.
  set(CMAKE_${language}_STANDARD_LIBRARIES "" CACHE STRING "")
endforeach()
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# Nothing is left to a DLL of MinGW's: the C library is Windows's own msvcrt.dll.
foreach(kind EXE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "\"--ld-path=${LLD}\" -fuse-ld=lld -static")
endforeach()
