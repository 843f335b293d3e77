/* cuLink*. Its "cubin" is a bundle of the inputs' PTX, which loads by the key of their link. */
#include "driver/module/jit_options.h"
#include "driver/module/library.h"
#include "store/bundle.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  JitOptions options;
  Buffer bundle;
} Link;

static CUresult find_link(CUlinkState handle, Link **link) {
  TRY(enter_driver());
  *link = handle_object(handle, HANDLE_LINK);
  return *link ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static void link_free(Link *link) {
  free(link->options.names);
  free(link->bundle.bytes);
  free(link);
}

/* The values must outlive the link, as outputs are written to them. The names need not. */
CUresult cuLinkCreate_v2(unsigned count, CUjit_option *names, void **values, CUlinkState *handle) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(handle);
  TRY(jit_options_check((JitOptions){count, names, values}));
  Link *link = calloc(1, sizeof *link);
  if (!link) return CUDA_ERROR_OUT_OF_MEMORY;
  link->options = (JitOptions){count, calloc(count + 1, sizeof *names), values};
  for (unsigned i = 0; link->options.names && i < count; i++) link->options.names[i] = names[i];
  *handle = link->options.names ? handle_create(HANDLE_LINK, link, NULL) : NULL;
  if (*handle) return CUDA_SUCCESS;
  link_free(link);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult refuse(const Link *link, CUresult status, const char *why) {
  log_line("%s", why);
  jit_options_answer(link->options, why);
  return status;
}

CUresult cuLinkAddData_v2(CUlinkState handle, CUjitInputType type, void *data, size_t size, const char *name,
                          unsigned count, CUjit_option *names, void **values) {
  (void)name;
  Link *link = NULL;
  TRY(find_link(handle, &link));
  REQUIRE(data && size > 0 && type >= 0 && type < CU_JIT_NUM_INPUT_TYPES);
  TRY(jit_options_check((JitOptions){count, names, values}));
  if (type == CU_JIT_INPUT_NVVM)
    return refuse(link, CUDA_ERROR_NOT_SUPPORTED, "linking NVVM is not supported; give PTX");
  if (type == CU_JIT_INPUT_OBJECT || type == CU_JIT_INPUT_LIBRARY) {
    size_t before = link->bundle.size;
    if (!bundle_add_embedded(&link->bundle, data, size)) return CUDA_ERROR_OUT_OF_MEMORY;
    if (link->bundle.size > before) return CUDA_SUCCESS;
    return refuse(link, CUDA_ERROR_NO_BINARY_FOR_GPU, "an object or library in a link has no PTX");
  }
  Image image = image_identify(data, size);
  if (image.kind == IMAGE_INVALID) {
    return refuse(link, type == CU_JIT_INPUT_PTX ? CUDA_ERROR_INVALID_PTX : CUDA_ERROR_INVALID_IMAGE,
                  "an input of a link is neither PTX nor a whole fatbin");
  }
  if (!image.key[0]) {
    return refuse(link, CUDA_ERROR_NO_BINARY_FOR_GPU, "an input of a link has only NVIDIA machine code; give its PTX");
  }
  return bundle_add(&link->bundle, &image) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuLinkAddFile_v2(CUlinkState handle, CUjitInputType type, const char *path, unsigned count,
                          CUjit_option *names, void **values) {
  Link *link = NULL;
  TRY(find_link(handle, &link));
  REQUIRE(path);
  Buffer contents;
  if (file_read(path, &contents) != FILE_OK) return CUDA_ERROR_FILE_NOT_FOUND;
  CUresult status = cuLinkAddData_v2(handle, type, contents.bytes, contents.size, path, count, names, values);
  free(contents.bytes);
  return status;
}

/* Reading the manifest brings out the errors of the link. */
static CUresult check_link(const Link *link) {
  Library *library = NULL;
  Problem problem;
  problem_clear(&problem);
  TRY(library_new(link->bundle.bytes, link->bundle.size, NULL, &library));
  CUresult status = library_report(library, library_open(library, &problem), &problem, NULL);
  jit_options_answer(link->options, status == CUDA_SUCCESS ? "" : problem.text);
  library_destroy(library);
  return status;
}

CUresult cuLinkComplete(CUlinkState handle, void **image, size_t *size) {
  Link *link = NULL;
  TRY(find_link(handle, &link));
  REQUIRE(image && link->bundle.bytes);
  TRY(LOCKED(&code_lock, check_link(link)));
  *image = link->bundle.bytes;
  if (size) *size = link->bundle.size;
  return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState handle) {
  Link *link = NULL;
  TRY(find_link(handle, &link));
  handle_destroy(handle);
  link_free(link);
  return CUDA_SUCCESS;
}

CUresult cuLinkCreate(unsigned count, CUjit_option *names, void **values, CUlinkState *handle) {
  return cuLinkCreate_v2(count, names, values, handle);
}

CUresult cuLinkAddData(CUlinkState handle, CUjitInputType type, void *data, size_t size, const char *name,
                       unsigned count, CUjit_option *names, void **values) {
  return cuLinkAddData_v2(handle, type, data, size, name, count, names, values);
}

CUresult cuLinkAddFile(CUlinkState handle, CUjitInputType type, const char *path, unsigned count, CUjit_option *names,
                       void **values) {
  return cuLinkAddFile_v2(handle, type, path, count, names, values);
}
