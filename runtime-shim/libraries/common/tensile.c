#include "libraries/common/tensile.h"
#include "support/text.h"

#include <ctype.h>

/* Fills `folder` as the library does: from its variable, or with the first of the places beside it that exists. */
static bool find_folder(char folder[PATH_SIZE], const RocmLibrary *library, const char *variable,
                        const char *const *places) {
  if (setting(variable)) return format_path(folder, "%s", setting(variable));
  char directory[PATH_SIZE], resolved[PATH_SIZE];
  if (!format_path(directory, "%s", rocm_path(library)) || !path_to_parent(directory)) return false;
  for (; *places; places++) {
    if (format_path(folder, "%s/%s", directory, *places) && path_resolve(resolved, folder)) return true;
  }
  return false;
}

/* What follows the prefix, or null. */
static const char *after(const char *text, const char *prefix) {
  return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

typedef struct {
  const char *chip;
  bool is_found;
} Search;

/* The chip may have a folder or an index of its own. An index for all chips, or for a generic one, may include it. */
static void look_at(const char *name, void *data) {
  Search *search = data;
  const char *rest = after(name, "TensileLibrary");
  const char *subject = after(rest, "_lazy_") ? after(rest, "_lazy_") : after(rest, "_");
  const char *end = after(subject ? subject : name, search->chip);
  search->is_found |= (end && !isalnum((unsigned char)*end)) || after(rest, ".") || strstr(name, "-generic");
}

static bool has_chip(const char *folder, const char *chip) {
  Search search = {chip, false};
  directory_list(folder, look_at, &search);
  return search.is_found;
}

/* For each family, a chip whose code the others run, and how to make ROCr report them as that one. */
static const struct {
  const char *family, *chip, *version;
} relatives[] = {{"gfx101", "gfx1010", "10.1.0"},
                 {"gfx103", "gfx1030", "10.3.0"},
                 {"gfx110", "gfx1102", "11.0.2"},
                 {"gfx115", "gfx1151", "11.5.1"}};

bool rocblas_has_kernels(const RocmLibrary *library) {
  static const char *const places[] = {"../../Tensile/library", "library", "../rocblas/library", "rocblas/library",
                                       NULL};
  const char *chip = driver_chip();
  char folder[PATH_SIZE], advice[PATH_SIZE] = "";
  if (!find_folder(folder, library, "ROCBLAS_TENSILE_LIBPATH", places) || has_chip(folder, chip)) return true;
  for (size_t i = 0; !HIP_IS_OVER_PAL && i < COUNT_OF(relatives); i++) {
    if (!after(chip, relatives[i].family) || !has_chip(folder, relatives[i].chip)) continue;
    format_path(advice, ", or set HSA_OVERRIDE_GFX_VERSION=%s and precompile for %s", relatives[i].version,
                relatives[i].chip);
  }
  log_line("rocBLAS has no kernels for %s in %s; install a rocBLAS that was built for this GPU%s", chip, folder,
           advice);
  return false;
}

bool hipblaslt_has_kernels(const RocmLibrary *library) {
  static const char *const places[] = {"../Tensile/library", "hipblaslt/library", NULL};
  char folder[PATH_SIZE];
  return !find_folder(folder, library, "HIPBLASLT_TENSILE_LIBPATH", places) || has_chip(folder, driver_chip());
}
