#include "api/export_tables.h"
#include "driver/context/context.h"

#include <stdlib.h>
#include <string.h>

#define TABLE(name, entries, ...)                                                                                      \
  static const void *const name[entries] = {(const void *)((entries) * sizeof(void *)), __VA_ARGS__}

/* CUDA 11 loads its modules through these. The further arguments are options that it does not use. */
static CUresult load_wrapper(CUmodule *module, const void *wrapper) { return cuModuleLoadData(module, wrapper); }

static CUresult load_wrapper_with(CUmodule *module, const void *wrapper, CUjit_option *names, void **values,
                                  unsigned count) {
  return cuModuleLoadDataEx(module, wrapper, count, names, values);
}

static CUresult load_fatbin_with(const void *fatbin, CUmodule *module, CUjit_option *names, void **values,
                                 unsigned count) {
  return cuModuleLoadDataEx(module, fatbin, count, names, values);
}

/* The handle alone: the context is not retained, and may be inactive. */
static CUresult get_primary_context(CUcontext *context, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  *context = device->primary->handle;
  return CUDA_SUCCESS;
}

static CUresult succeed(void) { return CUDA_SUCCESS; }

/* Entry 7 is called when a fatbin is unregistered, and entry 12 asks for the compilers to be loaded. */
TABLE(runtime_table, 13, [1] = load_wrapper, [2] = get_primary_context, [6] = load_wrapper_with, [7] = succeed,
      [8] = load_fatbin_with, [12] = succeed);

/* These arrays of flags tell the runtime which of its calls to report to a profiler. All are off. */
static void get_call_switches(uint32_t **switches, size_t *count) {
  static uint32_t all_off[1024];
  *switches = all_off;
  *count = COUNT_OF(all_off);
}

static void get_event_switches(uint32_t **switches, size_t *count) {
  static uint32_t all_off[14];
  *switches = all_off;
  *count = COUNT_OF(all_off);
}

TABLE(tools_hooks_table, 7, [2] = get_call_switches, [6] = get_event_switches);
TABLE(tools_thread_table, 4, NULL);

static CUresult check_context(CUcontext context, uint32_t *is_special, void **detail) {
  (void)context, (void)detail;
  *is_special = 0;
  return CUDA_SUCCESS;
}

TABLE(context_checks_table, 4, [2] = check_context, [3] = succeed);
TABLE(handshake_table, 3, [1] = handshake_answer);

static CUresult refuse_entry(void) { return UNSUPPORTED("a private function of the driver that CUDA 13.4 added"); }

/* The runtime does not start without this one, but has not been seen to call it. */
TABLE(runtime_13_4_table, 64, [1 ... 63] = refuse_entry);

#ifdef _WIN32
/* On Windows, CUDA 13's runtime may leave its work to a DLL that comes with NVIDIA's driver, and asks us to load it. */
static CUresult load_hybrid_runtime(const char *name, AnyFunction *get_address, void **token) {
  REQUIRE(name && get_address && token && !strpbrk(name, "/\\:"));
  char directory[PATH_SIZE], path[PATH_SIZE];
  bool has_path = path_of_binary_holding(directory, runtime_table) && path_to_parent(directory) &&
                  format_path(path, "%s/%s", directory, name);
  *token = has_path ? shared_library_open(path) : NULL;
  if (!*token) *token = shared_library_open(name);
  *get_address = *token ? shared_library_function(*token, "__cudaGetProcAddress") : NULL;
  if (*get_address) return CUDA_SUCCESS;
  log_line("this program's CUDA runtime needs %.200s, a part of NVIDIA's driver; put it beside the program "
           "or " DRIVER_LIBRARY ", or use a build for CUDA 12",
           name);
  return CUDA_ERROR_FILE_NOT_FOUND;
}

/* Entry 2 hands the token back. The DLL stays loaded. */
TABLE(hybrid_runtime_table, 3, [1] = load_hybrid_runtime, [2] = succeed);
#endif

