/* What the shim's pools promise, where there is no recording of NVIDIA's to compare with. */
#include "program.h"

#define MIB ((size_t)1 << 20)

/* No block fits a later request, and together they come to 5 GiB. */
static void growing_sizes(void) {
  start();
  for (size_t size = MIB; size <= 100 * MIB; size += MIB) {
    CUdeviceptr address = 0;
    MUST(cuMemAllocAsync(&address, size, NULL));
    MUST(cuMemFreeAsync(address, NULL));
    MUST(cuStreamSynchronize(NULL));
  }
  CUmemoryPool pool = NULL;
  uint64_t peak = 0;
  MUST(cuDeviceGetDefaultMemPool(&pool, 0));
  MUST(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH, &peak));
  VALUE(peak < 1024 * MIB);
}

static void peer_access(void) {
  start_with_module();
  CUmemoryPool pool = NULL;
  CUdeviceptr address = 0;
  MUST(cuDeviceGetDefaultMemPool(&pool, 1));
  MUST(cuMemPoolSetAccess(pool,
                          &(CUmemAccessDesc){{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
  MUST(cuMemAllocFromPoolAsync(&address, 4, pool, NULL));
  MUST(cuMemcpyHtoD_v2(address, &(unsigned){5}, 4));
  MUST(launch(kernel("add"), 1, 1, NULL, (void *[]){&address, &(unsigned){7}}));
  MUST(cuCtxSynchronize());
  VALUE(word_at(address));
}

MAIN(SECTION(growing_sizes), SECTION(peer_access))
