#include "store/records.h"
#include "store/sha256.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define CHECKSUM_PREFIX "checksum sha256="

RecordsState records_open(Records *records, Buffer text) {
  size_t checksum_size = strlen(CHECKSUM_PREFIX) + DIGEST_SIZE;
  if (text.size <= checksum_size || text.bytes[text.size - 1] != '\n') return RECORDS_DAMAGED;
  text.bytes[text.size - 1] = 0;
  char *checksum = text.bytes + text.size - checksum_size;
  if (checksum[-1] != '\n' || strncmp(checksum, CHECKSUM_PREFIX, strlen(CHECKSUM_PREFIX)) != 0) return RECORDS_DAMAGED;
  if (!sha256_matches(text.bytes, text.size - checksum_size, checksum + strlen(CHECKSUM_PREFIX)))
    return RECORDS_DAMAGED;
  if (strlen(text.bytes) != text.size - 1) return RECORDS_DAMAGED;

  *records = (Records){.next = text.bytes, .end = checksum};
  if (!records_next(records) || !record_is(records, "format")) return RECORDS_DAMAGED;
  uint64_t version = record_number(records, "version", UINT32_MAX);
  if (records->malformed) return RECORDS_DAMAGED;
  return version >= 1 && version <= NEWEST_FORMAT ? RECORDS_OK : RECORDS_TOO_NEW;
}

size_t records_count(const Records *records, const char *word) {
  size_t count = 0, length = strlen(word);
  for (const char *line = records->next; line < records->end; line = strchr(line, '\n') + 1) {
    count += strncmp(line, word, length) == 0 && (line[length] == ' ' || line[length] == '\n');
  }
  return count;
}

static int hex_digit(char digit) { return isdigit((unsigned char)digit) ? digit - '0' : (digit | 0x20) - 'a' + 10; }

/* Moves a value down to `out`, decoding it, and returns where it ends there. */
static char *decode_value(char *out, const char *value, size_t length) {
  if (!memchr(value, '%', length)) return (char *)memmove(out, value, length) + length;
  for (const char *end = value + length; value < end; out++) {
    bool is_escape = *value == '%' && isxdigit((unsigned char)value[1]) && isxdigit((unsigned char)value[2]);
    int byte = is_escape ? hex_digit(value[1]) * 16 + hex_digit(value[2]) : (unsigned char)*value;
    *out = (char)(byte ? byte : '?');
    value += is_escape ? 3 : 1;
  }
  return out;
}

bool records_next(Records *records) {
  if (records->next >= records->end) return false;
  char *line = records->next;
  char *end = strchr(line, '\n');
  records->next = end + 1;
  *end = 0;
  records->word = line;
  char *field = line + strcspn(line, " ");
  *field++ = 0;
  char *out = field;
  records->fields = out;
  for (size_t length = 0; field < end; field += length + 1) {
    length = strcspn(field, " ");
    char *equals = memchr(field, '=', length);
    if (!equals) continue;
    size_t name_length = (size_t)(equals - field);
    memmove(out, field, name_length);
    out[name_length] = 0;
    out = decode_value(out + name_length + 1, equals + 1, length - name_length - 1);
    *out++ = 0;
  }
  records->fields_end = out;
  return true;
}

bool record_is(const Records *records, const char *word) { return strcmp(records->word, word) == 0; }

const char *record_optional(const Records *records, const char *name) {
  for (const char *field = records->fields; field < records->fields_end;) {
    const char *value = field + strlen(field) + 1;
    if (strcmp(field, name) == 0) return value;
    field = value + strlen(value) + 1;
  }
  return NULL;
}

const char *record_text(Records *records, const char *name) {
  const char *value = record_optional(records, name);
  records->malformed |= !value;
  return value ? value : "";
}

uint64_t record_list_number(Records *records, const char **cursor, uint64_t most) {
  char *end = NULL;
  uint64_t number = strtoull(*cursor, &end, 10);
  bool is_valid = isdigit((unsigned char)**cursor) && number <= most && strchr(",:", *end);
  records->malformed |= !is_valid;
  *cursor = *end ? end + 1 : end;
  return is_valid ? number : 0;
}

uint64_t record_number(Records *records, const char *name, uint64_t most) {
  const char *cursor = record_text(records, name);
  return record_list_number(records, &cursor, most);
}

int64_t record_signed(Records *records, const char *name) {
  const char *cursor = record_text(records, name);
  bool is_negative = *cursor == '-';
  cursor += is_negative;
  int64_t size = (int64_t)record_list_number(records, &cursor, INT64_MAX);
  return is_negative ? -size : size;
}

Failure record_failure(Records *records) {
  return (Failure){record_text(records, "code"),       record_text(records, "message"),
                   record_optional(records, "remedy"), record_optional(records, "line"),
                   record_optional(records, "column"), record_optional(records, "part")};
}

bool failure_is_compiler_fault(const Failure *failure) {
  return strcmp(failure->code, "compiler-crash") == 0 || strcmp(failure->code, "compiler-timeout") == 0;
}
