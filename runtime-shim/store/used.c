#include "store/used.h"
#include "store/sha256.h"
#include "support/process.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* False until a miss has made the directory. */
static bool find_note(char path[PATH_SIZE], const char *kernel) {
  char cache[PATH_SIZE], digest[DIGEST_SIZE];
  if (process_is_privileged() || !path_of_user_cache(cache) || !format_path(path, "%s/used", cache) ||
      directory_state(path) != FILE_OK)
    return false;
  sha256_of(kernel, strlen(kernel), digest);
  return format_path(path, "%s/used/%.32s", cache, digest);
}

void used_note(const char *kernel) {
  char path[PATH_SIZE];
  if (!find_note(path, kernel) || file_is_trusted(path)) return;
  Buffer line = buffer_copy((Buffer){(char *)kernel, strlen(kernel) + 1});
  if (!line.bytes) return;
  line.bytes[line.size - 1] = '\n';
  file_append(path, line);
  free(line.bytes);
}

bool used_before(const char *kernel) {
  char path[PATH_SIZE];
  return find_note(path, kernel) && file_is_trusted(path);
}
