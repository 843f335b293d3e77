#include "store/elf.h"
#include "store/elf_layout.h"

#include <string.h>

enum { SECTION_NOTE = 7, SECTION_DYNAMIC_SYMBOLS = 11 };

typedef struct {
  uint32_t name;
  uint8_t info, other;
  uint16_t section;
  uint64_t address, size;
} Symbol;

/* Empty unless all of it is there. */
static Buffer slice(Buffer whole, uint64_t offset, uint64_t size) {
  bool fits = whole.bytes && offset <= whole.size && size <= whole.size - offset;
  return fits ? (Buffer){whole.bytes + offset, size} : (Buffer){0};
}

static bool read_at(Buffer whole, uint64_t offset, void *value, size_t size) {
  Buffer part = slice(whole, offset, size);
  if (part.bytes) memcpy(value, part.bytes, size);
  return part.bytes;
}

static bool read_section(Buffer object, size_t index, ElfSection *section) {
  ElfHeader header;
  return read_at(object, 0, &header, sizeof header) && index < header.section_count &&
         read_at(object, header.sections + index * sizeof *section, section, sizeof *section);
}

static bool find_section(Buffer object, uint32_t type, ElfSection *section) {
  for (size_t index = 0; read_section(object, index, section); index++) {
    if (section->type == type) return true;
  }
  return false;
}

static Buffer contents_of(Buffer object, ElfSection section) { return slice(object, section.offset, section.size); }

Buffer elf_notes(Buffer object) {
  ElfSection notes;
  return find_section(object, SECTION_NOTE, &notes) ? contents_of(object, notes) : (Buffer){0};
}

static bool has_ending(Buffer names, size_t name, const char *ending) {
  const char *end = names.bytes && name < names.size ? memchr(names.bytes + name, 0, names.size - name) : NULL;
  return end && (size_t)(end - names.bytes) >= name + strlen(ending) && strcmp(end - strlen(ending), ending) == 0;
}

bool elf_next_symbol(Buffer object, const char *ending, size_t *cursor, Buffer *contents) {
  ElfSection symbols, names, home;
  if (!find_section(object, SECTION_DYNAMIC_SYMBOLS, &symbols) || !read_section(object, symbols.link, &names))
    return false;
  for (Symbol symbol; read_at(contents_of(object, symbols), (*cursor)++ * sizeof symbol, &symbol, sizeof symbol);) {
    if (!has_ending(contents_of(object, names), symbol.name, ending) || !read_section(object, symbol.section, &home))
      continue;
    *contents = slice(contents_of(object, home), symbol.address - home.address, symbol.size);
    return true;
  }
  return false;
}
