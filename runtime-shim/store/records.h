/* The text format of manifests and indexes (docs/store-format.md, "Records"). */
#pragma once

#include "support/platform.h"

#define NEWEST_FORMAT 2
/* The precompiler looks for these words in a copy of the shim (pipeline/replaced.ts). */
#define FORMATS_READ "store formats 1 to " DIGITS_OF(NEWEST_FORMAT)

typedef enum { RECORDS_OK, RECORDS_DAMAGED, RECORDS_TOO_NEW } RecordsState;

/* Reads in place: what it returns points into the text. */
typedef struct {
  char *next, *end;
  /* The current record. Each of its fields is a name and a value, both ending in NUL. */
  const char *word, *fields, *fields_end;
  /* A required field was missing, or a value was not what its field needs. */
  bool malformed;
} Records;

/* Verifies the checksum and the format's version. */
RecordsState records_open(Records *records, Buffer text);
size_t records_count(const Records *records, const char *word);
bool records_next(Records *records);

bool record_is(const Records *records, const char *word);

/* Null if the field is absent. */
const char *record_optional(const Records *records, const char *name);
const char *record_text(Records *records, const char *name);
uint64_t record_number(Records *records, const char *name, uint64_t most);
int64_t record_signed(Records *records, const char *name);

/* Reads a number at `*cursor` in a value, and steps over it and one separator. */
uint64_t record_list_number(Records *records, const char **cursor, uint64_t most);

/* Why a module or kernel did not compile. `code` is null if it did. */
typedef struct {
  const char *code, *message, *remedy, *line, *column, *part;
} Failure;

Failure record_failure(Records *records);

/* Whether the compiler crashed or ran out of time, which says nothing about the PTX. */
bool failure_is_compiler_fault(const Failure *failure);
