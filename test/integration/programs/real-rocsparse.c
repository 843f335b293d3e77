/* Calls the rocSPARSE that its argument names, through the shim's declarations, as far as that goes with no GPU. */
#include "libraries/cusparse/rocsparse.h"

#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **words) {
  void *library = dlopen(words[count - 1], RTLD_NOW);
  if (!library) return puts(dlerror()), 1;
#define BIND(name, parameters)                                                                                         \
  int(*name) parameters = dlsym(library, #name);                                                                       \
  if (!name) return puts(#name " is missing"), 1;
  ROCSPARSE_FUNCTIONS(BIND)
  BIND(rocsparse_csr_get,
       (void *, int64_t *, int64_t *, int64_t *, void **, void **, void **, int *, int *, int *, int *))

  char data[4];
  void *matrix = NULL, *vector = NULL, *offsets, *indices, *values;
  int64_t rows, columns, nonzeros;
  int offset_type, index_type, base, type;
  if (rocsparse_create_csr_descr(&matrix, 4, 5, 7, data, data, data, rocsparse_indextype_i64, rocsparse_indextype_i32,
                                 rocsparse_index_base_one, rocsparse_datatype_f64_c) ||
      rocsparse_csr_set_pointers(matrix, data + 1, data + 2, data + 3) ||
      rocsparse_csr_get(matrix, &rows, &columns, &nonzeros, &offsets, &indices, &values, &offset_type, &index_type,
                        &base, &type))
    return puts("a call failed"), 1;
  printf("%d %d %d, in place %d %d %d, ", (int)rows, (int)columns, (int)nonzeros, offsets == data + 1,
         indices == data + 2, values == data + 3);
  printf("as given %d %d %d %d, ", offset_type == rocsparse_indextype_i64, index_type == rocsparse_indextype_i32,
         base == rocsparse_index_base_one, type == rocsparse_datatype_f64_c);
  printf("refused %d %d %d\n", rocsparse_set_stream(NULL, NULL) == rocsparse_status_invalid_handle,
         rocsparse_create_dnvec_descr(&vector, -1, data, rocsparse_datatype_f32_r) == rocsparse_status_invalid_size,
         rocsparse_create_dnvec_descr(&vector, 1, data, 0) == rocsparse_status_invalid_value);
  return 0;
}
