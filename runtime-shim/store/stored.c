#include "store/stored.h"

#include <stdlib.h>
#include <string.h>

static void search_store(StoredModule *module, const char *store, Problem *problem) {
  char directory[PATH_SIZE];
  if (module->directory_count == MAX_STORES || !format_path(directory, "%s/%s", store, module->key)) return;
  for (size_t i = 0; i < module->directory_count; i++) {
    if (strcmp(module->directories[i], directory) == 0) return;
  }
  FileState state = directory_state(directory);
  if (state == FILE_MISSING || state == FILE_UNREADABLE) return;
  if (state == FILE_UNTRUSTED || directory_state(store) != FILE_OK) {
    stored_untrusted(store, problem);
    return;
  }
  char *copy = strdup(directory);
  if (copy) module->directories[module->directory_count++] = copy;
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

void stored_search(StoredModule *module, Problem *problem) {
  char path[PATH_SIZE], store[PATH_SIZE];
  if (module->origin) search_above(module, module->origin, NULL, problem);
  if (path_of_executable(path)) search_above(module, path, module->origin, problem);
  search_listed(module, setting("ZLUDA_STORE"), problem);
  if (path_of_user_cache(path) && format_path(store, "%s/store", path)) search_store(module, store, problem);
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

static bool read_manifest(StoredModule *module, const char *directory, const char *target, Problem *problem) {
  char path[PATH_SIZE];
  Buffer text;
  if (!format_path(path, "%s/manifest", directory) || !stored_read(module, path, NULL, target, &text, problem))
    return false;
  RecordsState state = manifest_parse(&module->manifest, text);
  if (state == RECORDS_OK && !module->manifest.failure.code) return true;
  if (state == RECORDS_OK)
    stored_failure(module, NULL, &module->manifest.failure, problem);
  else
    stored_unusable(module, path, state, target, problem);
  manifest_free(&module->manifest);
  return false;
}

static void forget_directories(StoredModule *module) {
  while (module->directory_count > 0) free(module->directories[--module->directory_count]);
}

CUresult stored_open(StoredModule *module, const char *target, Problem *problem) {
  forget_directories(module);
  stored_search(module, problem);
  for (size_t i = 0; i < module->directory_count; i++) {
    if (read_manifest(module, module->directories[i], target, problem)) return problem->code = CUDA_SUCCESS;
  }
  return stored_problem(module, target, problem, CUDA_ERROR_NO_BINARY_FOR_GPU,
                        "%s is not precompiled (no store has module %.12s)", stored_name(module), module->key);
}

void stored_close(StoredModule *module) {
  forget_directories(module);
  manifest_free(&module->manifest);
  free(module->origin);
}

CUresult stored_read_data(const StoredModule *module, SegmentId id, const char *target, Buffer *data,
                          Problem *problem) {
  const Segment *segment = &module->manifest.segments[id];
  for (size_t i = 0; i < module->directory_count; i++) {
    char path[PATH_SIZE];
    format_path(path, "%s/%s.data", module->directories[i], segment_names[id]);
    if (!stored_read(module, path, segment->data_sha256, target, data, problem)) continue;
    if (data->size == segment->data_size) return problem->code = CUDA_SUCCESS;
    free(data->bytes);
    stored_unusable(module, path, RECORDS_DAMAGED, target, problem);
  }
  return problem->code;
}
