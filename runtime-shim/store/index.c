#include "store/index.h"
#include "store/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INDEX_SUFFIX ".index"
#define OBJECT_SUFFIX ".hsaco"
#define DESCRIPTOR_ENTRY_OFFSET 16
#define ENTRY_STUB_BYTES 256

const char *const variant_suffixes[VARIANT_COUNT] = {"", ".spilled", ".general", ".spilled.general"};

typedef struct {
  TargetIndex *index;
  const char *directory;
  const Part *earlier;
  Problem *problem;
} PartSearch;

static void read_object(Records *records, Part *part) {
  part->object_size = record_number(records, "size", SIZE_MAX);
  part->object_sha256 = record_text(records, "sha256");
  part->descriptors = record_optional(records, "descriptors");
  const char *cursor = record_optional(records, "environment");
  if (!cursor) return;
  part->environment_offset = record_list_number(records, &cursor, part->object_size);
  part->environment_size = record_list_number(records, &cursor, part->object_size - part->environment_offset);
}

/* Each names 8 bytes of the arguments, and takes 16 before the launch information. */
static void read_windows(Records *records, KernelRecord *kernel) {
  const char *cursor = record_optional(records, "windows");
  if (!cursor) return;
  while (*cursor && !records->malformed && kernel->window_count < MAX_WINDOWS)
    kernel->windows[kernel->window_count++] = (uint16_t)record_list_number(records, &cursor, INT16_MAX - 8);
  records->malformed |=
      *cursor || kernel->launch_info == NO_LAUNCH_INFO || kernel->launch_info < 16U * kernel->window_count;
}

static KernelRecord read_kernel(Records *records) {
  bool has_launch_info = record_optional(records, "launch-info") != NULL;
  bool has_aligned = record_optional(records, "aligned-width") != NULL;
  bool has_assumed = record_optional(records, "assumed-threads") != NULL;
  KernelRecord kernel = {
      .vgprs = (uint32_t)record_number(records, "vgprs", INT32_MAX),
      .lds = (uint32_t)record_number(records, "lds", INT32_MAX),
      .scratch = (uint32_t)record_number(records, "scratch", INT32_MAX),
      .shared = (uint32_t)record_number(records, "shared", INT32_MAX),
      .max_threads = (uint32_t)record_number(records, "max-threads", INT32_MAX),
      .assumed_threads = has_assumed ? (uint32_t)record_number(records, "assumed-threads", INT32_MAX) : INT32_MAX,
      .launch_info = has_launch_info ? (uint32_t)record_number(records, "launch-info", INT32_MAX) : NO_LAUNCH_INFO,
      .aligned_width = has_aligned ? (uint32_t)record_number(records, "aligned-width", INT32_MAX) : 0,
      .has_half_waves = record_optional(records, "half-waves") != NULL,
      .has_dynamic_stack = record_number(records, "dynamic-stack", 1) != 0,
      .assumes_one_row = record_optional(records, "one-row") != NULL,
      .assumes_aligned_rows = record_optional(records, "aligned-rows") != NULL,
      .assumes_full_waves = record_optional(records, "full-waves") != NULL,
      .has_fixed_shared = record_optional(records, "fixed-shared") != NULL,
      .is_parent = record_optional(records, "parent") != NULL,
  };
  read_windows(records, &kernel);
  return kernel;
}

KernelRecord **index_kernel_records(const TargetIndex *index, const Signature *kernel, Variant variant) {
  return &index->kernel_records[VARIANT_COUNT * (kernel - index->module->manifest.kernels) + variant];
}

static Variant variant_named(const char *name) {
  const char *suffix = strchr(name, '.');
  for (Variant variant = 0; suffix && variant < VARIANT_COUNT; variant++) {
    if (strcmp(suffix, variant_suffixes[variant]) == 0) return variant;
  }
  return VARIANT_USUAL;
}

static const Signature *find_kernel(const Manifest *manifest, const char *name) {
  if (variant_named(name) == VARIANT_USUAL) return manifest_kernel(manifest, name);
  char *stem = strdup(name);
  if (!stem) return NULL;
  *strchr(stem, '.') = 0;
  const Signature *kernel = manifest_kernel(manifest, stem);
  free(stem);
  return kernel;
}

