/* Finds an image's module in the stores. Loading is lazy: an image that no store holds harms only a program that asks
   for something in it. */
#include "driver/module/library.h"
#include "driver/memory/allocations.h"
#include "driver/module/miss.h"
#include "driver/module/module.h"
#include "driver/module/variants.h"
#include "store/bundle.h"
#include "store/precompiler.h"
#include "support/applications.h"

#include <stdlib.h>
#include <string.h>

Lock code_lock = LOCK_INITIALIZER;

CUresult library_new(const void *data, size_t size, const char *origin, Library **library) {
  REQUIRE(data);
  Image image = image_identify(data, size);
  char holder[PATH_SIZE];
  if (!origin && path_of_binary_holding(holder, image.bytes)) origin = holder;
  *library = calloc(1, sizeof **library);
  if (!*library) return CUDA_ERROR_OUT_OF_MEMORY;
  (*library)->kind = image.kind;
  (*library)->is_assembled = image.is_assembled;
  (*library)->stored.is_bundle = image.kind == IMAGE_BUNDLE && !image.is_assembled;
  (*library)->stored.origin = origin ? strdup(origin) : NULL;
  memcpy((*library)->stored.key, image.key, sizeof image.key);
  image_body_key(&image, (*library)->stored.body_key);
  if (!precompiler_is_allowed() || bundle_add(&(*library)->bundle, &image)) return CUDA_SUCCESS;
  library_destroy(*library);
  *library = NULL;
  return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult library_new_from_file(const char *path, Library **library) {
  REQUIRE(path);
  char origin[PATH_SIZE];
  Buffer contents;
  if (!path_resolve(origin, path) || file_read(origin, &contents) != FILE_OK) return CUDA_ERROR_FILE_NOT_FOUND;
  CUresult status = library_new(contents.bytes, contents.size, origin, library);
  free(contents.bytes);
  return status;
}

void library_destroy(Library *library) {
  miss_await(library);
  handle_destroy(library->handle);
  while (library->modules) module_destroy(library->modules);
  if (library->managed_segment) allocation_free_internal(library->managed_segment);
  for (size_t i = 0; library->kernels && i < library->stored.manifest.kernel_count; i++) {
    if (!library->kernels[i]) continue;
    handle_destroy(library->kernels[i]->handle);
    kernel_variants_free(library->kernels[i]);
    free(library->kernels[i]);
  }
  for (int i = 0; library->indexes && i < device_count; i++) index_free(&library->indexes[i]);
  free(library->kernels);
  free(library->indexes);
  free(library->bundle.bytes);
  free(library->compiler_complaint);
  stored_close(&library->stored);
  free(library);
}

static CUresult explain_no_ptx(const Library *library, Problem *problem) {
  const char *name = stored_name(&library->stored);
  if (library->kind == IMAGE_INVALID) {
    return problem_set(problem, CUDA_ERROR_INVALID_IMAGE, "the image of %s is neither PTX nor a whole fatbin", name);
  }
  bool is_cubin = library->kind == IMAGE_CUBIN;
  const char *remedy = build_with_ptx(name);
  if (!remedy && is_cubin && !library->stored.origin)
    remedy = "if the program compiled it, start the program with zluda, and clear its own cache of kernels";
  return problem_set(problem, CUDA_ERROR_NO_BINARY_FOR_GPU,
                     "%s has NVIDIA machine code (%s) that an AMD GPU cannot run; %s", name,
                     is_cubin ? "a cubin" : "a fatbin without PTX",
                     remedy ? remedy : "use a build with PTX, as from: nvcc -gencode arch=compute_86,code=compute_86");
}

static CUresult open_or_compile(Library *library, const char *target, Problem *problem) {
  if (stored_open(&library->stored, target, problem) == CUDA_SUCCESS || library->compiler_complaint)
    return problem->code;
  Message files = {0};
  bool has_files = miss_compile_manifest(library, problem, &files);
  if (library->is_open)
    problem_clear(problem);
  else if (has_files)
    stored_adopt(&library->stored, &files, target, problem);
  message_free(&files);
  return problem->code;
}

CUresult library_open(Library *library, Problem *problem) {
  if (library->is_open) return CUDA_SUCCESS;
  if (!library->stored.key[0]) return explain_no_ptx(library, problem);
  const Context *current = handle_object(current_context_handle(), HANDLE_CONTEXT);
  if (!library->indexes) library->indexes = calloc((size_t)device_count, sizeof(TargetIndex));
  if (!library->indexes) return CUDA_ERROR_OUT_OF_MEMORY;
  TRY(open_or_compile(library, (current ? current->device : devices)->target, problem));
  if (library->is_open) return CUDA_SUCCESS;
  library->kernels = calloc(library->stored.manifest.kernel_count + 1, sizeof(Kernel *));
  library->is_open = library->kernels != NULL;
  if (library->is_open) return CUDA_SUCCESS;
  manifest_free(&library->stored.manifest);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult library_index(Library *library, const Device *device, const TargetIndex **index, Problem *problem) {
  TRY(library_open(library, problem));
  TargetIndex *own = &library->indexes[device->ordinal];
  *index = own;
  if (own->kernel_records) return CUDA_SUCCESS;
  CUresult status = index_read(own, &library->stored, device->target, problem);
  if (status == CUDA_SUCCESS) return status;
  /* An empty index will do, and is filled kernel by kernel. */
  if (own->kernel_records && miss_can_compile(library)) return problem->code = CUDA_SUCCESS;
  index_free(own);
  return status;
}

CUresult library_kernel(Library *library, const Signature *signature, Kernel **kernel) {
  Kernel **slot = &library->kernels[signature - library->stored.manifest.kernels];
  if (!*slot) {
    Kernel *made = calloc(1, sizeof *made + (size_t)device_count * sizeof(KernelOnDevice));
    if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
    made->library = library;
    made->signature = signature;
    for (int i = 0; i < device_count; i++) made->on[i].settings = (Settings){UNSET, UNSET};
    *slot = made;
  }
  *kernel = *slot;
  return CUDA_SUCCESS;
}

CUresult library_report(const Library *library, CUresult status, const Problem *problem, bool *has_reported) {
  if (status == CUDA_SUCCESS || status != problem->code || (has_reported && *has_reported)) return status;
  if (has_reported) *has_reported = true;
  char text[LINE_SIZE];
  miss_explain(library, problem, text);
  /* A binary may hold hundreds of modules with no PTX, and the message is the same for each. */
  if (library->stored.key[0] || !library->stored.origin || is_first_mention(text))
    log_about_module(library->stored.key, text);
  return status;
}
