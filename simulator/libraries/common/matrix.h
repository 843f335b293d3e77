#pragma once

#include "libraries/common/numbers.h"

/* A matrix in a device's memory, as an operation sees it. */
typedef struct {
  Element element;
  const void *address;
  int64_t rows, columns;
  /* In elements, between the starts of columns; of rows, if it is transposed. */
  int64_t step;
  bool is_transposed, is_conjugated;
  /* In elements, between the members of a batch; or else `address` holds a pointer to each. */
  int64_t batch_stride;
  bool is_indirect;
} View;

/* A dense, column-major copy on the host. The caller frees `at`. */
typedef struct {
  int64_t rows, columns;
  Number *at;
} Matrix;

#define AT(matrix, row, column) ((matrix).at[(row) + (column) * (matrix).rows])

/* As in BLAS, a negative step starts at the far end. */
View column_vector(Element element, const void *address, int64_t length, int64_t step);
View transposed(View view);
View member_of(View batch, int64_t index);

Matrix zero_matrix(int64_t rows, int64_t columns);
Matrix load(View view);
void store(View view, Matrix matrix);

/* alpha * a * b + beta * c. As in BLAS, a matrix whose scalar is zero is not read. */
Matrix multiply_add(Number alpha, View a, View b, Number beta, View c);