static void add_kernel_record(TargetIndex *index, Records *records, const Part *part) {
  bool failed = record_is(records, "failure");
  const char *name = record_text(records, failed ? "kernel" : "name");
  const Signature *kernel = find_kernel(&index->module->manifest, name);
  KernelRecord read = failed ? (KernelRecord){.failure = record_failure(records)} : read_kernel(records);
  read.part = part;
  KernelRecord *record = kernel && !records->malformed ? malloc(sizeof *record) : NULL;
  if (!record) return;
  *record = read;
  KernelRecord **last = index_kernel_records(index, kernel, variant_named(name));
  while (*last) last = &(*last)->next;
  *last = record;
}

static RecordsState read_part(TargetIndex *index, Part *part) {
  Records records;
  RecordsState state = records_open(&records, part->index);
  if (state != RECORDS_OK) return state;
  part->is_stale = compiler_is_stale(record_optional(&records, "compiler"));
  bool has_failure = false;
  while (!records.malformed && records_next(&records)) {
    has_failure |= record_is(&records, "failure");
    if (record_is(&records, "object"))
      read_object(&records, part);
    else if (record_is(&records, "kernel") || record_is(&records, "failure"))
      add_kernel_record(index, &records, part);
  }
  part->is_settled = !records.malformed && !has_failure;
  return records.malformed ? RECORDS_DAMAGED : RECORDS_OK;
}

static bool is_settled(const Part *parts, const char *object_path) {
  for (; parts; parts = parts->next) {
    if (parts->is_settled && strcmp(parts->object_path, object_path) == 0) return true;
  }
  return false;
}

static void visit_file(const char *name, void *data) {
  PartSearch *search = data;
  TargetIndex *index = search->index;
  const char *suffix = strrchr(name, '.');
  char path[PATH_SIZE], object_path[PATH_SIZE];
  if (!suffix || strcmp(suffix, INDEX_SUFFIX) != 0 || !format_path(path, "%s/%s", search->directory, name)) return;
  format_path(object_path, "%s/%.*s" OBJECT_SUFFIX, search->directory, (int)(suffix - name), name);
  if (is_settled(search->earlier, object_path)) return;

  Part *part = calloc(1, sizeof *part);
  if (!part) return;
  *part = (Part){.next = index->parts, .object_path = strdup(object_path)};
  index->parts = part;
  if (!part->object_path || !stored_read(index->module, path, NULL, index->target, &part->index, search->problem))
    return;
  RecordsState state = read_part(index, part);
  if (state != RECORDS_OK) stored_unusable(index->module, path, state, index->target, search->problem);
}

void index_adopt(TargetIndex *index, const Message *files) {
  Part *part = calloc(1, sizeof *part);
  if (!part) return;
  *part = (Part){.next = index->parts,
                 .index = message_file(files, INDEX_SUFFIX),
                 .object = message_file(files, OBJECT_SUFFIX),
                 .object_path = strdup(FROM_COMPILER)};
  index->parts = part;
  if (part->object_path) read_part(index, part);
}

#define TARGET_LIST_SIZE 512

static void note_target(const char *name, void *data) {
  char *list = data;
  size_t length = strlen(list);
  if (strncmp(name, "gfx", 3) != 0 || strstr(list, name)) return;
  snprintf(list + length, TARGET_LIST_SIZE - length, "%s%s", length ? ", " : "", name);
}

static bool list_targets(const StoredModule *module, char list[TARGET_LIST_SIZE]) {
  list[0] = 0;
  for (size_t i = 0; i < module->directory_count; i++) directory_list(module->directories[i], note_target, list);
  return list[0] != 0;
}

static CUresult explain_no_parts(const StoredModule *module, const char *target, Problem *problem) {
  char others[TARGET_LIST_SIZE];
  if (!list_targets(module, others) || strstr(others, target)) {
    return stored_problem(module, target, problem, CUDA_ERROR_NO_BINARY_FOR_GPU, "%s is not precompiled for %s",
                          stored_name(module), target);
  }
  return stored_problem(module, target, problem, CUDA_ERROR_NO_BINARY_FOR_GPU,
                        "%s is precompiled for %s, but this GPU is %s", stored_name(module), others, target);
}

void index_update(TargetIndex *index, Problem *problem) {
  const StoredModule *module = index->module;
  const Part *earlier = index->parts;
  for (size_t i = 0; i < module->directory_count; i++) {
    char directory[PATH_SIZE];
    if (!format_path(directory, "%s/%s", module->directories[i], index->target)) continue;
    FileState state = directory_state(directory);
    if (state == FILE_OK) directory_list(directory, visit_file, &(PartSearch){index, directory, earlier, problem});
    if (state == FILE_UNTRUSTED) stored_untrusted(directory, problem);
  }
  if (!index->parts && module->manifest.kernel_count > 0) explain_no_parts(module, index->target, problem);
  free(index->unusable_text);
  index->unusable_code = problem->code;
  index->unusable_text = problem->code == CUDA_SUCCESS ? NULL : strdup(problem->text);
}

