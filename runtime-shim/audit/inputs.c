#include "audit/inputs.h"
#include "store/bundle.h"
#include "store/cubin.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool input_add(Buffer *bundle, const char *bytes, size_t size) {
  size_t before = bundle->size;
  Image image = image_identify(bytes, size);
  if (image.kind == IMAGE_PTX)
    bundle_add(bundle, &image);
  else
    bundle_add_embedded(bundle, bytes, size);
  return bundle->size > before;
}

Buffer input_read(const char *path) {
  struct stat facts;
  FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
  if (!file) return (Buffer){0};
  Buffer contents = {calloc((size_t)facts.st_size + 1, 1), 0};
  if (contents.bytes) contents.size = fread(contents.bytes, 1, (size_t)facts.st_size, file);
  fclose(file);
  return contents;
}

Buffer result_get(Getters getters, void *handle) {
  Buffer result = {0};
  if (getters.size(handle, &result.size) == 0 && result.size > 0) result.bytes = calloc(result.size + 1, 1);
  if (result.bytes && getters.copy(handle, result.bytes) == 0) return result;
  free(result.bytes);
  return (Buffer){0};
}

Buffer result_with_bundle(Getters cubin, void *handle, Buffer bundle) {
  Buffer plain = bundle.bytes ? result_get(cubin, handle) : (Buffer){0};
  Buffer whole = cubin_with_bundle(plain, bundle);
  free(plain.bytes);
  return whole;
}

int answer_size(Buffer ours, Getters getters, void *handle, size_t *size) {
  int status = getters.size(handle, size);
  if (status == 0 && ours.bytes) *size = ours.size;
  free(ours.bytes);
  return status;
}

int answer_copy(Buffer ours, Getters getters, void *handle, char *bytes) {
  int status = getters.copy(handle, bytes);
  if (status == 0 && ours.bytes) memcpy(bytes, ours.bytes, ours.size);
  free(ours.bytes);
  return status;
}
