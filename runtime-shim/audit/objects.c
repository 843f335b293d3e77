/* Tells the hooks of each library that they are for, as the program loads it. */
#include "audit/interpose.h"

#include <string.h>

static struct {
  const char *prefix;
  void (*loaded)(const struct link_map *library, int copy);
  const struct link_map *copies[MAX_COPIES];
} compilers[] = {{"libnvrtc", nvrtc_loaded, {NULL}}, {"libnvJitLink", nvjitlink_loaded, {NULL}}};

/* A wheel may have added a hash to the name, as in libnvrtc-672ee683.so.11.2. */
static bool is_named(const struct link_map *library, const char *prefix) {
  const char *name = basename(library->l_name);
  return strncmp(name, prefix, strlen(prefix)) == 0 && !strstr(name, "-builtins");
}

EXPORT unsigned la_objopen(struct link_map *library, Lmid_t namespace, uintptr_t *cookie) {
  (void)cookie;
  if (namespace == LM_ID_BASE && is_named(library, "libc.so.6")) libc_loaded(library);
  for (size_t i = 0; i < COUNT_OF(compilers); i++) {
    int copy = 0;
    while (copy < MAX_COPIES && compilers[i].copies[copy]) copy++;
    if (copy == MAX_COPIES || !is_named(library, compilers[i].prefix)) continue;
    compilers[i].copies[copy] = library;
    compilers[i].loaded(library, copy);
  }
  return 0;
}

EXPORT unsigned la_objclose(uintptr_t *cookie) {
  for (size_t i = 0; i < COUNT_OF(compilers); i++) {
    for (int copy = 0; copy < MAX_COPIES; copy++) {
      if ((uintptr_t)compilers[i].copies[copy] == *cookie) compilers[i].copies[copy] = NULL;
    }
  }
  return 0;
}
