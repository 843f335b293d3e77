#pragma once

#include "libraries/common/numbers.h"

/* What is stored of a matrix, and what stands for the rest. */
typedef enum { GENERAL, SOME_DIAGONALS, UNIT_TRIANGULAR, SYMMETRIC, HERMITIAN } Kind;
/* BLAS's three ways of storing a part. */
typedef enum { IN_PLACE, BANDED, PACKED } Storage;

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
  Kind kind;
  Storage storage;
  /* Unless it is general: how many diagonals are stored under the main one, and over it, before any transposing. */
  int64_t below, above;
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

/* alpha * a * b + beta * c. As in BLAS, a matrix whose scalar is zero is not read. A `b` with no element
   is the identity. */
Matrix multiply_add(Number alpha, View a, View b, Number beta, View c);

/* Adds its transpose to a square matrix, conjugated for a Hermitian kind. */
void add_mirror(Matrix matrix, Kind kind);

/* Solves a * x = b with one triangle of the top square of `a`. The solution replaces the top of `b`. */
void substitute(Matrix a, bool is_lower, bool is_unit, Matrix b);
