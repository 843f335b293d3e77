/* Reaches the driver as NVIDIA's runtime does: through cuGetProcAddress and an export table. */
#include "api/export_tables.h"
#include "program.h"

typedef struct {
  CUresult (*put)(CUcontext, uintptr_t key, uintptr_t value, void (*destructor)(CUcontext, uintptr_t, uintptr_t));
  void *remove;
  CUresult (*get)(uintptr_t *value, CUcontext, uintptr_t key);
} Storage;

static void destructor(CUcontext ended, uintptr_t key, uintptr_t value) {
  if (ended == context && key == 1) printf("destructor sees %d\n", (int)value);
}

int main(void) {
  start();
  CUresult (*query)(CUstream) = NULL;
  MUST(cuGetProcAddress_v2("cuStreamQuery", (void **)&query, 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
                           NULL));
  MUST(query(NULL));
  MUST(cuDeviceGetAttribute(&(int){0}, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
  const Storage *storage = NULL;
  uintptr_t value = 0;
  MUST(cuGetExportTable((const void **)&storage, (const CUuuid *)CONTEXT_STORAGE_TABLE_ID));
  MUST(storage->put(NULL, 1, 42, destructor));
  MUST(storage->get(&value, context, 1));
  printf("stored %d\n", (int)value);
  MUST(cuDevicePrimaryCtxRelease_v2(0));
}
