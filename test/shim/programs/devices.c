/* Which devices a program sees, and that each call reaches the GPU that it names. */
#include "program.h"

enum { ADVISE_SET_PREFERRED_LOCATION = 3, RANGE_ATTRIBUTE_PREFERRED_LOCATION = 2 };

static int attribute(CUdevice_attribute name, CUdevice device) {
  int value = 0;
  MUST(cuDeviceGetAttribute(&value, name, device));
  return value;
}

/* A line for each device: its PCI bus, whether it is integrated, its UUID and its name. */
static void list(void) {
  int count = 0;
  CUresult status = cuInit(0);
  if (status == CUDA_SUCCESS) MUST(cuDeviceGetCount(&count));
  printf("%s\n", name_of(status));
  for (CUdevice device = 0; device < count; device++) {
    char name[256];
    CUuuid uuid;
    MUST(cuDeviceGetName(name, sizeof name, device));
    MUST(cuDeviceGetUuid_v2(&uuid, device));
    printf("%d %d ", attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device),
           attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED, device));
    for (size_t i = 0; i < sizeof uuid.bytes; i++) printf("%02x", (unsigned char)uuid.bytes[i]);
    printf(" %s\n", name);
  }
}

static void environment(void) {
  MUST(cuInit(0));
  printf("%s %s\n", getenv("CUDA_VISIBLE_DEVICES"), getenv("HIP_VISIBLE_DEVICES") ? "changed" : "kept");
}

static unsigned add_to(CUdeviceptr word, unsigned amount) {
  MUST(launch(kernel("add"), 1, 1, NULL, (void *[]){&word, &amount}));
  return word_at(word);
}

static void use_device(CUdevice device) {
  MUST(cuDevicePrimaryCtxRetain(&context, device));
  MUST(cuCtxSetCurrent(context));
  MUST(cuModuleLoad(&module, kernels_path));
}

/* Memory that lay on another GPU than the one named would be beyond the kernel's reach. */
static void memory(void) {
  MUST(cuInit(0));
  for (CUdevice device = 0; device < 2; device++) {
    use_device(device);
    CUmemLocation here = {CU_MEM_LOCATION_TYPE_DEVICE, device};
    CUdeviceptr pooled = 0, own = 0, managed = 0;
    CUmemoryPool pool = NULL;
    MUST(cuMemAllocAsync(&pooled, 4, NULL));
    MUST(cuMemPoolCreate(&pool, &(CUmemPoolProps){.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = here}));
    MUST(cuMemAllocFromPoolAsync(&own, 4, pool, NULL));
    MUST(cuMemAllocManaged(&managed, 4096, CU_MEM_ATTACH_GLOBAL));
    CUdeviceptr words[] = {zeroed(4), pooled, own, managed};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
      MUST(cuMemsetD32_v2(words[i], 1, 1));
      printf("%u ", add_to(words[i], 2));
    }
    int preferred = -1;
    MUST(cuMemAdvise(managed, 4096, ADVISE_SET_PREFERRED_LOCATION, device));
    MUST(cuMemPrefetchAsync(managed, 4096, device, NULL));
    MUST(cuMemRangeGetAttribute(&preferred, 4, RANGE_ATTRIBUTE_PREFERRED_LOCATION, managed, 4096));
    printf("prefers %d\n", preferred);
  }
}

static void virtual_memory(void) {
  MUST(cuInit(0));
  for (CUdevice device = 0; device < 2; device++) {
    use_device(device);
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
    size_t size = 0;
    CUdeviceptr address = 0;
    CUmemGenericAllocationHandle physical = 0;
    MUST(cuMemGetAllocationGranularity(&size, &properties, 0));
    MUST(cuMemAddressReserve(&address, size, 0, 0, 0));
    MUST(cuMemCreate(&physical, size, &properties, 0));
    MUST(cuMemMap(address, size, 0, physical, 0));
    MUST(cuMemSetAccess(address, size, &(CUmemAccessDesc){properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
    MUST(cuMemsetD32_v2(address, 1, 1));
    printf("%u\n", add_to(address, 2));
  }
}

static void peers(void) {
  MUST(cuInit(0));
  use_device(1);
  CUcontext owner = context;
  CUdeviceptr word = zeroed(4);
  use_device(0);
  MUST(cuCtxEnablePeerAccess(owner, 0));
  printf("%u\n", add_to(word, 5));
  MUST(cuCtxDisablePeerAccess(owner));
}

static void fault(void) {
  start_with_module();
  CUdeviceptr address = 0;
  MUST(launch(kernel("add"), 1, 1, NULL, (void *[]){&address, &(unsigned){1}}));
  puts(name_of(cuStreamSynchronize(NULL)));
  puts(name_of(cuMemAlloc_v2(&address, 4)));
  puts(name_of(cuDevicePrimaryCtxRelease_v2(0)));
}

MAIN(SECTION(fault), SECTION(list), SECTION(environment), SECTION(memory), SECTION(virtual_memory), SECTION(peers))
