#include "store/cubin.h"
#include "store/elf_layout.h"

#include <stdlib.h>
#include <string.h>

/* "PTX", in the range that ELF leaves to applications. */
#define BUNDLE_SECTION 0x80505458
#define ALIGNMENT 8
/* From this number on, ELF keeps the count of sections elsewhere. */
#define TOO_MANY_SECTIONS 0xff00

static size_t aligned(size_t size) { return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT; }
static bool fits(uint64_t offset, uint64_t size, size_t limit) { return offset <= limit && size <= limit - offset; }

static bool read_header(const char *cubin, size_t size, ElfHeader *header) {
  if (size < sizeof *header || strncmp(cubin, ELF64_MAGIC, strlen(ELF64_MAGIC)) != 0) return false;
  memcpy(header, cubin, sizeof *header);
  return header->section_count > 0 && fits(header->sections, header->section_count * sizeof(ElfSection), size);
}

/* The new table of sections comes last, since whoever is given a cubin with no size finds its end from the tables. */
Buffer cubin_with_bundle(Buffer cubin, Buffer bundle) {
  ElfHeader header;
  if (!read_header(cubin.bytes, cubin.size, &header) || header.section_count + 1 >= TOO_MANY_SECTIONS)
    return (Buffer){0};
  ElfSection added = {.type = BUNDLE_SECTION, .offset = aligned(cubin.size), .size = bundle.size, .align = ALIGNMENT};
  size_t table = aligned(added.offset + added.size), table_size = header.section_count * sizeof added;
  size_t size = table + table_size + sizeof added;
  char *bytes = calloc(size + 1, 1);
  if (!bytes) return (Buffer){0};
  memcpy(bytes, cubin.bytes, cubin.size);
  memcpy(bytes + added.offset, bundle.bytes, bundle.size);
  memcpy(bytes + table, cubin.bytes + header.sections, table_size);
  memcpy(bytes + table + table_size, &added, sizeof added);
  header.sections = table;
  header.section_count++;
  memcpy(bytes, &header, sizeof header);
  return (Buffer){bytes, size};
}

Buffer cubin_bundle(const char *cubin, size_t size) {
  ElfHeader header;
  ElfSection last;
  if (!read_header(cubin, size, &header)) return (Buffer){0};
  memcpy(&last, cubin + header.sections + (header.section_count - 1) * sizeof last, sizeof last);
  bool is_bundle = last.type == BUNDLE_SECTION && fits(last.offset, last.size, size);
  return is_bundle ? (Buffer){(char *)cubin + last.offset, last.size} : (Buffer){0};
}
