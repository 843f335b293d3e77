#include "store/manifest.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Far beyond any real size, and small enough that a sum of two cannot overflow. */
#define MAX_SIZE ((uint64_t)1 << 48)

const char *const segment_names[SEGMENT_COUNT] = {"device", "managed"};

static SegmentId read_segment_id(Records *records, const char *field) {
  const char *name = record_text(records, field);
  if (strcmp(name, segment_names[SEGMENT_MANAGED]) == 0) return SEGMENT_MANAGED;
  records->malformed |= strcmp(name, segment_names[SEGMENT_DEVICE]) != 0;
  return SEGMENT_DEVICE;
}

static Segment read_segment(Records *records) {
  Segment segment = {.size = record_number(records, "size", MAX_SIZE),
                     .align = record_number(records, "align", MAX_SIZE)};
  if (record_optional(records, "data")) {
    segment.data_size = record_number(records, "data", segment.size);
    segment.data_sha256 = record_text(records, "sha256");
  }
  return segment;
}

static Variable read_variable(Records *records) {
  return (Variable){record_text(records, "name"), record_text(records, "kind"), read_segment_id(records, "segment"),
                    record_number(records, "offset", MAX_SIZE), record_number(records, "size", MAX_SIZE)};
}

static Pointer read_pointer(Records *records) {
  Pointer pointer = {.segment = read_segment_id(records, "segment"),
                     .to = read_segment_id(records, "to"),
                     .offset = record_number(records, "offset", MAX_SIZE),
                     .from = record_number(records, "from", sizeof(uint64_t)),
                     .addend = record_signed(records, "addend")};
  pointer.bytes = record_number(records, "bytes", sizeof(uint64_t) - pointer.from);
  return pointer;
}

static void read_extent(Records *records, const char *field, uint32_t extent[3], uint32_t *max_threads) {
  const char *cursor = record_optional(records, field);
  if (!cursor) return;
  for (int i = 0; i < 3; i++) extent[i] = (uint32_t)record_list_number(records, &cursor, UINT32_MAX);
  double threads = (double)extent[0] * extent[1] * extent[2];
  if (threads < *max_threads) *max_threads = (uint32_t)threads;
}

static Parameter *read_parameters(Records *records, const char *cursor, uint32_t *count) {
  *count = 0;
  for (const char *c = cursor; *c; c++) *count += *c == ':';
  Parameter *parameters = calloc(*count + 1, sizeof(Parameter));
  records->malformed |= !parameters;
  for (uint32_t i = 0; parameters && i < *count; i++) {
    parameters[i].offset = (uint32_t)record_list_number(records, &cursor, INT32_MAX);
    parameters[i].size = (uint32_t)record_list_number(records, &cursor, INT32_MAX);
  }
  return parameters;
}

static Signature read_kernel(Records *records) {
  Signature kernel = {.name = record_text(records, "name"), .max_threads = MAX_BLOCK_THREADS};
  bool has_bound = record_optional(records, "shared-bound") != NULL;
  kernel.shared_bound = has_bound ? (uint32_t)record_number(records, "shared-bound", INT32_MAX) : INT32_MAX;
  kernel.is_faulty = record_optional(records, "faulty") != NULL;
  if (record_optional(records, "token")) kernel.token = record_number(records, "token", UINT64_MAX);
  uint32_t maxntid[3];
  read_extent(records, "maxntid", maxntid, &kernel.max_threads);
  read_extent(records, "reqntid", kernel.reqntid, &kernel.max_threads);
  kernel.parameters = read_parameters(records, record_text(records, "params"), &kernel.parameter_count);
  const char *all = record_optional(records, "all-params");
  kernel.all_parameter_count = kernel.parameter_count;
  kernel.all_parameters = all ? read_parameters(records, all, &kernel.all_parameter_count) : kernel.parameters;
  for (uint32_t i = 0; kernel.all_parameters && i < kernel.all_parameter_count; i++) {
    uint32_t end = kernel.all_parameters[i].offset + kernel.all_parameters[i].size;
    if (end > kernel.parameter_bytes) kernel.parameter_bytes = end;
  }
  return kernel;
}

static void read_record(Manifest *manifest, Records *records) {
  if (record_is(records, "kernel")) {
    manifest->kernels[manifest->kernel_count++] = read_kernel(records);
  } else if (record_is(records, "variable")) {
    manifest->variables[manifest->variable_count++] = read_variable(records);
  } else if (record_is(records, "pointer")) {
    manifest->pointers[manifest->pointer_count++] = read_pointer(records);
  } else if (record_is(records, "segment")) {
    SegmentId id = read_segment_id(records, "name");
    manifest->segments[id] = read_segment(records);
  } else if (record_is(records, "ptx")) {
    manifest->ptx_target = (int)record_number(records, "target", INT_MAX);
  } else if (record_is(records, "error")) {
    manifest->failure = record_failure(records);
  }
}

static bool lies_within_segments(const Manifest *manifest) {
  for (size_t i = 0; i < manifest->variable_count; i++) {
    const Variable *variable = &manifest->variables[i];
    if (variable->offset + variable->size > manifest->segments[variable->segment].size) return false;
  }
  for (size_t i = 0; i < manifest->pointer_count; i++) {
    const Pointer *pointer = &manifest->pointers[i];
    if (pointer->offset + pointer->bytes > manifest->segments[pointer->segment].size) return false;
  }
  return true;
}

/* Both a Variable and a Signature start with their name. */
static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

RecordsState manifest_parse(Manifest *manifest, Buffer text) {
  *manifest = (Manifest){.text = text};
  Records records;
  RecordsState state = records_open(&records, text);
  if (state != RECORDS_OK) return state;
  manifest->variables = calloc(records_count(&records, "variable") + 1, sizeof(Variable));
  manifest->kernels = calloc(records_count(&records, "kernel") + 1, sizeof(Signature));
  manifest->pointers = calloc(records_count(&records, "pointer") + 1, sizeof(Pointer));
  if (!manifest->variables || !manifest->kernels || !manifest->pointers) return RECORDS_DAMAGED;
  while (records_next(&records)) read_record(manifest, &records);
  if (records.malformed || !lies_within_segments(manifest)) return RECORDS_DAMAGED;

  for (size_t i = 0; i < manifest->variable_count; i++) {
    if (strcmp(manifest->variables[i].kind, "const") == 0) manifest->constant_bytes += manifest->variables[i].size;
  }
  qsort(manifest->variables, manifest->variable_count, sizeof(Variable), compare_names);
  qsort(manifest->kernels, manifest->kernel_count, sizeof(Signature), compare_names);
  return RECORDS_OK;
}

void manifest_free(Manifest *manifest) {
  for (size_t i = 0; i < manifest->kernel_count; i++) {
    const Signature *kernel = &manifest->kernels[i];
    if (kernel->all_parameters != kernel->parameters) free(kernel->all_parameters);
    free(kernel->parameters);
  }
  free(manifest->variables);
  free(manifest->kernels);
  free(manifest->pointers);
  free(manifest->text.bytes);
  *manifest = (Manifest){0};
}

const Variable *manifest_variable(const Manifest *manifest, const char *name) {
  return bsearch(&name, manifest->variables, manifest->variable_count, sizeof(Variable), compare_names);
}

const Signature *manifest_kernel(const Manifest *manifest, const char *name) {
  return bsearch(&name, manifest->kernels, manifest->kernel_count, sizeof(Signature), compare_names);
}
