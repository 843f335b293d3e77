# The functions with which each CMakeLists.txt finds its sources and declares what it makes.

# find_sources(VARIABLE FOLDER...): the C files at any depth of the folders, relative to the calling CMakeLists.txt.
# A file or folder whose name is or ends in `windows` is for Windows alone; in `linux` or `posix`, for Linux alone.
function(find_sources variable)
  # The checkout's own path is not a pattern.
  string(REGEX REPLACE "([][*?])" "[\\1]" here "${CMAKE_CURRENT_SOURCE_DIR}")
  list(TRANSFORM ARGN REPLACE "^.+$" "${here}/\\0/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "(^|[/_])(linux|posix)[/.]")
  else()
    list(FILTER sources EXCLUDE REGEX "(^|[/_])windows[/.]")
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# set_output(TARGET FILE): the target is written to exactly this path under OUTPUT_DIRECTORY.
function(set_output target file)
  cmake_path(GET file FILENAME name)
  cmake_path(GET file PARENT_PATH folder)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} SUFFIX "" ARCHIVE_OUTPUT_NAME ${target}
    LIBRARY_OUTPUT_DIRECTORY "${OUTPUT_DIRECTORY}/${folder}"
    RUNTIME_OUTPUT_DIRECTORY "${OUTPUT_DIRECTORY}/${folder}")
endfunction()

# add_shared_library(TARGET FILE SOURCE...): the file's name is also its soname.
function(add_shared_library target file)
  add_library(${target} SHARED ${ARGN})
  set_output(${target} ${file})
  if(NOT WIN32)
    # It calls its own functions whatever else the process has loaded, and stays mapped after dlclose.
    target_link_options(${target} PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete)
  endif()
endfunction()

# add_linker_name(TARGET): the link that `cc -l` looks for, such as libcuda.so beside libcuda.so.1.
function(add_linker_name target)
  get_target_property(folder ${target} LIBRARY_OUTPUT_DIRECTORY)
  get_target_property(soname ${target} OUTPUT_NAME)
  cmake_path(REMOVE_EXTENSION soname LAST_ONLY OUTPUT_VARIABLE name)
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink ${soname} "${folder}/${name}"
    BYPRODUCTS "${folder}/${name}"
    VERBATIM)
endfunction()
