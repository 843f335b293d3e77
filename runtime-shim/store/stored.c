#include "store/stored.h"
#include "store/library_stores.h"

#include <stdlib.h>
#include <string.h>

#define LEASE_DIGITS 15

/* True if it adds the store. */
static bool search_key(StoredModule *module, const char *store, const char *key, Problem *problem) {
  char directory[PATH_SIZE];
  if (!key[0] || module->directory_count == MAX_STORES || !format_path(directory, "%s/%s", store, key)) return false;
  for (size_t i = 0; i < module->directory_count; i++) {
    if (strcmp(module->directories[i], directory) == 0) return false;
  }
  FileState state = directory_state(directory);
  if (state == FILE_MISSING || state == FILE_UNREADABLE) return false;
  if (state == FILE_UNTRUSTED || directory_state(store) != FILE_OK) {
    stored_untrusted(store, problem);
    return false;
  }
  char *copy = strdup(directory);
  if (copy) module->directories[module->directory_count++] = copy;
  return copy != NULL;
}

static void search_store(StoredModule *module, const char *store, Problem *problem) {
  search_key(module, store, module->key, problem);
  search_key(module, store, module->body_key, problem);
}

static bool is_above(const char *directory, const char *file) {
  size_t length = strlen(directory);
  return file && strncmp(file, directory, length) == 0 && file[length] == '/';
}

/* Searches the .zluda of each directory above `file`. It stops at those above `searched`, a file or null, which have
   been done. */
static void search_above(StoredModule *module, const char *file, const char *searched, Problem *problem) {
  char directory[PATH_SIZE], store[PATH_SIZE];
  format_path(directory, "%s", file);
  while (path_to_parent(directory) && !is_above(directory, searched)) {
    if (format_path(store, "%s/.zluda", directory)) search_store(module, store, problem);
  }
}

static void search_listed(StoredModule *module, const char *list, Problem *problem) {
  static const char separator[] = {PATH_LIST_SEPARATOR, 0};
  char listed[PATH_SIZE], store[PATH_SIZE];
  while (list && *list) {
    size_t length = strcspn(list, separator);
    /* Resolved now, since kernels are read later and the program may change directory. */
    if (format_path(listed, "%.*s", (int)length, list) && path_resolve(store, listed))
      search_store(module, store, problem);
    list += length + (list[length] != 0);
  }
}

typedef struct {
  StoredModule *module;
  Problem *problem;
} Search;

static void search_library_store(const char *store, void *data) {
  const Search *search = data;
  search_store(search->module, store, search->problem);
}

/* docs/store-format.md, "The user's cache". */
static void search_cache_for(StoredModule *module, const char *key, Lease **lease, Problem *problem) {
  char cache[PATH_SIZE], path[PATH_SIZE], digits[LEASE_DIGITS + 1] = "";
  if (!path_of_user_cache(cache) || !format_path(path, "%s/store", cache) || !search_key(module, path, key, problem))
    return;
  memcpy(digits, key, LEASE_DIGITS);
  if (!*lease && format_path(path, "%s/leases", cache)) *lease = lease_take(path, strtoull(digits, NULL, 16));
}

static void search_cache(StoredModule *module, Problem *problem) {
  search_cache_for(module, module->key, &module->lease, problem);
  search_cache_for(module, module->body_key, &module->body_lease, problem);
}

void stored_search(StoredModule *module, Problem *problem) {
  char path[PATH_SIZE];
  if (module->origin) search_above(module, module->origin, NULL, problem);
  if (path_of_executable(path)) search_above(module, path, module->origin, problem);
  search_listed(module, setting("ZLUDA_STORE"), problem);
  /* Any library may have unpacked, copied or read the image, and not only the one that hands it over. */
  if (!module->origin) library_stores_list(search_library_store, &(Search){module, problem});
  search_cache(module, problem);
}

bool stored_is_only_cached(const StoredModule *module) {
  char cache[PATH_SIZE], directory[PATH_SIZE];
  return module->directory_count == 1 && path_of_user_cache(cache) &&
         format_path(directory, "%s/store/%s", cache, module->key) && strcmp(module->directories[0], directory) == 0;
}