/* The runtime keeps its state for a context in the context, and learns of the context's end by the destructor. */
typedef void (*Destructor)(CUcontext context, void *key, void *value);

typedef struct LocalValue {
  struct LocalValue *next;
  void *key, *value;
  Destructor destructor;
} LocalValue;

static Lock lock = LOCK_INITIALIZER;

/* With the lock held. Points at the end of the list if there is no such key. */
static LocalValue **link_to(Context *context, const void *key) {
  LocalValue **link = &context->local_values;
  while (*link && (*link)->key != key) link = &(*link)->next;
  return link;
}

static CUresult put_local(CUcontext handle, void *key, void *value, Destructor destructor) {
  Context *context = NULL;
  TRY(context_find(handle, &context));
  lock_acquire(&lock);
  LocalValue **link = link_to(context, key);
  if (!*link) *link = calloc(1, sizeof **link);
  LocalValue *local = *link;
  if (local) *local = (LocalValue){local->next, key, value, destructor};
  lock_release(&lock);
  return local ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult delete_local(CUcontext handle, void *key) {
  Context *context = NULL;
  TRY(context_find(handle, &context));
  lock_acquire(&lock);
  LocalValue **link = link_to(context, key);
  LocalValue *local = *link;
  if (local) *link = local->next;
  lock_release(&lock);
  free(local);
  return CUDA_SUCCESS;
}

static CUresult get_local(void **value, CUcontext handle, void *key) {
  Context *context = NULL;
  TRY(context_find(handle, &context));
  lock_acquire(&lock);
  const LocalValue *local = *link_to(context, key);
  if (local) *value = local->value;
  lock_release(&lock);
  return local ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

void context_drop_local_values(Context *context) {
  for (;;) {
    lock_acquire(&lock);
    LocalValue *local = context->local_values;
    if (local) context->local_values = local->next;
    lock_release(&lock);
    if (!local) return;
    if (local->destructor) local->destructor(context->handle, local->key, local->value);
    free(local);
  }
}

static const void *const context_storage_table[CONTEXT_STORAGE_ENTRIES] = {put_local, delete_local, get_local};

static const struct {
  const char *id;
  const void *table;
} tables[] = {
    {RUNTIME_TABLE_ID, runtime_table},
    {TOOLS_HOOKS_TABLE_ID, tools_hooks_table},
    {TOOLS_THREAD_TABLE_ID, tools_thread_table},
    {CONTEXT_STORAGE_TABLE_ID, context_storage_table},
    {CONTEXT_CHECKS_TABLE_ID, context_checks_table},
    {HANDSHAKE_TABLE_ID, handshake_table},
    {RUNTIME_13_4_TABLE_ID, runtime_13_4_table},
#ifdef _WIN32
    {HYBRID_RUNTIME_TABLE_ID, hybrid_runtime_table},
#endif
};

/* NVIDIA's libraries and compilers ask for these, and do without them. */
static const char *const dispensable_tables[] = {"F8CFF951-2146-8B4E-B9E2-FB469E7C0DD9",
                                                 "DA9151D3-3AE6-CC41-A5C0-4F26D533E328"};

static void report_unknown(const CUuuid *id) {
  char name[UUID_TEXT_SIZE];
  uuid_format(id, name);
  for (size_t i = 0; i < COUNT_OF(dispensable_tables); i++) {
    if (strcmp(name, dispensable_tables[i]) == 0) return;
  }
  if (is_first_mention(name))
    log_line("the program asked for the driver's private table %s, which is unknown; if it fails, please report that",
             name);
}

CUresult cuGetExportTable(const void **table, const CUuuid *id) {
  REQUIRE(table && id);
  *table = NULL;
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    if (memcmp(tables[i].id, id->bytes, sizeof id->bytes) == 0) *table = tables[i].table;
  }
  if (*table == handshake_table && !handshake_answer) {
    *table = NULL;
    return UNSUPPORTED("in a build with --no-handshake, NVIDIA's runtime");
  }
  if (!*table) report_unknown(id);
  return *table ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
