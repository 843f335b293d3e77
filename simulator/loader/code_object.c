#include "loader/code_object.h"
#include "loader/elf.h"

#include <stdlib.h>

enum { OS_ABI_AMDHSA = 64, ABI_OF_VERSION_4 = 2, ABI_OF_VERSION_6 = 4, METADATA_NOTE = 32 };
enum { ABS32_LOW = 1, ABS32_HIGH = 2, ABS64 = 3, RELATIVE64 = 13 };
enum { XNACK_FIELD = 0x300, XNACK_ON = 0x300, ECC_FIELD = 0xc00, ECC_OFF = 0x800, MAX_IMAGE = 1 << 30 };

/* HIP is given no size either: it takes the image to end with its section headers. */
typedef struct {
  const uint8_t *bytes;
  uint64_t size;
  Elf64_Ehdr header;
} Image;

static bool within(uint64_t offset, uint64_t size, uint64_t limit) { return offset <= limit && size <= limit - offset; }

/* Copies, because the image need not be aligned. */
static bool read_at(const Image *image, uint64_t offset, void *to, size_t size) {
  return within(offset, size, image->size) && memcpy(to, image->bytes + offset, size);
}

static bool read_section(const Image *image, uint64_t index, Elf64_Shdr *section) {
  return index < image->header.e_shnum &&
         read_at(image, image->header.e_shoff + index * sizeof *section, section, sizeof *section) &&
         (section->sh_type == SHT_NOBITS || within(section->sh_offset, section->sh_size, image->size));
}

/* Each step returns null, or what is wrong. */
static const char *open_image(Image *image, const void *bytes) {
  if (strncmp(bytes, ELFMAG, SELFMAG) != 0) return "it is not an ELF file";
  Elf64_Ehdr *header = memcpy(&image->header, bytes, sizeof *header);
  if (header->e_machine != EM_AMDGPU || header->e_ident[EI_OSABI] != OS_ABI_AMDHSA) return "it is not for AMDHSA";
  if (header->e_type != ET_DYN) return "it has not been linked";
  if (header->e_ident[EI_ABIVERSION] < ABI_OF_VERSION_4 || header->e_ident[EI_ABIVERSION] > ABI_OF_VERSION_6)
    return "its version is not 4, 5 or 6";
  image->bytes = bytes;
  image->size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
  return header->e_shoff > MAX_IMAGE ? "its header is damaged" : NULL;
}

static const char *load_segments(CodeObject *object, const Image *image, uint32_t access_mask) {
  Elf64_Phdr segments[16];
  size_t count = image->header.e_phnum;
  if (count > COUNT(segments) || !read_at(image, image->header.e_phoff, segments, count * sizeof *segments))
    return "its program headers are damaged";
  for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
    if (segment->p_type != PT_LOAD) continue;
    if (!within(segment->p_offset, segment->p_filesz, image->size) || segment->p_filesz > segment->p_memsz ||
        !within(segment->p_vaddr, segment->p_memsz, UINT32_MAX))
      return "a segment lies outside it";
    object->size = larger(object->size, segment->p_vaddr + segment->p_memsz);
  }
  object->address = reserve_addresses(object->size, 0);
  object->bytes = allocate(round_up(object->size, LOAD_PADDING));
  if (!object->address) return "there is no room for it";

  object->segments = allocate(count * sizeof(Region));
  for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
    if (segment->p_type != PT_LOAD || !segment->p_memsz) continue;
    Region region = {object->address + segment->p_vaddr, segment->p_memsz, object->bytes + segment->p_vaddr,
                     .flags = READABLE | (segment->p_flags & PF_W ? WRITABLE : 0), .access_mask = access_mask};
    memcpy(region.bytes, image->bytes + segment->p_offset, segment->p_filesz);
    if (segment->p_flags & PF_X) region.program = program_create(object->target, &region, object->address);
    if (!region_add(region)) {
      if (region.program) program_destroy(region.program);
      return "its segments overlap";
    }
    object->segments[object->segment_count++] = region;
  }
  return NULL;
}

static const char *read_symbols(CodeObject *object, const Image *image, const Elf64_Shdr *table) {
  Elf64_Shdr names;
  if (object->symbols || !read_section(image, table->sh_link, &names) || names.sh_type != SHT_STRTAB)
    return "its symbols are damaged";
  size_t count = table->sh_size / sizeof(Elf64_Sym);
  object->symbols = allocate(count * sizeof(Symbol));
  for (size_t i = 0; i < count; i++) {
    Elf64_Sym entry;
    if (!read_at(image, table->sh_offset + i * sizeof entry, &entry, sizeof entry) || entry.st_name >= names.sh_size)
      return "its symbols are damaged";
    const char *name = (const char *)image->bytes + names.sh_offset + entry.st_name;
    size_t length = strnlen(name, names.sh_size - entry.st_name);
    Symbol *symbol = &object->symbols[object->symbol_count++];
    *symbol = (Symbol){memcpy(allocate(length + 1), name, length),
                       entry.st_value + (entry.st_shndx == SHN_ABS ? 0 : object->address), entry.st_size,
                       ELF64_ST_TYPE(entry.st_info) == STT_OBJECT};
    if (i > 0 && entry.st_shndx == SHN_UNDEF) {
      explain("%s is not defined, and HIP resolves no symbol from one code object to another", symbol->name);
      return "it has an undefined symbol";
    }
  }
  return NULL;
}

