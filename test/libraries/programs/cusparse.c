#include "arrays.h"

#include "libraries/cusparse/generated/api.inc"

enum { ROWS = 4, COLUMNS = 5, NONZEROS = 7, NARROW = CUSPARSE_INDEX_32I, WIDE = CUSPARSE_INDEX_64I };

static cusparseHandle_t h;

static void create(void) {
  start();
  OK(cusparseCreate(&h));
}

static void about(void) {
  for (int i = 0; i <= 12; i++) printf("%d %s: %s\n", i, cusparseGetErrorName(i), cusparseGetErrorString(i));
  create();
  int major = 0, version = 0, mode = -1;
  STATUS(cusparseGetProperty(MAJOR_VERSION, &major));
  STATUS(cusparseGetProperty(3, &mode));
  STATUS(cusparseGetVersion(h, &version));
  VALUE(version / 1000 == major);
  CUstream stream = new_stream(), got = stream;
  VALUE((cusparseGetStream(h, &got), got == NULL));
  VALUE((cusparseSetStream(h, stream), cusparseGetStream(h, &got), got == stream));
  VALUE((cusparseGetPointerMode(h, &mode), mode));
  for (int i = 0; i < 3; i++) STATUS(cusparseSetPointerMode(h, i));
  VALUE((cusparseGetPointerMode(h, &mode), mode));
  STATUS(cusparseGetVersion(NULL, &version));
  STATUS(cusparseGetVersion(h, NULL));
  STATUS(cusparseSetStream(NULL, NULL));
  STATUS(cusparseGetStream(NULL, &got));
  STATUS(cusparseSetPointerMode(NULL, 0));
  STATUS(cusparseDestroy(h));
  STATUS(cusparseDestroy(NULL));
  STATUS(cusparseCreate(NULL));
}

static void descriptors(void) {
  create();
  char *p = (char *)zeroed(1024);
  cusparseSpMatDescr_t m = NULL;
  cusparseDnVecDescr_t v = NULL;
  cusparseDnMatDescr_t d = NULL;
  int64_t rows = 0, columns = 0, count = 0;
  void *offsets = NULL, *indices = NULL, *values = NULL;
  int offset_type = 0, index_type = 0, base = 0, type = 0, format = 0, order = 0;
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, p, p + 64, p + 128, WIDE, WIDE, 1, F64));
  STATUS(cusparseSpMatSetValues(m, p + 256));
  STATUS(
      cusparseCsrGet(m, &rows, &columns, &count, &offsets, &indices, &values, &offset_type, &index_type, &base, &type));
  OK(cusparseSpMatGetFormat(m, &format));
  printf("%d %d %d, %d %d %d, %d %d %d %d %d\n", (int)rows, (int)columns, (int)count, offsets == p, indices == p + 64,
         values == p + 256, offset_type, index_type, base, type, format);
  STATUS(cusparseSpMatSetValues(m, NULL));
  STATUS(cusparseCsrSetPointers(m, NULL, NULL, NULL));
  STATUS(cusparseDestroySpMat(m));
  STATUS(cusparseCreateDnVec(&v, 9, p, C32));
  STATUS(cusparseDnVecSetValues(v, p + 64));
  STATUS(cusparseDnVecGet(v, &count, &values, &type));
  printf("%d %d %d\n", (int)count, values == p + 64, type);
  STATUS(cusparseDnVecSetValues(v, NULL));
  STATUS(cusparseDestroyDnVec(v));
  STATUS(cusparseCreateDnMat(&d, 3, 2, 4, p, F16, CUSPARSE_ORDER_ROW));
  STATUS(cusparseDnMatGet(d, &rows, &columns, &count, &values, &type, &order));
  printf("%d %d %d %d %d %d\n", (int)rows, (int)columns, (int)count, values == p, type, order);
  STATUS(cusparseDestroyDnMat(d));

  STATUS(cusparseCreateCsr(NULL, 4, 5, 7, p, p, p, NARROW, NARROW, 0, F32));
  STATUS(cusparseCreateCsr(&m, -1, 5, 0, p, p, p, NARROW, NARROW, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, -1, p, p, p, NARROW, NARROW, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 21, p, p, p, NARROW, NARROW, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, NULL, p, p, NARROW, NARROW, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, p, NULL, p, NARROW, NARROW, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, p, p, NULL, NARROW, NARROW, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 0, NULL, NULL, NULL, NARROW, NARROW, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, p, p, p, 9, 9, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, p, p, p, CUSPARSE_INDEX_16U, CUSPARSE_INDEX_16U, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, p, p, p, NARROW, WIDE, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, p, p, p, WIDE, NARROW, 0, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, p, p, p, NARROW, NARROW, 2, F32));
  STATUS(cusparseCreateCsr(&m, 4, 5, 7, p, p, p, NARROW, NARROW, 0, 99));
  STATUS(cusparseCreateDnVec(&v, -1, p, F32));
  STATUS(cusparseCreateDnVec(&v, 4, NULL, F32));
  STATUS(cusparseCreateDnVec(&v, 0, NULL, F32));
  STATUS(cusparseCreateDnVec(&v, 4, p, 99));
  STATUS(cusparseCreateDnMat(&d, 3, 2, 2, p, F32, CUSPARSE_ORDER_COL));
  STATUS(cusparseCreateDnMat(&d, 3, 2, 3, p, F32, 0));
  STATUS(cusparseCreateDnMat(&d, 3, 2, 3, NULL, F32, CUSPARSE_ORDER_COL));
  STATUS(cusparseDestroySpMat(NULL));
  STATUS(cusparseDestroyDnVec(NULL));
  STATUS(cusparseDestroyDnMat(NULL));
}

