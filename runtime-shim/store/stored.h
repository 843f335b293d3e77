/* One module, across all the stores that hold some of it. */
#pragma once

#include "api/cuda.h"
#include "store/manifest.h"
#include "store/message.h"
#include "store/sha256.h"
#include "support/log.h"

/* Why something cannot be loaded, as the line to show. Several stores may be tried, so the first cause is kept. */
typedef struct {
  CUresult code;
  char text[LINE_SIZE];
} Problem;

/* Cheaper than an initialiser, which would fill all of the text. */
static inline void problem_clear(Problem *problem) {
  problem->code = CUDA_SUCCESS;
  problem->text[0] = 0;
}

/* Returns the code of the problem that is kept. */
PRINTF_LIKE(3) CUresult problem_set(Problem *problem, CUresult code, const char *format, ...);

#define MAX_STORES 16

/* In messages, the place of a file that came from the resident compiler. */
#define FROM_COMPILER "the compiler's answer"

typedef struct {
  char key[DIGEST_SIZE];
  /* A second name that it may be stored under, or empty. */
  char body_key[DIGEST_SIZE];
  /* The file that holds the image, or null if the program made or read it at run time. */
  char *origin;
  /* The result of cuLinkComplete. */
  bool is_bundle;
  /* Each STORE/KEY, in the order of the search. */
  char *directories[MAX_STORES];
  size_t directory_count;
  /* For either key, keeps the module in the user's cache from being trimmed. */
  Lease *lease, *body_lease;
  Manifest manifest;
  /* The segments' initial bytes. */
  Buffer data[SEGMENT_COUNT];
} StoredModule;

/* Searches the stores for `key` and reads the manifest. It may be called again after a failure. `target` only goes
   into advice. */
CUresult stored_open(StoredModule *module, const char *target, Problem *problem);

/* The same with the files that the resident compiler has given, which no store need hold. */
CUresult stored_adopt(StoredModule *module, const Message *files, const char *target, Problem *problem);
void stored_close(StoredModule *module);

/* Adds the stores that have come to hold the module since it was opened. */
void stored_search(StoredModule *module, Problem *problem);
bool stored_is_only_cached(const StoredModule *module);

/* The rest is for the files of this folder and for the driver's own messages about a module. */

/* Reads one of the module's files, and checks its digest unless that is null. */
bool stored_read(const StoredModule *module, const char *path, const char *sha256, const char *target, Buffer *contents,
                 Problem *problem);
const char *stored_name(const StoredModule *module);

/* Sets a problem whose text ends in the command that mends it. */
PRINTF_LIKE(5)
CUresult stored_problem(const StoredModule *module, const char *target, Problem *problem, CUresult code,
                        const char *format, ...);
CUresult stored_unusable(const StoredModule *module, const char *path, RecordsState state, const char *target,
                         Problem *problem);
CUresult stored_untrusted(const char *path, Problem *problem);
CUresult stored_failure(const StoredModule *module, const char *kernel, const Failure *failure, Problem *problem);
