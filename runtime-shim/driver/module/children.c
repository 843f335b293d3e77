#include "driver/module/children.h"

#include "driver/module/lds_overflow.h"
#include "driver/module/stack.h"
#include "driver/module/variants.h"

#include <stdlib.h>

static Lock lock = LOCK_INITIALIZER;
static Condition released = CONDITION_INITIALIZER;

static CUresult describe_code(const Function *function, ChildFacts *facts) {
  facts->lds = function->record->lds;
  facts->shared_bytes = function->record->shared;
  facts->local_bytes = function->record->scratch;
  TRY(cuFuncGetAttribute(&facts->max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function->handle));
  TRY(cuFuncGetAttribute(&facts->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function->handle));
  TRY(cuFuncGetAttribute(&facts->ptx_version, CU_FUNC_ATTRIBUTE_PTX_VERSION, function->handle));
  TRY(cuFuncGetAttribute(&facts->binary_version, CU_FUNC_ATTRIBUTE_BINARY_VERSION, function->handle));
  for (int i = 0, blocks = 0; i * WARP_SIZE < facts->max_threads; i++) {
    TRY(function_occupancy(function, (int)smaller((size_t)(i + 1) * WARP_SIZE, facts->max_threads), 0, &blocks));
    facts->blocks[i] = (uint8_t)blocks;
  }
  return CUDA_SUCCESS;
}

static CUresult add_child(Children *children, Module *module, const Signature *signature) {
  Child *child = &children->each[children->count];
  child->facts = (ChildFacts){.token = signature->token,
                              .parameter_bytes = signature->parameter_bytes,
                              .max_dynamic_shared = MOST_SHARED_BYTES,
                              .number = (uint32_t)children->count++,
                              .constant_bytes = module->library->stored.manifest.constant_bytes,
                              .max_threads = (int)signature->max_threads};
  TRY(LOCKED(&code_lock, module_function(module, signature, &child->function)));
  child->failure = LOCKED(&code_lock, function_load(child->function));
  return child->failure ? CUDA_SUCCESS : describe_code(child->function, &child->facts);
}

static CUresult create(Module *module) {
  const Manifest *manifest = &module->library->stored.manifest;
  Children *made = calloc(1, sizeof *made + manifest->kernel_count * sizeof(Child));
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  CUresult status = CUDA_SUCCESS;
  for (size_t i = 0; status == CUDA_SUCCESS && i < manifest->kernel_count; i++) {
    if (manifest->kernels[i].token) status = add_child(made, module, &manifest->kernels[i]);
  }
  if (status != CUDA_SUCCESS || !atomic_compare_exchange_strong(&module->children, &(Children *){NULL}, made))
    free(made);
  return status;
}

/* These depend on limits that the program may have raised since the last launch. */
static CUresult load_builds(Function *function) {
  Function *build = NULL;
  TRY(function_with_stack(function, &build));
  Variant variant = variant_for(function, (dim3){1, 1, 1}, function_max_dynamic_shared(function));
  if (variant == VARIANT_USUAL) return CUDA_SUCCESS;
  TRY(function_variant(function, variant, &build));
  return function_with_stack(build, &build);
}

CUresult children_load(Module *module) {
  if (!module->children) TRY(create(module));
  const Children *children = module->children;
  for (size_t i = 0; i < children->count; i++) {
    if (!children->each[i].failure) TRY(load_builds(children->each[i].function));
  }
  return CUDA_SUCCESS;
}

void children_hold(Children *children) {
  lock_acquire(&lock);
  children->users++;
  lock_release(&lock);
}

void children_release(Children *children) {
  lock_acquire(&lock);
  children->users--;
  condition_broadcast(&released);
  lock_release(&lock);
}

void children_free(Children *children) {
  if (!children) return;
  lock_acquire(&lock);
  while (children->users > 0) condition_wait(&released, &lock);
  lock_release(&lock);
  free(children);
}