/* cuSPARSE 11 has none of these. */
static void constant_descriptors(void) {
  create();
  const char *p = (const char *)zeroed(1024);
  cusparseConstSpMatDescr_t m = NULL;
  cusparseConstDnVecDescr_t v = NULL;
  cusparseConstDnMatDescr_t d = NULL;
  const void *values = NULL;
  STATUS(cusparseCreateConstCsr(&m, 4, 5, 7, p, p + 64, p + 128, NARROW, NARROW, 0, F32));
  STATUS(cusparseCreateConstDnVec(&v, 9, p + 256, F32));
  STATUS(cusparseCreateConstDnMat(&d, 3, 2, 3, p + 512, F32, CUSPARSE_ORDER_COL));
  VALUE((cusparseConstSpMatGetValues(m, &values), (const char *)values - p));
  VALUE((cusparseConstDnVecGetValues(v, &values), (const char *)values - p));
  VALUE((cusparseConstDnMatGetValues(d, &values), (const char *)values - p));
}

/* What a case changes in a product in single precision. */
typedef struct {
  Type matrix, x, y, compute;
  int operation, base, algorithm, extra_x, extra_y;
  bool is_wide, is_empty, has_zero_beta, has_device_scalars, is_captured, moves_values;
} Case;

/* One row is empty. */
static cusparseSpMatDescr_t matrix_of(Case c) {
  double offsets[] = {0, 3, 3, 5, 7}, indices[] = {0, 2, 4, 1, 2, 0, 3};
  for (int i = 0; i < COUNT(offsets); i++) offsets[i] = (c.is_empty ? 0 : offsets[i]) + c.base;
  for (int i = 0; i < COUNT(indices); i++) indices[i] += c.base;
  Type index = c.is_wide ? I64 : I32;
  cusparseSpMatDescr_t m = NULL;
  OK(cusparseCreateCsr(&m, ROWS, COLUMNS, c.is_empty ? 0 : NONZEROS, array_of(index, ROWS + 1, offsets).at,
                       array_of(index, NONZEROS, indices).at, seeded(c.matrix, NONZEROS).at, c.is_wide ? WIDE : NARROW,
                       c.is_wide ? WIDE : NARROW, c.base, c.matrix));
  return m;
}

