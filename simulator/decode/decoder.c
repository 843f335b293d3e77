#include "decode/decoder.h"

#include "decode/program.h"
#include "decode/spellings.h"
#include "vector/floats.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void refuse(const Decoder *decoder, const char *format, ...) {
  char problem[256];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  program_fault(decoder->program, decoder->out->address, decoder->kernel, problem);
}

static bool strip_suffix(char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  if (length < suffix_length || !equal(text + length - suffix_length, suffix)) return false;
  text[length - suffix_length] = '\0';
  return true;
}

/* Ends the word at the first space outside brackets, and returns the rest. */
static char *cut_word(char *text) {
  for (int depth = 0; *text && (depth || *text != ' '); text++)
    depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
  if (*text) *text++ = '\0';
  return text + strspn(text, " ");
}

void begin_instruction(Decoder *decoder, char *text) {
  decoder->second_half = strstr(text, " :: ");
  if (decoder->second_half) {
    *decoder->second_half = '\0';
    decoder->second_half += strlen(" :: ");
  }

  char *rest = cut_word(text);
  decoder->encoding = strip_suffix(text, "_dpp") ? DPP : strip_suffix(text, "_sdwa") ? SDWA : NATIVE;
  if (!strip_suffix(text, "_e32")) strip_suffix(text, "_e64");
  decoder->mnemonic = text;
  respell(text, decoder->name, sizeof decoder->name);

  decoder->word_count = decoder->next_operand = 0;
  decoder->operand_count = *rest != '\0';
  while (*rest) {
    if (decoder->word_count == COUNT(decoder->words)) refuse(decoder, "too many modifiers");
    char *word = decoder->words[decoder->word_count++] = rest;
    rest = cut_word(word);
    decoder->operand_count += strip_suffix(word, ",");
  }
}

void end_instruction(const Decoder *decoder) {
  for (unsigned i = 0; i < decoder->word_count; i++)
    if (decoder->words[i]) refuse(decoder, "unknown modifier %s", decoder->words[i]);
}

static bool unwrap(char **word, const char *opening, const char *closing) {
  if (!after(*word, opening) || !strip_suffix(*word, closing)) return false;
  *word += strlen(opening);
  return true;
}

static bool parse_named(const char *word, Operand *operand) {
  static const struct Named {
    const char *name;
    Operand operand;
  } NAMED[] = {
      {"vcc_lo", {SGPR, .index = VCC, .count = 1}},
      {"vcc_hi", {SGPR, .index = VCC + 1, .count = 1}},
      {"vcc", {SGPR, .index = VCC, .count = 2}},
      {"exec_lo", {SGPR, .index = EXEC, .count = 1}},
      {"exec_hi", {SGPR, .index = EXEC + 1, .count = 1}},
      {"exec", {SGPR, .index = EXEC, .count = 2}},
      {"flat_scratch_lo", {SGPR, .index = FLAT_SCRATCH, .count = 1}},
      {"flat_scratch_hi", {SGPR, .index = FLAT_SCRATCH + 1, .count = 1}},
      {"flat_scratch", {SGPR, .index = FLAT_SCRATCH, .count = 2}},
      {"m0", {SGPR, .index = M0, .count = 1}},
      {"src_scc", {SGPR, .index = SCC, .count = 1}},
      {"null", {.kind = CONSTANT}},
      {"off", {.kind = ABSENT}},
      {"src_shared_base", {CONSTANT, .constant = (uint64_t)SHARED_APERTURE << 32}},
      {"src_shared_limit", {CONSTANT, .constant = (uint64_t)SHARED_APERTURE << 32 | UINT32_MAX}},
      {"src_private_base", {CONSTANT, .constant = (uint64_t)PRIVATE_APERTURE << 32}},
      {"src_private_limit", {CONSTANT, .constant = (uint64_t)PRIVATE_APERTURE << 32 | UINT32_MAX}},
  };
  const struct Named *named = FIND(NAMED, word);
  if (named) *operand = named->operand;
  return named;
}

