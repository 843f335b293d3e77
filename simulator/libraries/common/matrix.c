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

/* Where the first row of a stored column would lie. */
static int64_t start_of(View view, int64_t column, int64_t length) {
  if (view.storage == PACKED) return column * (view.below ? 2 * length - column - 1 : column + 1) / 2;
  return column * view.step + (view.storage == BANDED ? view.above - column : 0);
}

/* One contiguous run at a time, so that the padding between runs is never touched. */
static void transfer(View view, Matrix matrix, bool is_store) {
  int64_t runs = view.is_transposed ? view.rows : view.columns, length = view.is_transposed ? view.columns : view.rows;
  size_t size = size_of(view.element);
  char *bytes = allocate(larger(length * size, 1));
  for (int64_t run = 0; run < runs; run++) {
    int64_t first = view.kind != GENERAL && run > view.above ? run - view.above : 0;
    int64_t count = (view.kind != GENERAL && run + view.below < length ? run + view.below + 1 : length) - first;
    if (count <= 0) continue;
    const char *address = advance(view, start_of(view, run, length) + first);
    if (!is_store) services()->read(bytes, address, count * size);
    for (int64_t i = 0; i < count; i++) {
      Number *number = view.is_transposed ? &AT(matrix, run, first + i) : &AT(matrix, first + i, run);
      Number value = is_store ? *number : decode(view.element, bytes + i * size);
      if (view.is_conjugated) value = conj(value);
      if (view.kind == HERMITIAN && first + i == run) value = creal(value);
      if (is_store)
        encode(view.element, bytes + i * size, value);
      else
        *number = value;
    }
    if (is_store) services()->write((void *)address, bytes, count * size);
  }
  free(bytes);
}

void add_mirror(Matrix matrix, Kind kind) {
  for (int64_t column = 0; column < matrix.columns; column++) {
    for (int64_t row = 0; row <= column; row++) {
      Number other = AT(matrix, column, row), sum = AT(matrix, row, column) + (kind == HERMITIAN ? conj(other) : other);
      AT(matrix, row, column) = sum;
      AT(matrix, column, row) = kind == HERMITIAN ? conj(sum) : sum;
    }
  }
}

Matrix load(View view) {
  Matrix matrix = zero_matrix(view.rows, view.columns);
  transfer(view, matrix, false);
  if (view.kind >= SYMMETRIC) add_mirror(matrix, view.kind);
  for (int64_t i = 0; view.kind >= UNIT_TRIANGULAR && i < matrix.rows; i++)
    AT(matrix, i, i) = view.kind == UNIT_TRIANGULAR ? 1 : times(0.5, AT(matrix, i, i));
  return matrix;
}

void store(View view, Matrix matrix) { transfer(view, matrix, true); }

/* What is not stored is not multiplied, so that it cannot spread a NaN. */
static void add_product(Matrix sum, View a_view, View b_view) {
  Matrix a = load(a_view), b = load(b_view);
  bool is_real = a_view.element != C32 && a_view.element != C64;
  for (int64_t column = 0; column < sum.columns; column++) {
    for (int64_t inner = 0; inner < a.columns; inner++) {
      Number factor = AT(b, inner, column), *to = &AT(sum, 0, column), *from = &AT(a, 0, inner);
      if (b_view.kind != GENERAL && factor == 0) continue;
      if (is_real && a_view.kind == GENERAL)
        for (int64_t row = 0; row < sum.rows; row++) to[row] += creal(from[row]) * creal(factor);
      else
        for (int64_t row = 0; row < sum.rows; row++)
          to[row] += a_view.kind != GENERAL && from[row] == 0 ? 0 : times(from[row], factor);
    }
  }
  free(a.at);
  free(b.at);
}

void substitute(Matrix a, bool is_lower, bool is_unit, Matrix b) {
  for (int64_t column = 0; column < b.columns; column++) {
    for (int64_t step = 0; step < a.columns; step++) {
      int64_t row = is_lower ? step : a.columns - 1 - step;
      Number rest = AT(b, row, column);
      for (int64_t known = is_lower ? 0 : row + 1, left = step; left > 0; known++, left--)
        rest -= times(AT(a, row, known), AT(b, known, column));
      AT(b, row, column) = is_unit ? rest : over(rest, AT(a, row, row));
    }
  }
}

Matrix multiply_add(Number alpha, View a, View b, Number beta, View c) {
  Matrix result = alpha != 0 && !b.element ? load(a) : zero_matrix(c.rows, c.columns);
  Matrix old = beta != 0 ? load(c) : zero_matrix(c.rows, c.columns);
  if (alpha != 0 && b.element) add_product(result, a, b);
  for (int64_t i = 0; i < c.rows * c.columns; i++) result.at[i] = times(alpha, result.at[i]) + times(beta, old.at[i]);
  free(old.at);
  return result;
}
