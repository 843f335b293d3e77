/* A process may have hundreds of libraries in a few directories, so each path is resolved only once. */
#include "store/library_stores.h"
#include "support/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct Place {
  struct Place *next;
  const char *store;
} Place;

static Place *places, **end_of_places = &places;

static int compare(const void *a, const void *b) { return strcmp(a, b); }

/* A lasting copy of the path, or null if it has been met before. */
static const char *remember(const char *path) {
  static void *met;
  if (tfind(path, &met, compare)) return NULL;
  char *copy = strdup(path);
  if (copy && tsearch(copy, &met, compare)) return copy;
  free(copy);
  return NULL;
}

static void add_places_above(const char *library) {
  char directory[PATH_SIZE], path[PATH_SIZE];
  if (!remember(library) || !path_resolve(directory, library)) return;
  while (path_to_parent(directory) && format_path(path, "%s/.zluda", directory)) {
    const char *store = remember(path);
    Place *place = store ? malloc(sizeof *place) : NULL;
    if (!place) return;
    *place = (Place){.store = store};
    *end_of_places = place;
    end_of_places = &place->next;
  }
}

void library_stores_list(void (*visit)(const char *store, void *data), void *data) {
  shared_libraries_list(add_places_above);
  for (const Place *place = places; place; place = place->next) visit(place->store, data);
}
