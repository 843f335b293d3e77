#include "libraries/common/matrix.h"

static const char *advance(View view, int64_t elements) {
  return (const char *)((uintptr_t)view.address + elements * size_of(view.element));
}

View column_vector(Element element, const void *address, int64_t length, int64_t step) {
  View view = {element, address, length, 1, .step = step, .is_transposed = step != 1};
  if (step < 0) view.address = advance(view, (1 - length) * step);
  return view;
}

View transposed(View view) {
  View result = view;
  result.rows = view.columns;
  result.columns = view.rows;
  result.is_transposed = !view.is_transposed;
  return result;
}

View member_of(View batch, int64_t index) {
  View member = batch;
  member.address = advance(batch, index * batch.batch_stride);
  if (batch.is_indirect && batch.address) {
    services()->read((void *)&member.address, (const void *const *)batch.address + index, sizeof member.address);
  }
  return member;
}

Matrix zero_matrix(int64_t rows, int64_t columns) {
  return (Matrix){rows, columns, allocate(larger(rows * columns, 1) * sizeof(Number))};
}

/* One contiguous run at a time, so that the padding between runs is never touched. */
static void transfer(View view, Matrix matrix, bool is_store) {
  int64_t runs = view.is_transposed ? view.rows : view.columns, length = view.is_transposed ? view.columns : view.rows;
  size_t size = size_of(view.element);
  char *bytes = allocate(larger(length * size, 1));
  for (int64_t run = 0; run < runs; run++) {
    if (!is_store) services()->read(bytes, advance(view, run * view.step), length * size);
    for (int64_t i = 0; i < length; i++) {
      Number *number = view.is_transposed ? &AT(matrix, run, i) : &AT(matrix, i, run);
      if (is_store)
        encode(view.element, bytes + i * size, *number);
      else
        *number = decode(view.element, bytes + i * size);
      if (view.is_conjugated) *number = conj(*number);
    }
    if (is_store) services()->write((void *)advance(view, run * view.step), bytes, length * size);
  }
  free(bytes);
}

Matrix load(View view) {
  Matrix matrix = zero_matrix(view.rows, view.columns);
  transfer(view, matrix, false);
  return matrix;
}

void store(View view, Matrix matrix) { transfer(view, matrix, true); }

static void add_product(Matrix sum, View a_view, View b_view) {
  Matrix a = load(a_view), b = load(b_view);
  bool is_complex = a_view.element == C32 || a_view.element == C64;
  for (int64_t column = 0; column < sum.columns; column++) {
    for (int64_t inner = 0; inner < a.columns; inner++) {
      Number factor = AT(b, inner, column), *to = &AT(sum, 0, column), *from = &AT(a, 0, inner);
      if (is_complex)
        for (int64_t row = 0; row < sum.rows; row++) to[row] += from[row] * factor;
      else
        for (int64_t row = 0; row < sum.rows; row++) to[row] += creal(from[row]) * creal(factor);
    }
  }
  free(a.at);
  free(b.at);
}

Matrix multiply_add(Number alpha, View a, View b, Number beta, View c) {
  Matrix result = zero_matrix(c.rows, c.columns), old = beta != 0 ? load(c) : zero_matrix(c.rows, c.columns);
  if (alpha != 0) add_product(result, a, b);
  for (int64_t i = 0; i < c.rows * c.columns; i++) result.at[i] = times(alpha, result.at[i]) + times(beta, old.at[i]);
  free(old.at);
  return result;
}
