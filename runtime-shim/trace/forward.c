/* Every entry point, generated from the API's table. */
#include "trace/trace.h"

#define BEGIN(...) call_begin(&call __VA_OPT__(, ) __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters and arguments
#define FUNCTION(symbol, name, version, parameters, arguments, kinds)                                                  \
  CUresult symbol parameters {                                                                                         \
    static Signature signature = {#symbol, #parameters, kinds, NULL};                                                  \
    traced_caller = __builtin_return_address(0);                                                                       \
    Call call = {&signature, {0}};                                                                                     \
    CUresult(*traced) parameters = (CUresult(*) parameters)BEGIN arguments;                                            \
    return call_end(&call, traced ? traced arguments : CUDA_ERROR_NOT_FOUND);                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define PER_THREAD(legacy, ...) FUNCTION(__VA_ARGS__)

#include "api/generated/functions.inc"
