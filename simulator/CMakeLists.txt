# The simulator's HIP and its versions of ROCm's libraries, under the names that ROCm 6 gives them; and the emulated
# driver beneath AMD's own HIP.
include_directories(.)
# Lane loops must vectorise, registers are read as several types, and a * b + c must round twice.
add_compile_options(-ftree-vectorize -fno-math-errno -fno-trapping-math -fno-strict-aliasing -ffp-contract=off)
if(WIN32)
  # With no ifunc to choose at load time, this asks for AVX2 outright. MinGW's own fma is not exact.
  add_compile_options(-fvisibility=hidden -march=x86-64-v3)
  link_libraries(winpthread)
endif()

find_sources(sources support)
add_library(simulator_support OBJECT ${sources})

function(add_simulated target linux_name windows_name)
  if(WIN32)
    add_shared_library(${target} simulator/${windows_name} ${ARGN})
  else()
    add_shared_library(${target} simulator/${linux_name} ${ARGN})
  endif()
  target_link_libraries(${target} PRIVATE simulator_support)
endfunction()

find_sources(sources decode launch loader machine memory scalar vector)
add_library(simulated_gpu OBJECT ${sources})

find_sources(sources hip)
add_simulated(simulator libamdhip64.so.6 amdhip64_6.dll ${sources})
target_link_libraries(simulator PRIVATE simulated_gpu)

if(NOT WIN32)
  find_sources(sources amdkfd)
  add_shared_library(amdkfd simulator/libzluda_amdkfd.so ${sources})
  target_link_libraries(amdkfd PRIVATE simulated_gpu simulator_support)
  include(sysfs.cmake)
endif()

find_sources(sources libraries/common)
add_library(simulated_common OBJECT ${sources})

function(add_simulated_library folder linux_name windows_name)
  find_sources(sources libraries/${folder})
  add_simulated(${folder} ${linux_name} ${windows_name} ${sources})
  target_link_libraries(${folder} PRIVATE simulated_common)
endfunction()

add_simulated_library(rocblas librocblas.so.4 rocblas.dll)
add_simulated_library(rocsolver librocsolver.so.0 rocsolver.dll)
target_sources(rocsolver PRIVATE libraries/rocblas/tasks.c)
add_simulated_library(hipblaslt libhipblaslt.so.0 libhipblaslt.dll)
add_simulated_library(hipfft libhipfft.so.0 hipfft.dll)
add_simulated_library(rocsparse librocsparse.so.1 rocsparse.dll)
add_simulated_library(miopen libMIOpen.so.1 MIOpen.dll)
