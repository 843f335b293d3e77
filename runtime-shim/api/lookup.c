/* Look-ups in the API's tables: a constant's name by its value, and an entry point by its name. */
#include "api/export_tables.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *enumeration, *name;
  int value;
} constants[] = {
#define CONSTANT(type, name, value) {#type, #name, value},
#include "api/generated/constants.inc"
};

const char *constant_name(const char *enumeration, int value) {
  for (size_t i = 0; i < COUNT_OF(constants); i++) {
    if (constants[i].value == value && strcmp(constants[i].enumeration, enumeration) == 0) return constants[i].name;
  }
  return NULL;
}

typedef struct {
  const char *name;
  int version;
  bool per_thread;
  AnyFunction function;
} Entry;

/* By name, then oldest first, with a per-thread form after its legacy one. */
static const Entry entries[] = {
#define FUNCTION(symbol, name, version, ...) {#name, version, false, (AnyFunction)(symbol)},
#define PER_THREAD(legacy, symbol, name, version, ...) {#name, version, true, (AnyFunction)(symbol)},
#include "api/generated/functions.inc"
};

static int compare_name(const void *name, const void *entry) { return strcmp(name, ((const Entry *)entry)->name); }

AnyFunction entry_point(const char *name, int version, bool per_thread, CUdriverProcAddressQueryResult *outcome) {
  const Entry *entry = bsearch(name, entries, COUNT_OF(entries), sizeof *entries, compare_name);
  *outcome = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  if (!entry) return NULL;
  while (entry > entries && compare_name(name, entry - 1) == 0) entry--;
  AnyFunction newest[2] = {NULL, NULL};
  bool has_per_thread_form = false;
  for (; entry < entries + COUNT_OF(entries) && compare_name(name, entry) == 0; entry++) {
    if (entry->version <= version) newest[entry->per_thread] = entry->function;
    has_per_thread_form |= entry->per_thread;
  }
  AnyFunction found = newest[per_thread && has_per_thread_form];
  *outcome = found ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
  return found;
}

void uuid_format(const CUuuid *id, char text[UUID_TEXT_SIZE]) {
  for (int i = 0; i < 16; i++) {
    bool starts_group = i == 4 || i == 6 || i == 8 || i == 10;
    text += sprintf(text, "%s%02X", starts_group ? "-" : "", (uint8_t)id->bytes[i]);
  }
}
