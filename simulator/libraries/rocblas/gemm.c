#include "libraries/rocblas/rocblas.h"

/* A matrix as the arguments give it. */
typedef struct {
  const void *address;
  Element element;
  int step;
  int64_t stride;
} Given;

static View view_of(Op op, Given given, int rows, int columns, bool is_indirect) {
  return batched(operand(op, given.element, given.address, rows, columns, given.step), given.stride, is_indirect);
}

static bool are_supported(Element a, Element b, Element c, Element d, Element compute) {
  bool is_widened = (a == F16 || a == BF16) && compute == F32 && (c == a || c == F32);
  bool is_uniform = a == c && a == compute && a != NO_ELEMENT && a != BF16 && a < I8;
  return a == b && c == d && (is_widened || is_uniform || (a == I8 && c == I32 && compute == I32));
}

#define START rocblas_handle handle, Op op_a, Op op_b, int m, int n, int k, const void *alpha
#define STARTED handle, op_a, op_b, m, n, k, alpha

static rocblas_status gemm(START, Given a, Given b, const void *beta, Given c, Given d, Element compute, int count,
                           bool is_indirect) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  REQUIRE(is_operation(op_a) && is_operation(op_b), rocblas_status_invalid_value);
  Product p = {.a = view_of(op_a, a, m, k, is_indirect),
               view_of(op_b, b, k, n, is_indirect),
               .c = view_of(rocblas_operation_none, c, m, n, is_indirect),
               view_of(rocblas_operation_none, d, m, n, is_indirect),
               count};
  REQUIRE(m >= 0 && n >= 0 && k >= 0 && count >= 0, rocblas_status_invalid_size);
  REQUIRE(has_room(p.a) && has_room(p.b) && has_room(p.c) && has_room(p.d), rocblas_status_invalid_size);
  if (!m || !n || !count) return rocblas_status_success;
  REQUIRE(are_supported(a.element, b.element, c.element, d.element, compute), rocblas_status_not_implemented);
  load_kernels();
  p.alpha = scalar_of(handle, compute, alpha);
  p.beta = scalar_of(handle, compute, beta);
  return submit_product(handle, p);
}

#define TYPED(E, stride_a, stride_b, stride_c, count, is_indirect)                                                     \
  gemm(STARTED, (Given){a, E, lda, stride_a}, (Given){b, E, ldb, stride_b}, beta, (Given){c, E, ldc, stride_c},        \
       (Given){c, E, ldc, stride_c}, E, count, is_indirect)

#define GEMMS(letter, E)                                                                                               \
  EXPORT rocblas_status rocblas_##letter##gemm(START, const void *a, int lda, const void *b, int ldb,                  \
                                               const void *beta, void *c, int ldc) {                                   \
    return TYPED(E, 0, 0, 0, 1, false);                                                                                \
  }                                                                                                                    \
  EXPORT rocblas_status rocblas_##letter##gemm_batched(START, const void *a, int lda, const void *b, int ldb,          \
                                                       const void *beta, void *c, int ldc, int count) {                \
    return TYPED(E, 0, 0, 0, count, true);                                                                             \
  }                                                                                                                    \
  EXPORT rocblas_status rocblas_##letter##gemm_strided_batched(                                                        \
      START, const void *a, int lda, int64_t stride_a, const void *b, int ldb, int64_t stride_b, const void *beta,     \
      void *c, int ldc, int64_t stride_c, int count) {                                                                 \
    return TYPED(E, stride_a, stride_b, stride_c, count, false);                                                       \
  }

GEMMS(h, F16)
GEMMS(s, F32)
GEMMS(d, F64)
GEMMS(c, C32)
GEMMS(z, C64)

#define MATRIX(x) const void *x, int x##_type, int ld##x
#define GIVEN(x, stride) ((Given){x, element_of(x##_type), ld##x, stride})
#define END int compute, int algorithm, int32_t solution, uint32_t flags
#define MIXED(stride_a, stride_b, stride_c, stride_d, count, is_indirect)                                              \
  (algorithm || solution || flags ? rocblas_status_not_implemented                                                     \
                                  : gemm(STARTED, GIVEN(a, stride_a), GIVEN(b, stride_b), beta, GIVEN(c, stride_c),    \
                                         GIVEN(d, stride_d), element_of(compute), count, is_indirect))

EXPORT rocblas_status rocblas_gemm_ex(START, MATRIX(a), MATRIX(b), const void *beta, MATRIX(c), MATRIX(d), END) {
  return MIXED(0, 0, 0, 0, 1, false);
}

EXPORT rocblas_status rocblas_gemm_batched_ex(START, MATRIX(a), MATRIX(b), const void *beta, MATRIX(c), MATRIX(d),
                                              int count, END) {
  return MIXED(0, 0, 0, 0, count, true);
}

EXPORT rocblas_status rocblas_gemm_strided_batched_ex(START, MATRIX(a), int64_t stride_a, MATRIX(b), int64_t stride_b,
                                                      const void *beta, MATRIX(c), int64_t stride_c, MATRIX(d),
                                                      int64_t stride_d, int count, END) {
  return MIXED(stride_a, stride_b, stride_c, stride_d, count, false);
}