/* register = file (number | "[" number ":" number "]") (".l" | ".h")? */
static bool parse_register(const char *word, const char *file, OperandKind kind, unsigned base, Operand *operand) {
  const char *number = after(word, file);
  if (!number || !(isdigit(*number) || *number == '[')) return false;
  char *rest;
  unsigned long first = strtoul(number + (*number == '['), &rest, 10), last = first;
  if (*rest == ':') last = strtoul(rest + 1, &rest, 10);
  rest += *rest == ']';
  *operand = (Operand){kind, .index = (uint16_t)(base + first), .count = (uint8_t)(last - first + 1)};
  if (equal(rest, ".l") || equal(rest, ".h")) {
    operand->bits = 16;
    operand->shift = rest[1] == 'h' ? 16 : 0;
    return true;
  }
  return !*rest;
}

static uint64_t inline_float(double value, Type type) {
  if (bits_of(type) == 64) return bits_of_double(value);
  if (type == F16 || type == HALF_BITS || type == HALF_PAIR) return encode_float(value, HALF);
  uint32_t single = bits_of_float((float)value);
  return type == BFLOAT_BITS || type == BFLOAT_PAIR ? single >> 16 : single;
}

/* Inline constants are printed in decimal and literals in hexadecimal. */
static bool parse_constant(const Decoder *decoder, const char *word, Type type, Operand *operand) {
  char *end;
  *operand = (Operand){CONSTANT, .flags = after(word, "0x") ? 0 : INLINE_CONSTANT};
  if (strchr(word, '.')) {
    /* Not strtod, which follows the host program's locale. */
    static const double INVERSE_TWO_PI = 0x1.45f306dc9c882p-3;
    const char *digits = word + (*word == '-');
    double value = after(digits, "0.159") ? INVERSE_TWO_PI : equal(digits, "0.5") ? 0.5 : *digits - '0';
    operand->constant = inline_float(*word == '-' ? -value : value, type);
    return isdigit(*digits);
  }
  operand->constant = strtoull(word, &end, 0);
  if (after(word, "0x") && operand->constant <= UINT32_MAX) {
    if (type == F64) operand->constant <<= 32;
    if (type == I64) operand->constant = (uint64_t)sign_extend(operand->constant, 32);
    /* For a 16-bit integer operand, LLVM prints an inline float as an f16 literal, though hardware supplies an f32.
     * LLVM never emits such an instruction. */
    if ((type == U16 || type == I16) && (uint16_t)decoder->last_word != (uint16_t)operand->constant)
      refuse(decoder, "an inline float is not simulated as a 16-bit integer");
  }
  return end != word && !*end;
}

static void note_vector_registers(Decoder *decoder, const Operand *operand) {
  if (decoder->generation->agprs == UNIFIED_FILE && operand->count > 1 && operand->index % 2)
    refuse(decoder, "a tuple starts at an odd register");
  uint16_t *needed = operand->index < FIRST_AGPR ? &decoder->out->vgprs : &decoder->out->agprs;
  *needed = (uint16_t)larger(*needed, operand->index % FIRST_AGPR + operand->count);
}

Operand take_operand(Decoder *decoder, Type type) {
  if (decoder->next_operand >= decoder->operand_count) refuse(decoder, "an operand is missing");
  char *word = decoder->words[decoder->next_operand];
  decoder->words[decoder->next_operand++] = NULL;

  uint8_t flags = 0;
  if (unwrap(&word, "neg(", ")") || (!isdigit(word[1]) && unwrap(&word, "-", ""))) flags |= NEGATE;
  if (unwrap(&word, "|", "|")) flags |= ABSOLUTE;
  if (unwrap(&word, "sext(", ")")) flags |= SIGN_EXTEND;
  unwrap(&word, "lit(", ")");

  Operand operand;
  if (!parse_register(word, "v", VGPR, 0, &operand) && !parse_register(word, "s", SGPR, 0, &operand) &&
      !parse_register(word, "a", VGPR, FIRST_AGPR, &operand) && !parse_register(word, "ttmp", SGPR, TTMP, &operand) &&
      !parse_named(word, &operand) && !parse_constant(decoder, word, type, &operand))
    refuse(decoder, "unknown operand %s", word);
  operand.type = type;
  operand.flags |= flags;
  if (!operand.bits) operand.bits = bits_of(type) == 16 ? 16 : 32;
  if (operand.kind == CONSTANT && bits_of(type) < 64) operand.constant &= UINT32_MAX;
  if (operand.kind == VGPR) note_vector_registers(decoder, &operand);
  return operand;
}

