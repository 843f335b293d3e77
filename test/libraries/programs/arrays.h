/* Arrays on the device for the libraries' programs. They hold small integers, so that sums are exact in any type and in
   any order, and every implementation must give the same digits. */
#pragma once

#include "../../shim/programs/program.h"

#include <math.h>

#define DECLARE(type, name, parameters) type name parameters;
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* The libraries' statuses are shown as numbers, since their names are under test too. */
#define STATUS(call) printf("%s -> %d\n", #call, (int)(call))
#define OK(call) succeeded((int)(call), #call)

static inline void succeeded(int status, const char *call) {
  if (status == 0) return;
  printf("%s failed with %d\n", call, status);
  exit(1);
}

/* The values of cudaDataType. */
typedef enum { F32 = 0, F64 = 1, F16 = 2, I8 = 3, C32 = 4, C64 = 5, I32 = 10, BF16 = 14, I64 = 24 } Type;

static inline int parts_of(Type type) { return type == C32 || type == C64 ? 2 : 1; }

static inline size_t part_size(Type type) {
  return type == I8 ? 1 : type == F16 || type == BF16 ? 2 : type == F64 || type == C64 || type == I64 ? 8 : 4;
}

typedef union {
  _Float16 half;
  uint16_t bfloat;
  float single;
  double real;
  int8_t i8;
  int32_t i32;
  int64_t i64;
} Part;

static inline Part to_part(Type type, double value) {
  Part part = {.single = (float)value};
  if (type == BF16) part.bfloat = (uint16_t)((uint32_t)part.i32 >> 16);
  if (type == F16) part.half = (_Float16)value;
  if (type == F64 || type == C64) part.real = value;
  if (type == I8 || type == I32 || type == I64) part.i64 = (int64_t)value;
  return part;
}

static inline double from_part(Type type, Part part) {
  if (type == BF16) return ((Part){.i32 = (int32_t)((uint32_t)part.bfloat << 16)}).single;
  if (type == I8 || type == I32) return type == I8 ? part.i8 : part.i32;
  return type == F16 ? part.half : part_size(type) == 8 ? part.real : part.single;
}

/* A number on the host, as alpha and beta are given. */
typedef struct {
  _Alignas(16) char bytes[16];
} Scalar;

static inline Scalar scalar(Type type, double real, double imaginary) {
  Scalar made = {{0}};
  Part parts[] = {to_part(type, real), to_part(type, imaginary)};
  for (int i = 0; i < parts_of(type); i++) memcpy(made.bytes + i * part_size(type), &parts[i], part_size(type));
  return made;
}

typedef struct {
  void *at;
  Type type;
  int parts;
} Array;

static inline void *on_device(const void *bytes, size_t size) {
  CUdeviceptr address = 0;
  MUST(cuMemAlloc_v2(&address, size));
  MUST(cuMemcpyHtoD_v2(address, bytes, size));
  MUST(cuCtxSynchronize());
  return (void *)address;
}

static inline Array array_of(Type type, int count, const double *values) {
  int parts = count * parts_of(type);
  char *bytes = malloc(parts * part_size(type));
  for (int i = 0; i < parts; i++)
    memcpy(bytes + i * part_size(type), (Part[]){to_part(type, values[i])}, part_size(type));
  Array array = {on_device(bytes, parts * part_size(type)), type, parts};
  free(bytes);
  return array;
}

#define MAX_PARTS 4096

/* From -3 to 3. */
static inline double next_value(void) {
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  return (int)((state >> 16) % 7) - 3;
}

static inline Array seeded(Type type, int count) {
  double values[MAX_PARTS];
  for (int i = 0; i < count * parts_of(type); i++) values[i] = next_value();
  return array_of(type, count, values);
}

static inline Array filled(Type type, int count, double value) {
  double values[MAX_PARTS];
  for (int i = 0; i < count * parts_of(type); i++) values[i] = value;
  return array_of(type, count, values);
}

static inline void *element(Array array, int index) {
  return (char *)array.at + index * parts_of(array.type) * part_size(array.type);
}

static inline void read_back(Array array, double values[MAX_PARTS]) {
  static char bytes[MAX_PARTS * sizeof(Part)];
  MUST(cuCtxSynchronize());
  MUST(cuMemcpyDtoH_v2(bytes, (CUdeviceptr)array.at, array.parts * part_size(array.type)));
  for (int i = 0; i < array.parts; i++) {
    Part part = {0};
    memcpy(&part, bytes + i * part_size(array.type), part_size(array.type));
    values[i] = from_part(array.type, part);
  }
}

/* The first values, and a sum that any change of a value or of its place alters. Padding counts too. */
static inline void show(int status, Array array) {
  double values[MAX_PARTS], sum = 0;
  read_back(array, values);
  printf(" -> %d", status);
  for (int i = 0; i < array.parts; i++) sum += values[i] * (i + 1);
  for (int i = 0; status == 0 && i < 4 && i < array.parts; i++)
    printf(" %.9g", isnan(values[i]) ? NAN : values[i] + 0.0);
  printf(" sum %.12g\n", isnan(sum) ? NAN : sum);
}

/* For results that are not exact. A test compares the numbers after a "~" within a tolerance. */
static inline void show_rounded(int status, Array array, int count) {
  double values[MAX_PARTS], sum = 0;
  read_back(array, values);
  printf(" -> %d ~", status);
  for (int i = 0; i < array.parts; i++) sum += values[i] * (i * 7 % 13 - 6);
  for (int i = 0; i < count; i++) printf(" %.*f", part_size(array.type) == 8 ? 10 : 4, values[i]);
  printf(" %.*f\n", part_size(array.type) == 8 ? 10 : 4, sum);
}

#define RESULT(call, array) (printf("%s", #call), show((int)(call), array))

static inline CUstream new_stream(void) {
  CUstream stream = NULL;
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

static inline void begin_capture(CUstream stream) { MUST(cuStreamBeginCapture_v2(stream, 0)); }

/* Shows that nothing has run yet, then what two launches do. */
static inline void replay_capture(CUstream stream, Array result) {
  CUgraph graph = NULL;
  CUgraphExec executable = NULL;
  MUST(cuStreamEndCapture(stream, &graph));
  MUST(cuGraphInstantiateWithFlags(&executable, graph, 0));
  printf("captured");
  show(0, result);
  for (int i = 0; i < 2; i++) RESULT(cuGraphLaunch(executable, stream), result);
}
