#include "driver/module/variants.h"
#include "driver/module/lds_overflow.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* docs/store-format.md, "General builds". */
static bool needs_general_build(const KernelRecord *record, dim3 block) {
  uint32_t threads = block.x * block.y * block.z;
  if (threads > record->assumed_threads) return true;
  if (record->assumes_full_waves && threads % (2 * WARP_SIZE) != 0) return true;
  if (threads == block.x || block.x % WARP_SIZE == 0) return false;
  return record->assumes_aligned_rows || (record->assumes_one_row && block.x > WARP_SIZE);
}

Variant variant_for(const Function *function, dim3 block, size_t dynamic_shared) {
  bool is_general = needs_general_build(function->record, block);
  if (dynamic_shared > free_lds(function) && !function->record->has_fixed_shared)
    return is_general ? VARIANT_GENERAL_OVERFLOW : VARIANT_LDS_OVERFLOW;
  return is_general ? VARIANT_GENERAL : VARIANT_USUAL;
}

static CUresult provide_kernel(Kernel *kernel, Variant variant) {
  if (kernel->variants[variant]) return CUDA_SUCCESS;
  size_t name_size = strlen(kernel->signature->name) + strlen(variant_suffixes[variant]) + 1;
  Kernel *made = calloc(1, sizeof *made + (size_t)device_count * sizeof(KernelOnDevice));
  char *name = made ? malloc(name_size) : NULL;
  if (!name) {
    free(made);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  snprintf(name, name_size, "%s%s", kernel->signature->name, variant_suffixes[variant]);
  made->library = kernel->library;
  made->signature = kernel->signature;
  made->variant = variant;
  made->variant_name = name;
  kernel->variants[variant] = made;
  return CUDA_SUCCESS;
}

void kernel_variants_free(Kernel *kernel) {
  for (int variant = 0; variant < VARIANT_COUNT; variant++) {
    if (kernel->variants[variant]) free(kernel->variants[variant]->variant_name);
    free(kernel->variants[variant]);
  }
}

static CUresult provide_function(Function *function, Variant variant) {
  if (function->variants[variant]) return CUDA_SUCCESS;
  TRY(provide_kernel(function->kernel, variant));
  return function_load_copy(function, function->kernel->variants[variant], &function->variants[variant]);
}

CUresult function_variant(Function *function, Variant variant, Function **suited) {
  if (!function->variants[variant]) TRY(LOCKED(&code_lock, provide_function(function, variant)));
  *suited = function->variants[variant];
  return CUDA_SUCCESS;
}
