/* The functions of an export table have no declarations, so each gets a thunk that passes on ten words. */
#include "api/export_tables.h"
#include "store/image.h"
#include "trace/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THUNK_COUNT 1024
#define MAX_TABLE_BYTES 0x10000
#define UNKNOWN_ARGUMENTS_SHOWN 4

typedef uintptr_t Word;
#define WORDS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j
typedef Word (*Thunk)(WORDS);

typedef struct {
  const char *id;
  size_t index;
  const char *name;
  int argument_count;
  bool returns_status;
  /* The argument that is an image, counted from 1. */
  int image;
} Known;

static const Known known_entries[] = {
    {RUNTIME_TABLE_ID, 1, "load_wrapper", 2, true, 2},
    {RUNTIME_TABLE_ID, 2, "get_primary_context", 2, true, 0},
    {RUNTIME_TABLE_ID, 6, "load_wrapper_with", 5, true, 2},
    {RUNTIME_TABLE_ID, 7, "unregister_fatbin", 1, false, 0},
    {RUNTIME_TABLE_ID, 8, "load_fatbin_with", 5, true, 1},
    {RUNTIME_TABLE_ID, 12, "load_compilers", 0, true, 0},
    {TOOLS_HOOKS_TABLE_ID, 2, "get_call_switches", 2, false, 0},
    {TOOLS_HOOKS_TABLE_ID, 6, "get_event_switches", 2, false, 0},
    {CONTEXT_STORAGE_TABLE_ID, 0, "put_local", 4, true, 0},
    {CONTEXT_STORAGE_TABLE_ID, 1, "delete_local", 2, true, 0},
    {CONTEXT_STORAGE_TABLE_ID, 2, "get_local", 3, true, 0},
    {CONTEXT_CHECKS_TABLE_ID, 2, "check_context", 3, true, 0},
    {HANDSHAKE_TABLE_ID, 1, "handshake", 3, true, 0},
    {HYBRID_RUNTIME_TABLE_ID, 1, "load_hybrid_runtime", 3, true, 0},
    {HYBRID_RUNTIME_TABLE_ID, 2, "release_hybrid_runtime", 1, true, 0},
};

typedef struct Table {
  struct Table *next;
  CUuuid id;
  const void *entries[];
} Table;

typedef struct {
  const Table *table;
  size_t index;
  Thunk target;
  Known known;
} Entry;

static Lock lock = LOCK_INITIALIZER;
static Table *tables;
static Entry entries[THUNK_COUNT];
static size_t entry_count;

static bool is_id(const CUuuid *id, const char *bytes) { return memcmp(id->bytes, bytes, sizeof id->bytes) == 0; }

static void log_entry(const Entry *entry, const Word *words, Word result) {
  char id[UUID_TEXT_SIZE], shown[160] = "", outcome[80] = "";
  uuid_format(&entry->table->id, id);
  for (int i = 0; i < entry->known.argument_count; i++) {
    snprintf(shown + strlen(shown), sizeof shown - strlen(shown), "%s0x%" PRIxPTR, i ? ", " : "", words[i]);
  }
  const char *status = entry->known.returns_status ? constant_name("CUresult", (int)result) : NULL;
  if (status)
    snprintf(outcome, sizeof outcome, " -> %s", status);
  else if (!entry->known.name)
    snprintf(outcome, sizeof outcome, " -> 0x%" PRIxPTR, result);
  const char *name = entry->known.name;
  trace_line("{%s}[%zu]%s%s(%s%s)%s", id, entry->index, name ? " " : "", name ? name : "", shown, name ? "" : ", ...",
             outcome);
}

__attribute__((noinline)) static Word call_entry(WORDS, const Entry *entry) {
  const Word words[] = {a, b, c, d, e};
  if (entry->known.image) module_save((const void *)words[entry->known.image - 1], IMAGE_SIZE_UNKNOWN);
  Word result = entry->target(a, b, c, d, e, f, g, h, i, j);
  /* The handshake's answer depends on the tables' addresses. The runtime has seen the tracer's tables, so the tracer
     must compute it again. */
  if (is_id(&entry->table->id, HANDSHAKE_TABLE_ID) && entry->index == 1 && (CUresult)result == CUDA_SUCCESS &&
      handshake_answer) {
    trace_is_muted = true;
    result = (Word)handshake_answer((uint32_t)a, b, (uint8_t *)c);
    trace_is_muted = false;
  }
  log_entry(entry, words, result);
  return result;
}

// clang-format off
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define HALF(X, n) SIXTY_FOUR(X, n##0) SIXTY_FOUR(X, n##1) SIXTY_FOUR(X, n##2) SIXTY_FOUR(X, n##3) SIXTY_FOUR(X, n##4) SIXTY_FOUR(X, n##5) SIXTY_FOUR(X, n##6) SIXTY_FOUR(X, n##7)
/* The macros paste together each thunk's number as an octal literal. */
#define EACH_THUNK(X) HALF(X, 00) HALF(X, 01)
#define DEFINE(n) static Word thunk_##n(WORDS) { return call_entry(a, b, c, d, e, f, g, h, i, j, &entries[n]); }
#define LIST(n) thunk_##n,
EACH_THUNK(DEFINE)
static const Thunk thunks[THUNK_COUNT] = {EACH_THUNK(LIST)};
// clang-format on

static const void *wrap_entry(const Table *table, size_t index, const void *function) {
  char binary[PATH_SIZE];
  if (entry_count == THUNK_COUNT || !path_of_binary_holding(binary, function)) return function;
  Entry *entry = &entries[entry_count];
  *entry = (Entry){table, index, (Thunk)function, {.argument_count = UNKNOWN_ARGUMENTS_SHOWN}};
  for (const Known *known = known_entries; known < known_entries + COUNT_OF(known_entries); known++) {
    if (is_id(&table->id, known->id) && known->index == index) entry->known = *known;
  }
  return (const void *)thunks[entry_count++];
}

/* Zero for a table that must stay as it is. */
static size_t entries_to_wrap(const CUuuid *id, const void *const *table) {
  if (!handshake_answer && (is_id(id, HANDSHAKE_TABLE_ID) || is_id(id, RUNTIME_TABLE_ID))) return 0;
  if (is_id(id, CONTEXT_STORAGE_TABLE_ID)) return CONTEXT_STORAGE_ENTRIES;
  return (Word)table[0] < MAX_TABLE_BYTES ? (Word)table[0] / sizeof(void *) : 0;
}

const void *export_table_wrap(const CUuuid *id, const void *original) {
  size_t count = original ? entries_to_wrap(id, original) : 0;
  if (count == 0) return original;
  lock_acquire(&lock);
  Table *table = tables;
  while (table && !is_id(id, table->id.bytes)) table = table->next;
  bool is_new = !table;
  if (is_new) table = malloc(sizeof *table + count * sizeof(void *));
  if (is_new && table) {
    *table = (Table){tables, *id};
    for (size_t i = 0; i < count; i++) table->entries[i] = wrap_entry(table, i, ((const void *const *)original)[i]);
    tables = table;
  }
  lock_release(&lock);
  return table ? table->entries : original;
}
