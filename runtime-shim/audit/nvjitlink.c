/* Follows each link that nvJitLink makes, and adds its inputs' PTX to the cubin. LTO-IR is no PTX, so a second linker
   is given those inputs, and asked for PTX. */
#include "audit/inputs.h"
#include "audit/interpose.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { INTERNAL_ERROR = 6 };

typedef int Create(void **handle, uint32_t count, const char **options);

typedef struct {
  Create *create;
  int (*destroy)(void **handle);
  int (*add_data)(void *handle, int type, const void *bytes, size_t size, const char *name);
  int (*add_file)(void *handle, int type, const char *path);
  int (*complete)(void *handle);
  Getters cubin, ptx;
} Linker;

static Linker copies[MAX_COPIES];

typedef struct Link {
  struct Link *next;
  const Linker *linker;
  /* The second is null without -lto, and once its PTX is in the bundle. */
  void *handle, *second;
  bool has_lto_input;
  Buffer bundle;
} Link;

static Link *links;
static atomic_flag is_busy = ATOMIC_FLAG_INIT;

static void lock(void) {
  while (atomic_flag_test_and_set(&is_busy)) sched_yield();
}

/* With the lock held. */
static Link **place_of(const void *handle) {
  Link **place = &links;
  while (*place && (*place)->handle != handle) place = &(*place)->next;
  return place;
}

static Link *link_of(const void *handle) {
  lock();
  Link *link = *place_of(handle);
  atomic_flag_clear(&is_busy);
  return link;
}

static bool has_option(uint32_t count, const char **options, const char *wanted) {
  for (uint32_t i = 0; i < count; i++) {
    if (strcmp(options[i], wanted) == 0) return true;
  }
  return false;
}

static void create_second(Link *link, uint32_t count, const char **options) {
  bool has_lto = has_option(count, options, "-lto") || has_option(count, options, "-dlto");
  const char **more = has_lto && !has_option(count, options, "-ptx") ? calloc(count + 1, sizeof *more) : NULL;
  if (!more) return;
  memcpy((void *)more, (const void *)options, count * sizeof *more);
  more[count] = "-ptx";
  link->linker->create(&link->second, count + 1, more);
  free((void *)more);
}

static int create(const Linker *linker, void **handle, uint32_t count, const char **options) {
  Link *link = malloc(sizeof *link);
  int status = link ? linker->create(handle, count, options) : INTERNAL_ERROR;
  if (status != 0) {
    free(link);
    return status;
  }
  *link = (Link){.linker = linker, .handle = *handle};
  create_second(link, count, options);
  lock();
  link->next = links;
  links = link;
  atomic_flag_clear(&is_busy);
  return status;
}

static int destroy(const Linker *linker, void **handle) {
  lock();
  Link **place = place_of(handle ? *handle : NULL), *link = *place;
  if (link) *place = link->next;
  atomic_flag_clear(&is_busy);
  if (link && link->second) linker->destroy(&link->second);
  if (link) free(link->bundle.bytes);
  free(link);
  return linker->destroy(handle);
}

static void take_input(Link *link, int type, const char *bytes, size_t size, const char *name) {
  if (!link || !bytes || input_add(&link->bundle, bytes, size) || !link->second) return;
  link->has_lto_input |= link->linker->add_data(link->second, type, bytes, size, name) == 0;
}

static int add_data(const Linker *linker, void *handle, int type, const void *bytes, size_t size, const char *name) {
  int status = linker->add_data(handle, type, bytes, size, name);
  if (status == 0) take_input(link_of(handle), type, bytes, size, name);
  return status;
}

static int add_file(const Linker *linker, void *handle, int type, const char *path) {
  int status = linker->add_file(handle, type, path);
  Buffer contents = status == 0 ? input_read(path) : (Buffer){0};
  take_input(link_of(handle), type, contents.bytes, contents.size, path);
  free(contents.bytes);
  return status;
}

static void finish_second(Link *link) {
  const Linker *linker = link->linker;
  bool is_linked = link->has_lto_input && linker->complete(link->second) == 0;
  Buffer ptx = is_linked ? result_get(linker->ptx, link->second) : (Buffer){0};
  if (ptx.bytes) input_add(&link->bundle, ptx.bytes, ptx.size);
  free(ptx.bytes);
  linker->destroy(&link->second);
  link->second = NULL;
}

static Buffer cubin_of(const Linker *linker, void *handle) {
  Link *link = link_of(handle);
  size_t size = 0;
  if (!link || linker->cubin.size(handle, &size) != 0) return (Buffer){0};
  if (link->second) finish_second(link);
  return result_with_bundle(linker->cubin, handle, link->bundle);
}

#define DEFINE(copy)                                                                                                   \
  static int create_##copy(void **handle, uint32_t count, const char **options) {                                      \
    return create(&copies[copy], handle, count, options);                                                              \
  }                                                                                                                    \
  static int destroy_##copy(void **handle) { return destroy(&copies[copy], handle); }                                  \
  static int add_data_##copy(void *handle, int type, const void *bytes, size_t size, const char *name) {               \
    return add_data(&copies[copy], handle, type, bytes, size, name);                                                   \
  }                                                                                                                    \
  static int add_file_##copy(void *handle, int type, const char *path) {                                               \
    return add_file(&copies[copy], handle, type, path);                                                                \
  }                                                                                                                    \
  static int size_##copy(void *handle, size_t *size) {                                                                 \
    return answer_size(cubin_of(&copies[copy], handle), copies[copy].cubin, handle, size);                             \
  }                                                                                                                    \
  static int copy_##copy(void *handle, char *bytes) {                                                                  \
    return answer_copy(cubin_of(&copies[copy], handle), copies[copy].cubin, handle, bytes);                            \
  }
FOR_EACH_COPY(DEFINE)

#define ROW(copy)                                                                                                      \
  {create_##copy, destroy_##copy, add_data_##copy, add_file_##copy, .cubin = {size_##copy, copy_##copy}},
static const Linker replacements[] = {FOR_EACH_COPY(ROW)};

void nvjitlink_loaded(const struct link_map *library, int copy) {
#define HOOK(name, member)                                                                                             \
  {                                                                                                                    \
    "nvJitLink" name, (void *)&copies[copy].member, (AnyFunction)replacements[copy].member                             \
  }
  const Hook hooks[] = {
      HOOK("Create", create),
      HOOK("Destroy", destroy),
      HOOK("AddData", add_data),
      HOOK("AddFile", add_file),
      HOOK("Complete", complete),
      HOOK("GetLinkedCubinSize", cubin.size),
      HOOK("GetLinkedCubin", cubin.copy),
      HOOK("GetLinkedPtxSize", ptx.size),
      HOOK("GetLinkedPtx", ptx.copy),
  };
  interpose(library, hooks, COUNT_OF(hooks));
}
