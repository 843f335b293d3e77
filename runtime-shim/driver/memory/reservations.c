/* On Linux the shim reserves addresses itself, and HIP gets a reservation of its own for each mapping. That avoids two
   faults:

   - In HIP 6.3 a reservation is writable host memory of its full size, so a large one fails.
   - From HIP 7.0 to 7.2, hipMemSetAccess compares its size with those of the reservation's first mappings, whichever
     it was given, and so refuses a second mapping of another size.

   On Windows the addresses are the GPU's own, which only HIP can reserve. */
#include "driver/memory/reservations.h"

#include <stdlib.h>

/* A range is briefly free while it passes to HIP and back. The system places nothing here unless it is asked to, so no
   other thread takes it. */
#define QUIET_START ((CUdeviceptr)0x200000000000)
#define QUIET_END ((CUdeviceptr)0x500000000000)
#define QUIET_STEP ((CUdeviceptr)1 << 40)

typedef struct Reservation {
  struct Reservation *next;
  CUdeviceptr base;
  size_t size;
  /* On Windows, HIP's reservation around it. */
  void *outer;
  size_t outer_size;
} Reservation;

/* By address. */
static Reservation *reservations;

static bool claim(Reservation *made, CUdeviceptr base) {
  made->base = base;
  if (base < QUIET_START || base > QUIET_END || made->size > QUIET_END - base) return false;
  return addresses_claim(as_pointer(base), made->size);
}

static CUresult reserve_on_host(Reservation *made, size_t alignment, CUdeviceptr wanted) {
  if (wanted % alignment == 0 && claim(made, wanted)) return CUDA_SUCCESS;
  CUdeviceptr base = round_up(QUIET_START, alignment);
  for (const Reservation *other = reservations; other && other->base < base + made->size; other = other->next)
    base = larger(base, round_up(other->base + other->size, alignment));
  for (; base < QUIET_END; base += larger(QUIET_STEP, alignment)) {
    if (claim(made, base)) return CUDA_SUCCESS;
  }
  return CUDA_ERROR_OUT_OF_MEMORY;
}

/* HIP 6 ignores the alignment. */
static CUresult reserve_in_hip(Reservation *made, size_t alignment) {
  made->outer_size = made->size + alignment;
  TRY(HIP(hipMemAddressReserve, &made->outer, made->outer_size, 0, NULL, 0));
  made->base = round_up((uintptr_t)made->outer, alignment);
  return CUDA_SUCCESS;
}

CUresult reservation_create(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wanted) {
  alignment = larger(alignment, GRANULARITY);
  Reservation *made = size < QUIET_END && alignment < QUIET_END ? calloc(1, sizeof *made) : NULL;
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  made->size = size;
  CUresult status = HIP_IS_OVER_PAL ? reserve_in_hip(made, alignment) : reserve_on_host(made, alignment, wanted);
  if (status != CUDA_SUCCESS) {
    free(made);
    return status;
  }
  Reservation **link = &reservations;
  while (*link && (*link)->base < made->base) link = &(*link)->next;
  made->next = *link;
  *link = made;
  *address = made->base;
  return CUDA_SUCCESS;
}

static Reservation **link_holding(CUdeviceptr address, size_t size) {
  for (Reservation **link = &reservations; *link; link = &(*link)->next) {
    size_t offset = address - (*link)->base;
    if (offset < (*link)->size && size <= (*link)->size - offset) return link;
  }
  return NULL;
}

bool is_reserved(CUdeviceptr address, size_t size) { return link_holding(address, size) != NULL; }

CUresult reservation_destroy(CUdeviceptr address, size_t size) {
  Reservation **link = link_holding(address, size);
  REQUIRE(link && (*link)->size == size);
  Reservation *freed = *link;
  if (HIP_IS_OVER_PAL)
    TRY(HIP(hipMemAddressFree, freed->outer, freed->outer_size));
  else
    addresses_release(as_pointer(address), size);
  *link = freed->next;
  free(freed);
  return CUDA_SUCCESS;
}

CUresult reservation_lend(CUdeviceptr address, size_t size) {
  if (HIP_IS_OVER_PAL) return CUDA_SUCCESS;
  void *wanted = as_pointer(address), *given = NULL;
  addresses_release(wanted, size);
  CUresult status = HIP(hipMemAddressReserve, &given, size, 0, wanted, 0);
  if (status == CUDA_SUCCESS && given == wanted) return CUDA_SUCCESS;
  if (status == CUDA_SUCCESS) hip.hipMemAddressFree(given, size);
  addresses_claim(wanted, size);
  return status == CUDA_SUCCESS ? UNSUPPORTED("mapping memory at an address that HIP will not reserve") : status;
}

void reservation_reclaim(CUdeviceptr address, size_t size) {
  if (HIP_IS_OVER_PAL) return;
  hip.hipMemAddressFree(as_pointer(address), size);
  addresses_claim(as_pointer(address), size);
}
