/* A rocSPARSE of ROCm 5, whose product has no stage. It says what it is given. */
#include <stdint.h>
#include <stdio.h>

#define SUCCEEDS(name)                                                                                                 \
  int rocsparse_##name(void) { return 0; }
#define CREATES(name)                                                                                                  \
  int rocsparse_##name(const void **made) { return *made = #name, 0; }

CREATES(create_handle)
CREATES(create_csr_descr)
CREATES(create_dnvec_descr)
SUCCEEDS(destroy_handle)
SUCCEEDS(destroy_spmat_descr)
SUCCEEDS(destroy_dnvec_descr)
SUCCEEDS(set_stream)
SUCCEEDS(set_pointer_mode)
SUCCEEDS(csr_set_pointers)

int rocsparse_get_version(void *handle, int *version) { return *version = 200300, !handle; }

int rocsparse_spmv(const char *handle, int operation, const void *alpha, const char *matrix, const char *x,
                   const void *beta, const char *y, int type, int algorithm, size_t *size, void *buffer) {
  fprintf(stderr, "%s %d %s %s %s %d %d, %s\n", handle, operation, matrix, x, y, type, algorithm,
          alpha && beta && *size && buffer ? "computing" : "not computing");
  return 0;
}
