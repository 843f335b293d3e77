/* The parts of ELF that the loader reads, under the standard's names. Windows has no header for them. */
#pragma once

#include <stdint.h>

#define ELFMAG "\177ELF"
enum { SELFMAG = 4, EI_OSABI = 7, EI_ABIVERSION = 8, ET_DYN = 3, EM_AMDGPU = 224 };
enum { PT_LOAD = 1, PF_X = 1, PF_W = 2 };
enum { SHT_STRTAB = 3, SHT_RELA = 4, SHT_NOTE = 7, SHT_NOBITS = 8, SHT_DYNSYM = 11, SHF_ALLOC = 2 };
enum { SHN_UNDEF = 0, SHN_ABS = 0xfff1, STT_OBJECT = 1 };

#define ELF64_ST_TYPE(info) ((info) % 16)
#define ELF64_R_SYM(info) ((info) >> 32)
#define ELF64_R_TYPE(info) ((uint32_t)(info))

typedef struct {
  uint8_t e_ident[16];
  uint16_t e_type, e_machine;
  uint32_t e_version;
  uint64_t e_entry, e_phoff, e_shoff;
  uint32_t e_flags;
  uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
} Elf64_Ehdr;

typedef struct {
  uint32_t p_type, p_flags;
  uint64_t p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;
} Elf64_Phdr;

typedef struct {
  uint32_t sh_name, sh_type;
  uint64_t sh_flags, sh_addr, sh_offset, sh_size;
  uint32_t sh_link, sh_info;
  uint64_t sh_addralign, sh_entsize;
} Elf64_Shdr;

typedef struct {
  uint32_t st_name;
  uint8_t st_info, st_other;
  uint16_t st_shndx;
  uint64_t st_value, st_size;
} Elf64_Sym;

typedef struct {
  uint64_t r_offset, r_info;
  int64_t r_addend;
} Elf64_Rela;

typedef struct {
  uint32_t n_namesz, n_descsz, n_type;
} Elf64_Nhdr;
