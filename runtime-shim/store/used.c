#include "store/used.h"
#include "store/sha256.h"
#include "support/process.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

#define USED "used"
#define LOOKED_UP "looked-up"

static bool find_notes(char path[PATH_SIZE], const char *kind) {
  char cache[PATH_SIZE];
  return !process_is_privileged() && path_of_user_cache(cache) && format_path(path, "%s/%s", cache, kind);
}

/* False until a miss has made the directory. */
static bool find_note(char path[PATH_SIZE], const char *kind, const char *kernel) {
  char notes[PATH_SIZE], digest[DIGEST_SIZE];
  if (!find_notes(notes, kind) || directory_state(notes) != FILE_OK) return false;
  sha256_of(kernel, strlen(kernel), digest);
  return format_path(path, "%s/%.32s", notes, digest);
}

static void note(const char *kind, const char *kernel) {
  char path[PATH_SIZE];
  if (!find_note(path, kind, kernel) || file_is_trusted(path)) return;
  Buffer line = buffer_copy((Buffer){(char *)kernel, strlen(kernel) + 1});
  if (!line.bytes) return;
  line.bytes[line.size - 1] = '\n';
  file_append(path, line);
  free(line.bytes);
}

static bool is_noted(const char *kind, const char *kernel) {
  char path[PATH_SIZE];
  return find_note(path, kind, kernel) && file_is_trusted(path);
}

void used_note(const char *kernel) { note(USED, kernel); }
bool used_before(const char *kernel) { return is_noted(USED, kernel); }

/* Look-ups come before the launch that starts the compiler, so they cannot wait for that to make their directory. */
void used_note_look_up(const char *kernel) {
  char notes[PATH_SIZE];
  if (find_notes(notes, LOOKED_UP) && directory_state(notes) == FILE_MISSING) directory_create(notes);
  note(LOOKED_UP, kernel);
}

bool only_looked_up_before(const char *kernel) { return is_noted(LOOKED_UP, kernel) && !used_before(kernel); }