static const char *relocate(CodeObject *object, const Image *image, const Elf64_Shdr *table) {
  for (uint64_t offset = 0; offset + sizeof(Elf64_Rela) <= table->sh_size; offset += sizeof(Elf64_Rela)) {
    Elf64_Rela entry;
    if (!read_at(image, table->sh_offset + offset, &entry, sizeof entry)) return "a relocation is damaged";
    uint64_t type = ELF64_R_TYPE(entry.r_info), index = ELF64_R_SYM(entry.r_info);
    if (type != RELATIVE64 && (type < ABS32_LOW || type > ABS64)) return "a relocation has an unknown type";
    size_t size = type == ABS32_LOW || type == ABS32_HIGH ? 4 : 8;
    if (index >= object->symbol_count || !within(entry.r_offset, size, object->size)) return "a relocation is damaged";
    uint64_t value = (type == RELATIVE64 ? object->address : object->symbols[index].address) + (uint64_t)entry.r_addend;
    if (type == ABS32_HIGH) value >>= 32;
    memcpy(object->bytes + entry.r_offset, &value, size);
  }
  return NULL;
}

static const char *read_notes(CodeObject *object, const Image *image, const Elf64_Shdr *section) {
  uint64_t offset = section->sh_offset, end = offset + section->sh_size;
  for (Elf64_Nhdr note; offset < end && read_at(image, offset, &note, sizeof note);) {
    offset += sizeof note + round_up(note.n_namesz, 4);
    if (!within(offset, note.n_descsz, end) ||
        (note.n_type == METADATA_NOTE && !read_metadata(object, image->bytes + offset, note.n_descsz)))
      return "its metadata is damaged";
    offset += round_up(note.n_descsz, 4);
  }
  return NULL;
}

static const char *read_sections(CodeObject *object, const Image *image) {
  static const struct {
    uint32_t type;
    const char *(*read)(CodeObject *, const Image *, const Elf64_Shdr *);
  } STEPS[] = {{SHT_DYNSYM, read_symbols}, {SHT_RELA, relocate}, {SHT_NOTE, read_notes}};
  for (size_t step = 0; step < COUNT(STEPS); step++)
    for (size_t i = 0; i < image->header.e_shnum; i++) {
      Elf64_Shdr section;
      if (!read_section(image, i, &section)) return "a section lies outside it";
      const char *problem = section.sh_type == STEPS[step].type && section.sh_flags & SHF_ALLOC
                                ? STEPS[step].read(object, image, &section)
                                : NULL;
      if (problem) return problem;
    }
  return NULL;
}

static const char *find_descriptors(CodeObject *object) {
  for (Kernel *kernel = object->kernels; kernel && kernel < object->kernels + object->kernel_count; kernel++) {
    const Symbol *symbol = code_object_symbol(object, kernel->symbol);
    if (!symbol || !within(symbol->address - object->address, sizeof(Descriptor), object->size))
      return "a kernel has no descriptor";
    memcpy(&kernel->descriptor, object->bytes + (symbol->address - object->address), sizeof(Descriptor));
    kernel->descriptor_address = symbol->address;
    kernel->entry = symbol->address + (uint64_t)kernel->descriptor.entry_offset;
    /* The metadata and the descriptor both give these sizes. Runtimes differ in which they believe, so a kernel may
     * count only on the smaller. */
    kernel->lds_size = (uint32_t)smaller(kernel->lds_size, kernel->descriptor.lds_size);
    kernel->scratch_size = (uint32_t)smaller(kernel->scratch_size, kernel->descriptor.scratch_size);
    Region code;
    if (!region_find(kernel->entry, &code) || !code.program) return "a kernel's entry is not in its code";
    kernel->program = code.program;
  }
  return NULL;
}

static void require_target(const CodeObject *object, uint32_t flags) {
  const Target *built = target_of_elf_machine(flags & 0xff), *device = object->target;
  const char *wrong_feature = (flags & XNACK_FIELD) == XNACK_ON ? ":xnack+"
                              : (flags & ECC_FIELD) == ECC_OFF  ? ":sramecc-"
                                                                : "";
  if ((flags & 0xff) == device->elf_machine && !*wrong_feature) return;
  fatal("kernel %s: the code object is for %s%s, and the device is %s%s",
        object->kernel_count ? object->kernels->name : "(none)", built ? built->name : "an unknown target",
        wrong_feature, device->name, device->features);
}

CodeObject *code_object_load(const void *bytes, const Target *target, uint32_t access_mask) {
  CodeObject *object = allocate(sizeof *object);
  object->target = target;
  Image image;
  const char *problem = open_image(&image, bytes);
  if (!problem) problem = load_segments(object, &image, access_mask);
  if (!problem) problem = read_sections(object, &image);
  if (!problem) problem = find_descriptors(object);
  if (problem) {
    explain("cannot load a code object: %s", problem);
    code_object_unload(object);
    return NULL;
  }
  require_target(object, image.header.e_flags);
  return object;
}

void code_object_unload(CodeObject *object) {
  for (size_t i = 0; i < object->segment_count; i++) {
    region_remove(object->segments[i].address);
    if (object->segments[i].program) program_destroy(object->segments[i].program);
  }
  for (size_t i = 0; i < object->symbol_count; i++) free(object->symbols[i].name);
  for (size_t i = 0; i < object->kernel_count; i++) {
    Kernel *kernel = &object->kernels[i];
    for (size_t j = 0; j < kernel->argument_count; j++) free(kernel->arguments[j].kind);
    free(kernel->arguments);
    free(kernel->name);
    free(kernel->symbol);
  }
  if (object->address) release_addresses(object->address, object->size);
  free(object->segments);
  free(object->symbols);
  free(object->kernels);
  free(object->bytes);
  free(object);
}

const Symbol *code_object_symbol(const CodeObject *object, const char *name) {
  return find_row(object->symbols, object->symbol_count, sizeof(Symbol), name);
}
