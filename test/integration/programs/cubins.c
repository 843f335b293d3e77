/* Makes a cubin in the way that its first argument names, or reads one from that file, and prints what its kernel
   stores. A second argument names a file to save the cubin in. */
#include "../../shim/programs/program.h"

#include <stdbool.h>

int nvrtcCreateProgram(void **, const char *, const char *, int, const char **, const char **);
int nvrtcCompileProgram(void *, int, const char **);
int nvrtcGetCUBINSize(void *, size_t *), nvrtcGetCUBIN(void *, char *);
int nvrtcGetPTXSize(void *, size_t *), nvrtcGetPTX(void *, char *);
int nvrtcGetLTOIRSize(void *, size_t *), nvrtcGetLTOIR(void *, char *);
/* nvJitLink's header turns its calls into these names. */
int __nvJitLinkCreate_12_0(void **, unsigned, const char **);
int __nvJitLinkAddData_12_0(void *, int, const void *, size_t, const char *);
int __nvJitLinkComplete_12_0(void *), __nvJitLinkDestroy_12_0(void **);
int __nvJitLinkGetLinkedCubinSize_12_0(void *, size_t *), __nvJitLinkGetLinkedCubin_12_0(void *, char *);

#define OK(call) must(call, #call)
#define CALLER "__device__ int triple(int); extern \"C\" __global__ void k(int *p) { *p = triple(*p + 7); }"
#define CALLEE "__device__ int triple(int x) { return 3 * x; }"

/* The first three are also nvJitLink's numbers for them. */
typedef struct {
  enum { CUBIN = 1, PTX, LTO_IR } type;
  char *bytes;
  size_t size;
} Code;

static Code take(int type, void *handle, int (*size)(void *, size_t *), int (*copy)(void *, char *)) {
  Code code = {type, NULL, 0};
  OK(size(handle, &code.size));
  code.bytes = malloc(code.size);
  OK(copy(handle, code.bytes));
  return code;
}

static Code compile(const char *source, int type, bool is_relocatable) {
  void *program = NULL;
  const char *options[] = {"-arch=sm_86", is_relocatable ? "-rdc=true" : "-rdc=false", "-dlto"};
  OK(nvrtcCreateProgram(&program, source, "k.cu", 0, NULL, NULL));
  OK(nvrtcCompileProgram(program, type == LTO_IR ? 3 : 2, options));
  if (type == LTO_IR) return take(type, program, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
  return type == PTX ? take(type, program, nvrtcGetPTXSize, nvrtcGetPTX)
                     : take(type, program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

static Code link_as(int caller, int callee) {
  Code parts[] = {compile(CALLER, caller, true), compile(CALLEE, callee, true)};
  void *link = NULL;
  OK(__nvJitLinkCreate_12_0(&link, caller == LTO_IR ? 2 : 1, (const char *[]){"-arch=sm_86", "-lto"}));
  for (int i = 0; i < 2; i++) OK(__nvJitLinkAddData_12_0(link, parts[i].type, parts[i].bytes, parts[i].size, "part"));
  OK(__nvJitLinkComplete_12_0(link));
  Code cubin = take(CUBIN, link, __nvJitLinkGetLinkedCubinSize_12_0, __nvJitLinkGetLinkedCubin_12_0);
  OK(__nvJitLinkDestroy_12_0(&link));
  return cubin;
}

static Code make(const char *way) {
  if (strcmp(way, "nvrtc") == 0) return compile(CALLEE CALLER, CUBIN, false);
  if (strcmp(way, "ptx-and-cubin") == 0) return link_as(PTX, CUBIN);
  if (strcmp(way, "lto") == 0) return link_as(LTO_IR, LTO_IR);
  if (strcmp(way, "lto-and-ptx") == 0) return link_as(LTO_IR, PTX);
  return (Code){CUBIN, read_text(way), 0};
}

int main(int count, char **words) {
  if (count < 2) return printf("%s", compile("", PTX, false).bytes) < 0;
  Code cubin = make(words[1]);
  if (count > 2) fwrite(cubin.bytes, 1, cubin.size, fopen(words[2], "wb"));
  start();
  CUdeviceptr out = zeroed(4);
  MUST(cuModuleLoadData(&module, cubin.bytes));
  MUST(launch(kernel("k"), 1, 1, NULL, (void *[]){&out}));
  printf("%u\n", word_at(out));
  return 0;
}
