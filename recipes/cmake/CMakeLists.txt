cmake_minimum_required(VERSION 3.20)
# A plain number embeds PTX as well as NVIDIA's machine code. "86-real" would leave nothing to precompile.
set(CMAKE_CUDA_ARCHITECTURES 86)
project(saxpy LANGUAGES CXX CUDA)

execute_process(
  COMMAND zluda_precompile --cmake-dir
  OUTPUT_VARIABLE zluda_cmake_dir
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include("${zluda_cmake_dir}/ZludaPrecompile.cmake")

add_executable(saxpy main.cu saxpy.cu)
install(TARGETS saxpy)
zluda_precompile(saxpy TARGETS gfx1100 gfx1201)
