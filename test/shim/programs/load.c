/* load HOW FILE KERNEL...: loads a module, asks for each kernel twice, and runs those that it gets on a word. */
#include "program.h"

static char image[1 << 20], errors[256];

static CUresult load(const char *how, const char *path) {
  if (strcmp(how, "file") == 0) return cuModuleLoad(&module, path);
  FILE *file = fopen(path, "rb");
  /* An odd address, since a fatbin in an archive has one. */
  if (!file || fread(image + 1, 1, sizeof image - 2, file) == 0) exit(1);
  fclose(file);
  struct {
    int magic, version;
    void *fatbin, *parts;
  } wrapper = {0x466243b1, 1, image + 1, NULL};
  if (strcmp(how, "wrapper") == 0) return cuModuleLoadFatBinary(&module, &wrapper);
  CUjit_option names[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  return cuModuleLoadDataEx(&module, image + 1, 2, names, (void *[]){errors, (void *)sizeof errors});
}

int main(int count, char **words) {
  start();
  CUresult status = load(words[1], words[2]);
  if (status != CUDA_SUCCESS) printf("module: %s\n", name_of(status));
  if (errors[0]) printf("log: %s\n", errors);
  for (int i = 3; status == CUDA_SUCCESS && i < count; i++) {
    CUfunction function = NULL;
    cuModuleGetFunction(&function, module, words[i]);
    CUresult found = cuModuleGetFunction(&function, module, words[i]);
    CUdeviceptr word = zeroed(4);
    if (found == CUDA_SUCCESS) MUST(launch(function, 1, 1, NULL, (void *[]){&word}));
    if (found == CUDA_SUCCESS)
      printf("%s: %u\n", words[i], word_at(word));
    else
      printf("%s: %s\n", words[i], name_of(found));
  }
}