Operand take_unmodified(Decoder *decoder, Type type) {
  Operand operand = take_operand(decoder, type);
  if (operand.flags & (NEGATE | ABSOLUTE | SIGN_EXTEND)) refuse(decoder, "an operand has an unknown modifier");
  mark_used(decoder, &operand);
  return operand;
}

Operand take_vgpr(Decoder *decoder) {
  Operand operand = take_unmodified(decoder, U32);
  if (operand.kind != VGPR) refuse(decoder, "an operand must be a VGPR");
  return operand;
}

Operand take_scalar_result(Decoder *decoder) {
  Operand operand = take_unmodified(decoder, U32);
  if (operand.kind == VGPR) refuse(decoder, "the result must be an SGPR");
  return operand.kind == SGPR ? operand : (Operand){SGPR, U32, .index = DISCARD, .count = 1, .bits = 32};
}

uint16_t take_immediate(Decoder *decoder) {
  while (decoder->next_operand < decoder->word_count) decoder->words[decoder->next_operand++] = NULL;
  return (uint16_t)decoder->first_word;
}

const char *take_modifier(Decoder *decoder, const char *name) {
  for (unsigned i = 0; i < decoder->word_count; i++) {
    const char *rest = decoder->words[i] ? after(decoder->words[i], name) : NULL;
    if (!rest || (*rest && *rest != ':')) continue;
    decoder->words[i] = NULL;
    return rest + (*rest == ':');
  }
  return NULL;
}

int64_t take_number(Decoder *decoder, const char *name, int64_t otherwise) {
  const char *text = take_modifier(decoder, name);
  if (!text) return otherwise;
  char *end;
  int64_t number = strtoll(text, &end, 0);
  if (*end) refuse(decoder, "unknown modifier %s:%s", name, text);
  return number;
}

uint32_t take_list(Decoder *decoder, const char *name, unsigned bits, uint32_t otherwise) {
  const char *text = take_modifier(decoder, name);
  if (!text) return otherwise;
  uint32_t list = 0;
  for (unsigned shift = 0; *text; text++)
    if (isdigit(*text)) {
      list |= (uint32_t)(*text - '0') << shift;
      shift += bits;
    }
  return list;
}

Span span_of(const Operand *operand) {
  if (operand->kind == SGPR) return (Span){operand->index, operand->count};
  if (operand->kind != VGPR) return (Span){0, 0};
  unsigned first = SGPR_FILE + 2 * operand->index;
  if (operand->bits < 32 && !(operand->flags & CLEAR_REST)) return (Span){(uint16_t)(first + operand->shift / 16), 1};
  return (Span){(uint16_t)first, (uint16_t)(2 * operand->count)};
}

void mark_used(Decoder *decoder, const Operand *operand) {
  Instruction *in = decoder->out;
  Span span = span_of(operand);
  if (span.count == 0) return;
  for (unsigned i = 0; i < in->use_count; i++)
    if (in->uses[i].first == span.first && in->uses[i].count >= span.count) return;
  if (in->use_count == COUNT(in->uses)) refuse(decoder, "too many operands");
  in->uses[in->use_count++] = span;
}

Operand implicit_sgpr(Decoder *decoder, unsigned index) {
  bool is_wide_mask = (index == VCC || index == EXEC) && decoder->generation->gfx9;
  Operand operand = {SGPR, U32, .index = (uint16_t)index, .count = is_wide_mask ? 2 : 1, .bits = 32};
  mark_used(decoder, &operand);
  return operand;
}