static void multiply(Case c) {
  cusparseSpMatDescr_t m = matrix_of(c);
  Array x = seeded(c.x, 8), y = c.has_zero_beta ? filled(c.y, ROWS, NAN) : seeded(c.y, 8);
  cusparseDnVecDescr_t from = NULL, to = NULL;
  OK(cusparseCreateDnVec(&from, (c.operation ? ROWS : COLUMNS) + c.extra_x, x.at, c.x));
  OK(cusparseCreateDnVec(&to, (c.operation ? COLUMNS : ROWS) + c.extra_y, y.at, c.y));
  Scalar scalars[] = {scalar(c.compute, 2, 1), scalar(c.compute, c.has_zero_beta ? 0 : -1, 0)};
  Scalar *given = c.has_device_scalars ? on_device(scalars, sizeof scalars) : scalars;
  CUstream stream = new_stream();
  cusparseSetStream(h, stream);
  cusparseSetPointerMode(h, c.has_device_scalars);
#define ARGUMENTS h, c.operation, given, m, from, given + 1, to, c.compute, c.algorithm
  size_t size = 0;
  printf(": size %d, product", cusparseSpMV_bufferSize(ARGUMENTS, &size));
  void *buffer = (void *)zeroed(size + 4096);
  if (c.moves_values) {
    OK(cusparseSpMV_preprocess(ARGUMENTS, buffer));
    OK(cusparseSpMV(ARGUMENTS, buffer));
    OK(cusparseSpMatSetValues(m, seeded(c.matrix, NONZEROS).at));
  }
  if (c.is_captured) begin_capture(stream);
  int status = cusparseSpMV(ARGUMENTS, buffer);
  if (c.is_captured)
    replay_capture(stream, y);
  else
    show(status, y);
  OK(cusparseDestroySpMat(m));
  OK(cusparseDestroyDnVec(from));
  OK(cusparseDestroyDnVec(to));
}

#define CASE(...) (printf("%s", #__VA_ARGS__), multiply((Case){__VA_ARGS__}))

static void products(void) {
  const Type types[] = {F32, F64, C32, C64};
  create();
  for (int i = 0; i < 24; i++) {
    Type t = types[i / 6];
    printf("type %d, operation %d, wide and from one %d", t, i % 3, i % 2);
    multiply((Case){t, t, t, t, .operation = i % 3, .base = i % 2, .is_wide = i % 2});
  }
  CASE(.algorithm = CUSPARSE_SPMV_CSR_ALG1, .base = 1);
  CASE(.algorithm = CUSPARSE_SPMV_CSR_ALG2, .is_wide = true);
  CASE(.is_empty = true);
  CASE(.has_zero_beta = true);
  CASE(.has_device_scalars = true);
  CASE(.moves_values = true);
  CASE(.is_captured = true);
}

static void mixed_types(void) {
  create();
  CASE(.matrix = I8, I8, I32, I32);
  CASE(.matrix = I8, I8, F32, F32);
  CASE(.matrix = F16, F16, F32, F32);
  CASE(.matrix = F16, F16, F16, F32);
  CASE(.matrix = BF16, BF16, F32, F32);
  CASE(.matrix = BF16, BF16, BF16, F32);
  CASE(.matrix = F32, F64, F64, F64);
  CASE(.matrix = F32, C32, C32, C32);
  CASE(.matrix = F64, C64, C64, C64);
  CASE(.matrix = F64, F32, F32, F32);
  CASE(.compute = F64);
}

static void mistakes(void) {
  create();
  CASE(.extra_x = 1);
  CASE(.extra_x = -1);
  CASE(.extra_y = 1);
  CASE(.operation = 7);
  CASE(.algorithm = 99);
  CASE(.algorithm = CUSPARSE_SPMV_COO_ALG1);
  CASE(.algorithm = CUSPARSE_SPMV_SELL_ALG1);
  CASE(.compute = 99);
  h = NULL;
  CASE(.base = 0);
}

MAIN(SECTION(about), SECTION(descriptors), SECTION(constant_descriptors), SECTION(products), SECTION(mixed_types),
     SECTION(mistakes))
