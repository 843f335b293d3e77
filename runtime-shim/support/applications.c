#include "support/applications.h"
#include "support/text.h"

#include <string.h>
#include <strings.h>

typedef struct {
  const char *name, *value;
} Row;

/* These take a cubin if they have one for the very GPU, and else their PTX. No GPU has 8.5, but NVRTC refuses it too.
 */
static const Row capabilities[] = {{"blender", "8.5"}, {"libcurand", "8.5"}, {"curand64_10", "8.5"}};

static const Row builds[] = {
#include "support/generated/builds.inc"
};

/* By the file's name, up to its first dot. */
static const char *find(const Row *rows, size_t count, const char *path) {
  for (const char *separator; (separator = strpbrk(path, "/\\"));) path = separator + 1;
  size_t length = strcspn(path, ".");
  for (const Row *row = rows; row < rows + count; row++) {
    if (strlen(row->name) == length && strncasecmp(row->name, path, length) == 0) return row->value;
  }
  return NULL;
}

const char *capability_for(const char *path) { return find(capabilities, COUNT_OF(capabilities), path); }
const char *build_with_ptx(const char *path) { return find(builds, COUNT_OF(builds), path); }
