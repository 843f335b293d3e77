/* From a kernel's records to text. Nothing in a record is trusted. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* The words that are still to be read. `*end` is zero. */
typedef struct {
  const uint64_t *next, *end;
} Record;

void print_formatted(Record record, FILE *file);
void print_assertion(Record record, FILE *file);
