/* The three descriptors, and their attributes. */
#include "libraries/cublaslt/cublaslt.h"

typedef struct {
  int name;
  size_t offset, size;
} Attribute;

#define FIELD(Struct, name, member) {name, offsetof(Struct, member), sizeof((Struct){0}.member)}

static const Attribute layout_attributes[] = {
    FIELD(Layout, CUBLASLT_MATRIX_LAYOUT_TYPE, type),
    FIELD(Layout, CUBLASLT_MATRIX_LAYOUT_ORDER, order),
    FIELD(Layout, CUBLASLT_MATRIX_LAYOUT_ROWS, rows),
    FIELD(Layout, CUBLASLT_MATRIX_LAYOUT_COLS, columns),
    FIELD(Layout, CUBLASLT_MATRIX_LAYOUT_LD, ld),
    FIELD(Layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch_count),
    FIELD(Layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, batch_stride),
};

static const Attribute operation_attributes[] = {
    FIELD(Operation, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, compute),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_SCALE_TYPE, scale),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_POINTER_MODE, pointer_mode),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_TRANSA, trans_a),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_TRANSB, trans_b),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_TRANSC, trans_c),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_FILL_MODE, fill),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, bias_type),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, sm_count),
    FIELD(Operation, CUBLASLT_MATMUL_DESC_FAST_ACCUM, fast_accumulation),
};

static const Attribute preference_attributes[] = {
    FIELD(Preference, CUBLASLT_MATMUL_PREF_SEARCH_MODE, search_mode),
    FIELD(Preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace),
    FIELD(Preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, reductions),
    FIELD(Preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignments[0]),
    FIELD(Preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignments[1]),
    FIELD(Preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignments[2]),
    FIELD(Preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignments[3]),
    FIELD(Preference, CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT, waves),
    FIELD(Preference, CUBLASLT_MATMUL_PREF_IMPL_MASK, implementations),
};

typedef struct {
  const char *enumeration;
  const Attribute *rows;
  size_t count;
} Table;

static const Attribute *find(Table table, int name) {
  for (const Attribute *row = table.rows; row < table.rows + table.count; row++) {
    if (row->name == name) return row;
  }
  return NULL;
}

static cublasStatus_t refuse(Table table, int name) {
  static atomic_flag reported[64];
  const char *text = release_constant_name(table.enumeration, name);
  REQUIRE(text);
  report_unsupported(&reported[name % COUNT_OF(reported)], "%s", text);
  return NOT_SUPPORTED;
}

/* An attribute that has no row may still be set to zero, which turns its feature off. */
static cublasStatus_t set(Table table, void *descriptor, int name, const void *value, size_t size) {
  static const char zeros[sizeof(uint64_t)];
  REQUIRE(descriptor && value);
  const Attribute *row = find(table, name);
  if (!row) {
    bool is_off = size <= sizeof zeros && memcmp(value, zeros, size) == 0;
    return is_off && release_constant_name(table.enumeration, name) ? CUBLAS_STATUS_SUCCESS : refuse(table, name);
  }
  REQUIRE(size == row->size);
  memcpy((char *)descriptor + row->offset, value, size);
  return CUBLAS_STATUS_SUCCESS;
}

/* A size of zero asks for the size. */
static cublasStatus_t get(Table table, const void *descriptor, int name, void *value, size_t size, size_t *written) {
  REQUIRE(descriptor && (size ? value : written));
  const Attribute *row = find(table, name);
  if (!row) return refuse(table, name);
  if (written) *written = row->size;
  REQUIRE(size == 0 || size == row->size);
  if (size) memcpy(value, (const char *)descriptor + row->offset, size);
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define DESCRIPTOR(Name, Enumeration, rows)                                                                            \
  cublasStatus_t do_##Name##SetAttribute(Name##_t descriptor, Enumeration name, const void *value, size_t size) {      \
    return set((Table){#Enumeration, rows, COUNT_OF(rows)}, descriptor, name, value, size);                            \
  }                                                                                                                    \
  cublasStatus_t do_##Name##GetAttribute(Name##_t descriptor, Enumeration name, void *value, size_t size,              \
                                         size_t *written) {                                                            \
    return get((Table){#Enumeration, rows, COUNT_OF(rows)}, descriptor, name, value, size, written);                   \
  }                                                                                                                    \
  cublasStatus_t do_##Name##Destroy(Name##_t descriptor) {                                                             \
    free(descriptor);                                                                                                  \
    return CUBLAS_STATUS_SUCCESS;                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_attributes)
DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, operation_attributes)
DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t, preference_attributes)

/* As large as NVIDIA's largest, since a program may copy one by the size that its header gives. */
#define OPAQUE_SIZE 256

#define CREATE(Name, descriptor, ...)                                                                                  \
  REQUIRE(descriptor);                                                                                                 \
  *(descriptor) = calloc(1, OPAQUE_SIZE);                                                                              \
  REQUIRE_OR(CUBLAS_STATUS_ALLOC_FAILED, *(descriptor));                                                               \
  return do_##Name##Init_internal(*(descriptor), OPAQUE_SIZE __VA_OPT__(, ) __VA_ARGS__)

cublasStatus_t do_cublasLtMatrixLayoutInit_internal(Layout *layout, size_t size, cudaDataType type, uint64_t rows,
                                                    uint64_t columns, int64_t ld) {
  REQUIRE(layout);
  REQUIRE_OR(CUBLAS_STATUS_ALLOC_FAILED, size >= sizeof *layout);
  *layout = (Layout){type, CUBLASLT_ORDER_COL, rows, columns, ld, .batch_count = 1};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasLtMatmulDescInit_internal(Operation *operation, size_t size, cublasComputeType_t compute,
                                                  cudaDataType_t scale) {
  REQUIRE(operation);
  REQUIRE_OR(CUBLAS_STATUS_ALLOC_FAILED, size >= sizeof *operation);
  *operation = (Operation){compute, scale, .fill = CUBLAS_FILL_MODE_FULL, CUBLASLT_EPILOGUE_DEFAULT, .bias_type = -1};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasLtMatmulPreferenceInit_internal(Preference *preference, size_t size) {
  REQUIRE(preference);
  REQUIRE_OR(CUBLAS_STATUS_ALLOC_FAILED, size >= sizeof *preference);
  *preference = (Preference){
      .implementations = UINT64_MAX, .reductions = CUBLASLT_REDUCTION_SCHEME_MASK, .alignments = {256, 256, 256, 256}};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasLtMatrixLayoutCreate(Layout **layout, cudaDataType type, uint64_t rows, uint64_t columns,
                                             int64_t ld) {
  CREATE(cublasLtMatrixLayout, layout, type, rows, columns, ld);
}

cublasStatus_t do_cublasLtMatmulDescCreate(Operation **operation, cublasComputeType_t compute, cudaDataType_t scale) {
  CREATE(cublasLtMatmulDesc, operation, compute, scale);
}

cublasStatus_t do_cublasLtMatmulPreferenceCreate(Preference **preference) {
  CREATE(cublasLtMatmulPreference, preference);
}
