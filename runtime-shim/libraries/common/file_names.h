/* The files that the libraries load, on each system. Their own names are in ../libraries.json. */
#pragma once

/* ROCM_FILES takes the names on Windows, in parentheses, and then those on Linux. Each comes with the major of HIP that
   it belongs with, or 0 for any. */
// clang-format off
#ifdef _WIN32
#define ROCM_FILES(windows, ...) {UNPARENTHESIZED windows}
#define UNPARENTHESIZED(...) __VA_ARGS__
#else
#define ROCM_FILES(windows, ...) {__VA_ARGS__}
#endif

#define ROCBLAS_FILES ROCM_FILES(({"rocblas.dll", 0}), \
  {"librocblas.so.5", 7}, {"librocblas.so.4", 6})
#define ROCSOLVER_FILES ROCM_FILES(({"rocsolver.dll", 0}), {"librocsolver.so.0", 0})
#define HIPBLASLT_FILES ROCM_FILES(({"libhipblaslt.dll", 0}, {"hipblaslt.dll", 0}), \
  {"libhipblaslt.so.1", 7}, {"libhipblaslt.so.0", 6})
#define HIPFFT_FILES ROCM_FILES(({"hipfft.dll", 0}), {"libhipfft.so.0", 0})
/* That of ROCm 5 runs on a later HIP if it is given it under the old name, as test/real-hip/ does. */
#define ROCSPARSE_FILES ROCM_FILES(({"rocsparse.dll", 0}), {"librocsparse.so.0", 5}, {"librocsparse.so.1", 0})
#define MIOPEN_FILES ROCM_FILES(({"MIOpen.dll", 0}), {"libMIOpen.so.1", 0})
// clang-format on
