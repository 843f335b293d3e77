/* The headers of a 64-bit ELF file. Windows has no <elf.h>. */
#pragma once

#include <stdint.h>

#define ELF_MAGIC "\177ELF"
#define ELF64_MAGIC ELF_MAGIC "\2"

typedef struct {
  char unread[40];
  uint64_t sections;
  char unread_too[12];
  uint16_t section_count, names;
} ElfHeader;

typedef struct {
  uint32_t name, type;
  uint64_t flags, address, offset, size;
  uint32_t link, info;
  uint64_t align, entry_size;
} ElfSection;
