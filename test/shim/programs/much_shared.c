/* much_shared FILE: launches the kernel "k" with more dynamic shared memory than the GPU has, and prints its word. */
#include "program.h"

int main(int count, char **words) {
  enum { SHARED_BYTES = 70176 };
  kernels_path = words[count - 1];
  start_with_module();
  CUdeviceptr word = zeroed(4);
  MUST(cuFuncSetAttribute(kernel("k"), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, SHARED_BYTES));
  MUST(cuLaunchKernel(kernel("k"), 1, 1, 1, 1, 1, 1, SHARED_BYTES, NULL, (void *[]){&word}, NULL));
  printf("%u\n", word_at(word));
}
