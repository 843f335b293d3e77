#ifdef _WIN32
#include "support/host.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <windows.h>

enum { PAGE_BYTES = 4096, LONGEST_PATH = 4096 };

bool read_variable(const char *name, char *value, size_t size) {
  value[0] = 0;
  return GetEnvironmentVariableA(name, value, (DWORD)size) > 0 || GetEnvironmentVariableA(name, NULL, 0) > 0;
}

uint64_t page_size(void) { return PAGE_BYTES; }

/* A reservation cannot be trimmed, so the slack stays with it. */
uint8_t *reserve_pages(uint64_t size, uint64_t alignment) {
  void *start = VirtualAlloc(NULL, size + alignment, MEM_RESERVE, PAGE_NOACCESS);
  return (uint8_t *)round_up((uintptr_t)start, alignment);
}

uint8_t *reserve_pages_near(void *wanted, uint64_t size) {
  uint8_t *start = VirtualAlloc(wanted, size, MEM_RESERVE, PAGE_NOACCESS);
  return start ? start : VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

uint8_t *map_pages(uint64_t size) { return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }

void unmap_pages(void *start, uint64_t size) {
  (void)size;
  MEMORY_BASIC_INFORMATION region;
  if (VirtualQuery(start, &region, sizeof region)) VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
}

void *allocate_aligned(size_t alignment, size_t size) {
  (void)alignment;
  return malloc(size);
}

int usable_cores(void) { return pthread_num_processors_np(); }

typedef struct {
  void *(*body)(void *);
  void *argument;
} Start;

/* Windows starts a thread with long double rounded to the precision of double. */
static void *run_with_default_floats(void *data) {
  Start start = *(Start *)data;
  free(data);
  fesetenv(FE_PC64_ENV);
  return start.body(start.argument);
}

bool start_thread(pthread_t *thread, void *(*body)(void *), void *argument) {
  Start *start = duplicate(&(Start){body, argument}, sizeof *start);
  bool started = pthread_create(thread, NULL, run_with_default_floats, start) == 0;
  if (!started) free(start);
  return started;
}

void create_timed_condition(pthread_cond_t *condition) { pthread_cond_init(condition, NULL); }

bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline) {
  uint64_t now = nanoseconds(), left = deadline > now ? deadline - now : 0;
  struct timespec span = {(time_t)(left / 1000000000), (long)(left % 1000000000)};
  return pthread_cond_timedwait_relative_np(condition, lock, &span) == 0;
}

void *open_llvm(int major) {
  wchar_t given[LONGEST_PATH], path[LONGEST_PATH];
  DWORD length = GetEnvironmentVariableW(L"ZLUDA_LLVM", given, LONGEST_PATH);
  bool is_named = length > 0 && length < LONGEST_PATH && GetFullPathNameW(given, LONGEST_PATH, path, NULL);
  DWORD places = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32;
  HMODULE library = is_named ? LoadLibraryExW(path, NULL, places) : NULL;
  if (!library) fatal("cannot load LLVM %d: set ZLUDA_LLVM to the path of its LLVM-C.dll", major);
  return library;
}

void *loaded_hip(void) { return GetModuleHandleW(L"amdhip64_6.dll"); }
void *library_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

/* libgcc's 128-bit floats. It passes them as a struct, and clang's __float128 would not. */
typedef struct {
  _Alignas(16) uint64_t halves[2];
} Quad;
Quad quad_from(long double value) __asm__("__extendxftf2");
Quad quad_multiply(Quad a, Quad b) __asm__("__multf3");
Quad quad_add(Quad a, Quad b) __asm__("__addtf3");
long double quad_round(Quad value) __asm__("__trunctfxf2");

/* MinGW's own rounds more than once. Our operands are doubles, whose product is exact in 113 bits, and two roundings in
   one direction are as good as one. */
long double fmal(long double a, long double b, long double c) {
  return quad_round(quad_add(quad_multiply(quad_from(a), quad_from(b)), quad_from(c)));
}
#endif
