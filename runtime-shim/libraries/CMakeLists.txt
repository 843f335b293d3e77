# The stand-ins for CUDA's libraries, one for each row of libraries.json.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS libraries.json)
file(READ libraries.json table)
string(JSON count LENGTH "${table}")
math(EXPR last "${count} - 1")

find_sources(sources common)
add_library(libraries_common OBJECT ${sources})

foreach(row RANGE ${last})
  foreach(field name family version linux windows)
    string(JSON ${field} GET "${table}" ${row} ${field})
  endforeach()
  list(APPEND families ${family})
  list(APPEND initializers "{\"${name}\",\"${family}\",\"${windows}\"}")
  set(newest_${family} ${name})

  # The releases of a family share all their code but the generated table, whose rows RELEASE chooses.
  set(exports ${family}/generated/exports.c)
  if(NOT TARGET ${family}_objects)
    find_sources(sources ${family})
    list(REMOVE_ITEM sources ${exports})
    add_library(${family}_objects OBJECT ${sources})
  endif()
  if(WIN32)
    add_shared_library(${name} ${windows} ${exports})
  else()
    add_shared_library(${name} shim/${linux} ${exports})
  endif()
  string(REGEX MATCH "^[0-9]+" major ${version})
  target_compile_definitions(${name} PRIVATE RELEASE=${major})
  target_link_libraries(${name} PRIVATE ${family}_objects libraries_common shim_support)

  # A program that was linked with NVIDIA's library asks for symbols whose version is the soname.
  string(JSON unversioned ERROR_VARIABLE absent GET "${table}" ${row} unversionedSymbols)
  if(NOT WIN32 AND NOT unversioned)
    set(script "${CMAKE_CURRENT_BINARY_DIR}/${linux}.map")
    file(CONFIGURE OUTPUT "${script}" CONTENT "${linux} { global: *; };\n")
    target_link_options(${name} PRIVATE "LINKER:--version-script=${script}")
  endif()
endforeach()

list(REMOVE_DUPLICATES families)
if(NOT WIN32)
  foreach(family IN LISTS families)
    add_linker_name(${newest_${family}})
  endforeach()
endif()

# The same table as C sees it, for the launcher. The spaces make CMake quote the braces, which bash would expand.
list(JOIN families ", " families)
list(JOIN initializers ", " initializers)
add_library(libraries_table INTERFACE)
target_compile_definitions(libraries_table INTERFACE "FAMILIES=\"${families}\"" "LIBRARIES=${initializers}")
