/* load_each FILE...: hands over each file's text, alone and as a link, and names those whose kernel "k" is not found.
 */
#include "program.h"

static int has_kernel(const void *image) {
  CUfunction function = NULL;
  if (cuModuleLoadData(&module, image) != CUDA_SUCCESS) return 0;
  CUresult status = cuModuleGetFunction(&function, module, "k");
  MUST(cuModuleUnload(module));
  return status == CUDA_SUCCESS;
}

int main(int count, char **words) {
  start();
  for (int i = 1; i < count; i++) {
    char *text = read_text(words[i]);
    CUlinkState link = NULL;
    void *linked = NULL;
    size_t size = 0;
    MUST(cuLinkCreate_v2(0, NULL, NULL, &link));
    MUST(cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, text, strlen(text) + 1, "text", 0, NULL, NULL));
    if (!has_kernel(text) || cuLinkComplete(link, &linked, &size) != CUDA_SUCCESS || !has_kernel(linked))
      printf("%d: %s\n", i - 1, text);
    MUST(cuLinkDestroy(link));
  }
}