bool stored_read(const StoredModule *module, const char *path, const char *sha256, const char *target, Buffer *contents,
                 Problem *problem) {
  FileState state = file_read_trusted(path, contents);
  if (state == FILE_OK && (!sha256 || sha256_matches(contents->bytes, contents->size, sha256))) return true;
  free(contents->bytes);
  *contents = (Buffer){0};
  if (state == FILE_UNTRUSTED)
    stored_untrusted(path, problem);
  else if (state == FILE_UNREADABLE)
    problem_set(problem, CUDA_ERROR_INVALID_IMAGE, "cannot read %s; check its permissions", path);
  else
    stored_unusable(module, path, RECORDS_DAMAGED, target, problem);
  return false;
}

static bool take_manifest(StoredModule *module, Buffer text, const char *path, const char *target, Problem *problem) {
  RecordsState state = manifest_parse(&module->manifest, text);
  if (state == RECORDS_OK && !module->manifest.failure.code) return true;
  if (state == RECORDS_OK)
    stored_failure(module, NULL, &module->manifest.failure, problem);
  else
    stored_unusable(module, path, state, target, problem);
  manifest_free(&module->manifest);
  return false;
}

static bool read_manifest(StoredModule *module, const char *directory, const char *target, Problem *problem) {
  char path[PATH_SIZE];
  Buffer text;
  return format_path(path, "%s/manifest", directory) && stored_read(module, path, NULL, target, &text, problem) &&
         take_manifest(module, text, path, target, problem);
}

static void forget_manifest(StoredModule *module) {
  for (int id = 0; id < SEGMENT_COUNT; id++) free(module->data[id].bytes);
  memset(module->data, 0, sizeof module->data);
  manifest_free(&module->manifest);
}

/* They are read with the manifest, so that a damaged one is a miss as that is. */
static bool read_data_files(StoredModule *module, const char *directory, const char *target, Problem *problem) {
  for (int id = 0; id < SEGMENT_COUNT; id++) {
    const Segment *segment = &module->manifest.segments[id];
    if (!segment->data_sha256) continue;
    char path[PATH_SIZE];
    format_path(path, "%s/%s.data", directory, segment_names[id]);
    if (!stored_read(module, path, segment->data_sha256, target, &module->data[id], problem)) return false;
    if (module->data[id].size == segment->data_size) continue;
    stored_unusable(module, path, RECORDS_DAMAGED, target, problem);
    return false;
  }
  return true;
}

static void forget_directories(StoredModule *module) {
  while (module->directory_count > 0) free(module->directories[--module->directory_count]);
}

CUresult stored_open(StoredModule *module, const char *target, Problem *problem) {
  forget_directories(module);
  stored_search(module, problem);
  for (size_t i = 0; i < module->directory_count; i++) {
    if (!read_manifest(module, module->directories[i], target, problem)) continue;
    if (read_data_files(module, module->directories[i], target, problem)) return problem->code = CUDA_SUCCESS;
    forget_manifest(module);
  }
  return stored_problem(module, target, problem, CUDA_ERROR_NO_BINARY_FOR_GPU,
                        "%s is not precompiled (no store has module %.12s)", stored_name(module), module->key);
}

CUresult stored_adopt(StoredModule *module, const Message *files, const char *target, Problem *problem) {
  problem_clear(problem);
  if (!take_manifest(module, message_file(files, "manifest"), FROM_COMPILER, target, problem)) return problem->code;
  for (int id = 0; id < SEGMENT_COUNT; id++) {
    char name[PATH_SIZE];
    format_path(name, "%s.data", segment_names[id]);
    module->data[id] = message_file(files, name);
  }
  search_cache(module, problem);
  return problem->code = CUDA_SUCCESS;
}

void stored_close(StoredModule *module) {
  lease_release(module->lease);
  lease_release(module->body_lease);
  forget_directories(module);
  forget_manifest(module);
  free(module->origin);
}
