/* amdgpu-backend/services/printf.ts reads conversions by the same grammar, to know what to send. */
#include "services/format.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

#define FLAGS " #'+-0"
#define MODIFIERS FLAGS "*.123456789hlLjzt"

typedef struct {
  /* A bit for each character of FLAGS. */
  unsigned flags;
  int width, precision, bits;
} Conversion;

static bool is_one_of(char character, const char *set) { return character && strchr(set, character); }
static bool has_word(const Record *record) { return record->next < record->end; }
static uint64_t take_word(Record *record) { return has_word(record) ? *record->next++ : 0; }

static const char *take_string(Record *record) {
  const char *string = (const char *)record->next;
  size_t words = strlen(string) / sizeof(uint64_t) + 1;
  record->next = words < (size_t)(record->end - record->next) ? record->next + words : record->end;
  return string;
}

/* Reads from after the percent sign, and returns where the conversion's letter should be. */
static const char *read_modifiers(const char *at, Record *record, Conversion *conversion) {
  *conversion = (Conversion){.precision = -1, .bits = 32};
  for (int *number = &conversion->width; is_one_of(*at, MODIFIERS); at++) {
    bool is_digit = *at >= '0' && *at <= '9' && (*at != '0' || number != &conversion->width || *number != 0);
    if (is_digit)
      *number = *number < 0 || *number >= INT_MAX / 10 ? *number : *number * 10 + (*at - '0');
    else if (*at == '*')
      *number = (int)take_word(record);
    else if (*at == '.')
      *(number = &conversion->precision) = 0;
    else if (is_one_of(*at, FLAGS))
      conversion->flags |= 1u << (strchr(FLAGS, *at) - FLAGS);
    else if (*at == 'h')
      conversion->bits = conversion->bits == 16 ? 8 : 16;
    else if (*at != 'L')
      conversion->bits = 64;
  }
  return at;
}

/* The C library sees only a format that was put together here. */
static void print_argument(const Conversion *conversion, char letter, Record *record, FILE *file) {
  char flags[sizeof FLAGS] = "", format[sizeof FLAGS + sizeof "%*.*lld"];
  for (size_t i = 0, count = 0; FLAGS[i]; i++) {
    if (conversion->flags >> i & 1) flags[count++] = FLAGS[i];
  }
  snprintf(format, sizeof format, "%%%s*.*%s%c", flags, is_one_of(letter, "diouxX") ? "ll" : "", letter);
  int width = conversion->width, precision = conversion->precision, spare = 64 - conversion->bits;
  uint64_t word = take_word(record);
  double real = 0;
  memcpy(&real, &word, sizeof real);

  if (is_one_of(letter, "di")) {
    fprintf(file, format, width, precision, (long long)(word << spare) >> spare);
  } else if (is_one_of(letter, "ouxX")) {
    fprintf(file, format, width, precision, (unsigned long long)word << spare >> spare);
  } else if (letter == 'c') {
    fprintf(file, format, width, precision, (int)word);
  } else if (letter == 'p') {
    fprintf(file, format, width, precision, (void *)(uintptr_t)word);
  } else if (letter == 's') {
    const char *string = take_string(record);
    bool has_room = precision < 0 || precision >= (int)strlen("(null)");
    fprintf(file, format, width, precision, word || !has_room ? string : "(null)");
  } else if (letter != 'n') {
    fprintf(file, format, width, precision, real);
  }
}

void print_formatted(Record record, FILE *file) {
  const char *at = take_string(&record);
  for (const char *percent = NULL; (percent = strchr(at, '%'));) {
    fwrite(at, 1, (size_t)(percent - at), file);
    Conversion conversion;
    const char *letter = read_modifiers(percent + 1, &record, &conversion);
    at = *letter ? letter + 1 : letter;
    if (*letter == '%')
      fputc('%', file);
    else if (is_one_of(*letter, "aAcdeEfFgGinopsuxX") && has_word(&record))
      print_argument(&conversion, *letter, &record, file);
    else
      fwrite(percent, 1, (size_t)(at - percent), file);
  }
  fputs(at, file);
}

void print_assertion(Record record, FILE *file) {
  unsigned line = (unsigned)take_word(&record), place[6];
  for (int i = 0; i < 6; i++) place[i] = (unsigned)take_word(&record);
  const char *source = take_string(&record), *function = take_string(&record), *condition = take_string(&record);
  fprintf(file, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", source, line, function,
          place[0], place[1], place[2], place[3], place[4], place[5], condition);
}
