#include "audit/interpose.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* glibc turns most of these offsets into addresses as it loads a library, unless their segment is read-only. */
static void *dynamic_entry(const struct link_map *library, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
    ElfW(Addr) value = entry->d_un.d_ptr;
    if (entry->d_tag == tag) return (void *)(value < library->l_addr ? library->l_addr + value : value);
  }
  return NULL;
}

/* Only a hash table tells. In GNU's, the last symbol ends the chain of the highest bucket. */
static size_t count_symbols(const struct link_map *library) {
  const uint32_t *plain = dynamic_entry(library, DT_HASH), *gnu = dynamic_entry(library, DT_GNU_HASH);
  if (plain || !gnu) return plain ? plain[1] : 0;
  const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(gnu + 4) + gnu[2]), *chains = buckets + gnu[0];
  uint32_t last = 0, first_hashed = gnu[1];
  for (const uint32_t *bucket = buckets; bucket < chains; bucket++) last = *bucket > last ? *bucket : last;
  if (last < first_hashed) return 0;
  while (!(chains[last - first_hashed] & 1)) last++;
  return last + 1;
}

static int protection_at(const struct link_map *library, uintptr_t address) {
  const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)library->l_addr;
  const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(library->l_addr + header->e_phoff);
  for (const ElfW(Phdr) *each = segments; each < segments + header->e_phnum; each++) {
    if (each->p_type == PT_LOAD && address - library->l_addr - each->p_vaddr < each->p_memsz)
      return PROT_READ | (each->p_flags & PF_W ? PROT_WRITE : 0) | (each->p_flags & PF_X ? PROT_EXEC : 0);
  }
  return PROT_READ;
}

static void rebind(const struct link_map *library, ElfW(Sym) * symbol, AnyFunction replacement) {
  uintptr_t address = (uintptr_t)&symbol->st_value, page_size = (uintptr_t)getpagesize();
  void *page = (void *)(address / page_size * page_size);
  int protection = protection_at(library, address);
  // NOLINTBEGIN(clang-analyzer-security.MmapWriteExec): older linkers put the symbols and the code in one segment
  if (mprotect(page, page_size, protection | PROT_WRITE) != 0) return;
  symbol->st_value = (uintptr_t)replacement - library->l_addr;
  mprotect(page, page_size, protection);
  // NOLINTEND(clang-analyzer-security.MmapWriteExec)
}

static bool is_versioned_form(const char *symbol, const char *name) {
  size_t length = strlen(name);
  if (strncmp(symbol, "__", 2) != 0 || strncmp(symbol + 2, name, length) != 0) return false;
  const char *version = symbol + 2 + length;
  return version[0] == '_' && version[strspn(version, "_0123456789")] == 0;
}

void interpose(const struct link_map *library, const Hook *hooks, size_t count) {
  ElfW(Sym) *symbols = dynamic_entry(library, DT_SYMTAB), *end = symbols + count_symbols(library);
  const char *names = dynamic_entry(library, DT_STRTAB);
  for (ElfW(Sym) *symbol = symbols; symbol < end; symbol++) {
    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) continue;
    const char *name = names + symbol->st_name;
    for (const Hook *hook = hooks; hook < hooks + count; hook++) {
      if (strcmp(name, hook->name) != 0 && !is_versioned_form(name, hook->name)) continue;
      memcpy(hook->original, &(uintptr_t){library->l_addr + symbol->st_value}, sizeof(uintptr_t));
      if (hook->replacement) rebind(library, symbol, hook->replacement);
    }
  }
}
