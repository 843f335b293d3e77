#include "hip/runtime.h"
#include "support/host.h"

#include <search.h>
#include <stdlib.h>

enum { DEFAULT_STACK = 1024, DEFAULT_HEAP = 8 << 20 };

pthread_mutex_t runtime_lock = PTHREAD_MUTEX_INITIALIZER;
static Device devices[MAX_DEVICES];
static int count = -1;
static _Thread_local int selected;

/* HIP also lists chips that neither the compiler nor the simulator knows. No code object loads on these. */
static const Target *old_target(const char *name) {
  static Target old[] = {{.name = "gfx803"}, {.name = "gfx902"}};
  for (Target *target = old; target < old + COUNT(old); target++) {
    if (!equal(target->name, name)) continue;
    *target = (Target){.name = target->name, .features = "", .generation = target_named("gfx906")->generation};
    return target;
  }
  return NULL;
}

static bool add_device(const char *name) {
  const Target *target = target_named(name) ? target_named(name) : old_target(name);
  if (!target)
    explain("ZLUDA_SIMULATE names \"%s\", which is not simulated; try gfx1030, gfx1100 or gfx1201", name);
  else if (count == MAX_DEVICES)
    explain("ZLUDA_SIMULATE names more than %d devices", MAX_DEVICES);
  else
    devices[count] = (Device){target, count, count, .stack_limit = DEFAULT_STACK, .heap_limit = DEFAULT_HEAP};
  return target && count++ < MAX_DEVICES;
}

/* As in HIP, the list ends at anything but a device's number, and a number that comes again is skipped. */
static void keep_visible_devices(void) {
  char list[1024];
  if (!read_variable("HIP_VISIBLE_DEVICES", list, sizeof list) &&
      !read_variable("CUDA_VISIBLE_DEVICES", list, sizeof list))
    return;
  Device all[MAX_DEVICES];
  memcpy(all, devices, sizeof all);
  int installed = count;
  count = 0;
  for (char *entry = list; *entry >= '0' && *entry <= '9'; entry += *entry == ',') {
    long slot = strtol(entry, &entry, 10);
    if (slot >= installed || (*entry && *entry != ',')) return;
    if (!all[slot].target) continue;
    all[slot].index = count;
    devices[count++] = all[slot];
    all[slot].target = NULL;
  }
}

static void create_devices(void) {
  const char *setting = getenv("ZLUDA_SIMULATE");
  if (!setting || !*setting) setting = "gfx1100";
  char *names = duplicate(setting, strlen(setting) + 1), *rest;
  count = 0;
  for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
    if (!add_device(name)) {
      count = 0;
      break;
    }
  free(names);
  keep_visible_devices();
}

bool enter_runtime(void) {
  pthread_mutex_lock(&runtime_lock);
  if (count < 0) create_devices();
  return count > 0;
}

void leave_runtime(const bool *entered) {
  (void)entered;
  pthread_mutex_unlock(&runtime_lock);
}

Device *current_device(void) { return &devices[selected]; }
Device *device_at(int index) { return index >= 0 && index < count ? &devices[index] : NULL; }
int device_count(void) { return count; }
void select_device(int index) { selected = index; }

static void *handles[PHYSICAL + 1];

static int by_address(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void handle_add(const void *handle, HandleKind kind) {
  if (!tsearch(handle, &handles[kind], by_address)) fatal("out of memory");
}

void handle_remove(const void *handle, HandleKind kind) { tdelete(handle, &handles[kind], by_address); }
bool handle_is(const void *handle, HandleKind kind) { return handle && tfind(handle, &handles[kind], by_address); }
