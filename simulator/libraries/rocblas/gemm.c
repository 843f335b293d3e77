#include "libraries/rocblas/rocblas.h"

static void run_product(void *task) {
  const Product *p = task;
  Number alpha = value_of(p->alpha), beta = value_of(p->beta);
  for (int i = 0; i < p->count; i++) {
    Matrix result = multiply_add(alpha, member_of(p->a, i), member_of(p->b, i), beta, member_of(p->c, i));
    store(member_of(p->d, i), result);
    free(result.at);
  }
}

rocblas_status submit_product(rocblas_handle handle, Product p, Element scale, const void *alpha, const void *beta) {
  bool has_terms = p.a.columns > 0;
  REQUIRE(beta && (alpha || !has_terms), rocblas_status_invalid_pointer);
  p.alpha = has_terms ? scalar_of(handle, scale, alpha) : (Scalar){0};
  p.beta = scalar_of(handle, scale, beta);
  if (is_known(p.alpha, 0) && is_known(p.beta, 1) && p.c.address == p.d.address) return rocblas_status_success;
  REQUIRE(p.d.address && (p.c.address || is_known(p.beta, 0)), rocblas_status_invalid_pointer);
  REQUIRE((p.a.address && p.b.address) || p.alpha.device_address || p.alpha.value == 0, rocblas_status_invalid_pointer);
  return SUBMIT(run_product, p);
}

/* A matrix as the arguments give it. */
typedef struct {
  const void *address;
  Element element;
  int step;
  int64_t stride;
} Given;

static View view_of(Op op, Given given, int rows, int columns, bool is_indirect) {
  View view = operand(op, given.element, given.address, rows, columns, given.step);
  view.batch_stride = given.stride;
  view.is_indirect = is_indirect;
  return view;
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
  Product p = {view_of(op_a, a, m, k, is_indirect), view_of(op_b, b, k, n, is_indirect),
               view_of(rocblas_operation_none, c, m, n, is_indirect),
               view_of(rocblas_operation_none, d, m, n, is_indirect), .count = count};
  REQUIRE(m >= 0 && n >= 0 && k >= 0 && count >= 0, rocblas_status_invalid_size);
  REQUIRE(has_room(p.a) && has_room(p.b) && has_room(p.c) && has_room(p.d), rocblas_status_invalid_size);
  if (!m || !n || !count) return rocblas_status_success;
  REQUIRE(are_supported(a.element, b.element, c.element, d.element, compute), rocblas_status_not_implemented);
  load_kernels();
  return submit_product(handle, p, compute, alpha, beta);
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

static Element element_of(unsigned datatype) {
  static const Element elements[] = {[150] = F16, [151] = F32, [152] = F64, [154] = C32,
                                     [155] = C64, [160] = I8,  [162] = I32, [168] = BF16};
  return datatype < COUNT(elements) ? elements[datatype] : NO_ELEMENT;
}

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
