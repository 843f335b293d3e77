/* NVRTC keeps a program's PTX even when it is asked for a cubin, so that goes into the cubin. */
#include "audit/inputs.h"
#include "audit/interpose.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Getters ptx, cubin;
} Nvrtc;

static Nvrtc copies[MAX_COPIES];

static Buffer cubin_of(const Nvrtc *nvrtc, void *program) {
  Buffer ptx = result_get(nvrtc->ptx, program), bundle = {0};
  if (ptx.bytes) input_add(&bundle, ptx.bytes, ptx.size);
  Buffer cubin = result_with_bundle(nvrtc->cubin, program, bundle);
  free(ptx.bytes);
  free(bundle.bytes);
  return cubin;
}

/* The comments in an empty program's PTX name the compiler, and CuPy puts them into its cache's keys. One more keeps it
   from taking a cubin that was made without us. */
static Buffer ptx_of(const Nvrtc *nvrtc, void *program) {
  Buffer ptx = result_get(nvrtc->ptx, program), marked = {0};
  bool is_empty = ptx.bytes && !strchr(ptx.bytes, ';');
  int length = is_empty ? asprintf(&marked.bytes, "%s// " CUBIN_NOTICE "\n", ptx.bytes) : -1;
  free(ptx.bytes);
  return length < 0 ? (Buffer){0} : (Buffer){marked.bytes, (size_t)length + 1};
}

#define GETTERS(copy, result)                                                                                          \
  static int result##_size_##copy(void *program, size_t *size) {                                                       \
    return answer_size(result##_of(&copies[copy], program), copies[copy].result, program, size);                       \
  }                                                                                                                    \
  static int result##_copy_##copy(void *program, char *bytes) {                                                        \
    return answer_copy(result##_of(&copies[copy], program), copies[copy].result, program, bytes);                      \
  }
#define DEFINE(copy) GETTERS(copy, ptx) GETTERS(copy, cubin)
FOR_EACH_COPY(DEFINE)

#define ROW(copy) {{ptx_size_##copy, ptx_copy_##copy}, {cubin_size_##copy, cubin_copy_##copy}},
static const Nvrtc replacements[] = {FOR_EACH_COPY(ROW)};

void nvrtc_loaded(const struct link_map *library, int copy) {
#define HOOK(name, member)                                                                                             \
  {                                                                                                                    \
    name, (void *)&copies[copy].member, (AnyFunction)replacements[copy].member                                         \
  }
  const Hook hooks[] = {HOOK("nvrtcGetPTXSize", ptx.size), HOOK("nvrtcGetPTX", ptx.copy),
                        HOOK("nvrtcGetCUBINSize", cubin.size), HOOK("nvrtcGetCUBIN", cubin.copy)};
  interpose(library, hooks, COUNT_OF(hooks));
}