CUresult index_read(TargetIndex *index, const StoredModule *module, const char *target, Problem *problem) {
  *index = (TargetIndex){.module = module, .target = target};
  index->kernel_records = calloc(VARIANT_COUNT * module->manifest.kernel_count + 1, sizeof(KernelRecord *));
  if (!index->kernel_records) return CUDA_ERROR_OUT_OF_MEMORY;
  index_update(index, problem);
  /* A module with no code for any target is one that a profile left out. Its variables may still be in use. */
  char others[TARGET_LIST_SIZE];
  if (index->parts || module->manifest.kernel_count == 0 || !list_targets(module, others)) problem->code = CUDA_SUCCESS;
  return problem->code;
}

void index_free(TargetIndex *index) {
  for (size_t i = 0; index->kernel_records && i < VARIANT_COUNT * index->module->manifest.kernel_count; i++) {
    for (KernelRecord *record = index->kernel_records[i], *next; record; record = next) {
      next = record->next;
      free(record);
    }
  }
  for (Part *part = index->parts, *next; part; part = next) {
    next = part->next;
    free(part->index.bytes);
    free(part->object.bytes);
    free(part->object_path);
    free(part);
  }
  free(index->kernel_records);
  free(index->unusable_text);
  *index = (TargetIndex){0};
}

CUresult index_explain_staleness(const TargetIndex *index, Problem *problem) {
  return stored_problem(index->module, index->target, problem, CUDA_ERROR_NO_BINARY_FOR_GPU,
                        "%s was precompiled by an older compiler, whose code may give wrong results",
                        stored_name(index->module));
}

CUresult index_explain_absence(const TargetIndex *index, const char *kernel, Problem *problem) {
  static const char *const causes[VARIANT_COUNT] = {
      [VARIANT_LDS_OVERFLOW] = "takes more shared memory than the GPU has",
      [VARIANT_GENERAL] = "has rows of an odd width, a wave half full or very many threads for its registers",
      [VARIANT_GENERAL_OVERFLOW] = "takes more shared memory than the GPU has, in an unusual block",
  };
  const char *cause = causes[variant_named(kernel)];
  if (cause) {
    return problem_set(
        problem, CUDA_ERROR_NO_BINARY_FOR_GPU,
        "a launch in %s %s, and the build for that, %.2000s, is not "
        "precompiled for %s; give zluda_precompile --all-variants, or --profile with a profile from zluda --record",
        stored_name(index->module), cause, kernel, index->target);
  }
  if (index->unusable_text) return problem_set(problem, index->unusable_code, "%s", index->unusable_text);
  return stored_problem(index->module, index->target, problem, CUDA_ERROR_NO_BINARY_FOR_GPU,
                        "kernel %.2000s of %s is not precompiled for %s", kernel, stored_name(index->module),
                        index->target);
}

/* docs/store-format.md, "Entry stubs". False if a descriptor lies outside the object. */
static bool enter_by_stubs(const Part *part, Buffer object) {
  Records list = {0};
  for (const char *cursor = part->descriptors; cursor && *cursor;) {
    size_t field = record_list_number(&list, &cursor, object.size) + DESCRIPTOR_ENTRY_OFFSET;
    int64_t entry = 0;
    if (list.malformed || field + sizeof entry > object.size) return false;
    memcpy(&entry, object.bytes + field, sizeof entry);
    entry -= ENTRY_STUB_BYTES;
    memcpy(object.bytes + field, &entry, sizeof entry);
  }
  return true;
}

CUresult index_read_object(const TargetIndex *index, const Part *part, Buffer *object, Problem *problem) {
  const char *sha256 = part->object_sha256 ? part->object_sha256 : "";
  *object = buffer_copy(part->object);
  if (!object->bytes && !stored_read(index->module, part->object_path, sha256, index->target, object, problem))
    return problem->code;
  if (object->size == part->object_size && (!HIP_IS_OVER_PAL || enter_by_stubs(part, *object))) return CUDA_SUCCESS;
  free(object->bytes);
  return stored_unusable(index->module, part->object_path, RECORDS_DAMAGED, index->target, problem);
}
