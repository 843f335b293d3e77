#include "amdkfd/loaded_code.h"
#include "loader/elf.h"

#include <inttypes.h>
#include <stdlib.h>

enum { IMAGE_ALIGNMENT = 256, PT_DYNAMIC = 2, DT_STRTAB = 5, DT_SYMTAB = 6, MAX_SEGMENTS = 16 };

struct LoadedCode {
  LoadedCode *next;
  uint64_t address, size;
  /* A copy of the image, to tell after a flush whether it is still the same. */
  uint8_t *bytes;
  uint64_t flushes_seen;
  /* The offsets of its dynamic symbols and of their names, which come after them. */
  uint64_t symbols, names;
  Program *program;
  char *last_name;
};

static _Atomic uint64_t flushes;

void loaded_code_flush(void) { flushes++; }

static void destroy(LoadedCode *code) {
  if (code->program) program_destroy(code->program);
  free(code->last_name);
  free(code->bytes);
  free(code);
}

void loaded_code_free(LoadedCode *known) {
  for (LoadedCode *next; known; known = next) {
    next = known->next;
    destroy(known);
  }
}

static void read_dynamic_tags(LoadedCode *code, const Elf64_Phdr *segment) {
  for (uint64_t at = 0, tag[2]; at + sizeof tag <= segment->p_memsz; at += sizeof tag) {
    memcpy(tag, code->bytes + segment->p_vaddr + at, sizeof tag);
    if (tag[0] == DT_SYMTAB) code->symbols = tag[1];
    if (tag[0] == DT_STRTAB) code->names = tag[1];
  }
}

/* Null unless an image starts at `address` and holds `descriptor`. */
static LoadedCode *read_image(const Target *target, const Region *region, uint64_t address, uint64_t descriptor) {
  const uint8_t *bytes = region->bytes + (address - region->address);
  uint64_t room = region->address + region->size - address, size = 0;
  Elf64_Ehdr header;
  Elf64_Phdr segments[MAX_SEGMENTS];
  memcpy(&header, bytes, sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_AMDGPU || header.e_phnum > MAX_SEGMENTS ||
      header.e_phoff > room || header.e_phnum * sizeof *segments > room - header.e_phoff)
    return NULL;
  memcpy(segments, bytes + header.e_phoff, header.e_phnum * sizeof *segments);
  for (size_t i = 0; i < header.e_phnum; i++) size = larger(size, segments[i].p_vaddr + segments[i].p_memsz);
  if (size > room || descriptor - address >= size) return NULL;

  LoadedCode *code = allocate(sizeof *code);
  *code = (LoadedCode){.address = address, .size = size, .bytes = duplicate(bytes, size), .flushes_seen = flushes};
  for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
    Region text = {address + segment->p_vaddr, segment->p_memsz, code->bytes + segment->p_vaddr, .flags = READABLE};
    if (segment->p_type == PT_DYNAMIC) read_dynamic_tags(code, segment);
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && !code->program)
      code->program = program_create(target, &text, address);
  }
  return code;
}

/* ROCr's own kernels have no ELF around them. Their code follows their descriptors. */
static LoadedCode *read_bare_code(const Target *target, const Region *region, uint64_t descriptor) {
  enum { LONGEST = 4096 };
  uint64_t offset = descriptor - region->address, size = smaller(region->size - offset, LONGEST);
  LoadedCode *code = allocate(sizeof *code);
  *code = (LoadedCode){.address = descriptor, .size = sizeof(Descriptor), .flushes_seen = flushes};
  code->bytes = duplicate(region->bytes + offset, size);
  code->program = program_create(target, &(Region){descriptor, size, code->bytes, .flags = READABLE}, descriptor);
  return code;
}

static LoadedCode *read_code(const Target *target, const Region *region, uint64_t descriptor) {
  for (uint64_t start = descriptor - descriptor % IMAGE_ALIGNMENT; start >= region->address; start -= IMAGE_ALIGNMENT) {
    LoadedCode *code = read_image(target, region, start, descriptor);
    if (code) return code;
  }
  return read_bare_code(target, region, descriptor);
}

static bool is_current(LoadedCode *code, const Region *region) {
  uint64_t now = flushes, offset = code->address - region->address;
  if (code->flushes_seen == now) return true;
  code->flushes_seen = now;
  return offset < region->size && code->size <= region->size - offset &&
         memcmp(code->bytes, region->bytes + offset, code->size) == 0;
}

static LoadedCode *code_holding(LoadedCode **known, const Target *target, const Region *region, uint64_t descriptor) {
  for (LoadedCode **link = known, *code; (code = *link);) {
    if (descriptor - code->address >= code->size) {
      link = &code->next;
      continue;
    }
    if (is_current(code, region)) return code;
    *link = code->next;
    destroy(code);
  }
  LoadedCode *code = read_code(target, region, descriptor);
  code->next = *known;
  return *known = code;
}

/* A descriptor's symbol is its kernel's name with `.kd`. */
static char *name_of(const LoadedCode *code, uint64_t descriptor) {
  for (uint64_t at = code->symbols; code->names < code->size && at + sizeof(Elf64_Sym) <= code->names;
       at += sizeof(Elf64_Sym)) {
    Elf64_Sym symbol;
    memcpy(&symbol, code->bytes + at, sizeof symbol);
    if (symbol.st_value != descriptor - code->address || symbol.st_name >= code->size - code->names) continue;
    const char *name = (const char *)code->bytes + code->names + symbol.st_name;
    size_t length = strnlen(name, code->size - code->names - symbol.st_name);
    if (length > strlen(".kd")) return memcpy(allocate(length), name, length - strlen(".kd"));
  }
  return duplicate("of ROCr", sizeof "of ROCr");
}

void loaded_code_find(LoadedCode **known, const UserQueue *queue, uint64_t descriptor_address, Kernel *kernel) {
  Region region;
  if (!region_find(descriptor_address, &region))
    fatal("a launch names a kernel at 0x%" PRIx64 ", where none is loaded", descriptor_address);
  memcpy(&kernel->descriptor, region.bytes + (descriptor_address - region.address), sizeof kernel->descriptor);
  LoadedCode *code = code_holding(known, queue->gpu->target, &region, descriptor_address);
  free(code->last_name);
  kernel->name = code->last_name = name_of(code, descriptor_address);
  kernel->descriptor_address = descriptor_address;
  kernel->entry = descriptor_address + (uint64_t)kernel->descriptor.entry_offset;
  kernel->program = code->program;
  if (!code->program || kernel->entry - code->program->address >= code->program->size)
    fatal("kernel %s: its entry is not in its code", kernel->name);
}
