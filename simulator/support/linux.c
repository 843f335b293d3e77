#ifndef _WIN32
#include "support/host.h"

#include <dlfcn.h>
#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

bool read_variable(const char *name, char *value, size_t size) {
  const char *found = getenv(name);
  if (found) (void)snprintf(value, size, "%s", found);
  return found;
}

uint64_t page_size(void) { return (uint64_t)sysconf(_SC_PAGESIZE); }

static uint8_t *map(void *wanted, uint64_t size, int protection) {
  void *start = mmap(wanted, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? NULL : start;
}

uint8_t *reserve_pages(uint64_t size, uint64_t alignment) {
  uint64_t slack = alignment - page_size();
  uint8_t *start = map(NULL, size + slack, PROT_NONE);
  if (!start) return NULL;
  uint64_t skipped = round_up((uintptr_t)start, alignment) - (uintptr_t)start;
  if (skipped) munmap(start, skipped);
  if (skipped < slack) munmap(start + skipped + size, slack - skipped);
  return start + skipped;
}

uint8_t *reserve_pages_near(void *wanted, uint64_t size) { return map(wanted, size, PROT_NONE); }
uint8_t *map_pages(uint64_t size) { return map(NULL, size, PROT_READ | PROT_WRITE); }
void unmap_pages(void *start, uint64_t size) { munmap(start, size); }
void *allocate_aligned(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

int usable_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

bool start_thread(pthread_t *thread, void *(*body)(void *), void *argument) {
  sigset_t blocked, signals;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  fenv_t floats;
  fegetenv(&floats);
  fesetenv(FE_DFL_ENV);
  pthread_sigmask(SIG_SETMASK, &blocked, &signals);
  bool started = pthread_create(thread, NULL, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &signals, NULL);
  fesetenv(&floats);
  return started;
}

void create_timed_condition(pthread_cond_t *condition) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(condition, &attributes);
  pthread_condattr_destroy(&attributes);
}

bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline) {
  struct timespec until = {(time_t)(deadline / 1000000000), (long)(deadline % 1000000000)};
  return pthread_cond_timedwait(condition, lock, &until) == 0;
}

void *open_llvm(int major) {
  const char *path = getenv("ZLUDA_LLVM");
  if (path && *path) {
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user chooses the library.
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) fatal("cannot load the LLVM library that ZLUDA_LLVM names: %s", dlerror());
    return library;
  }
  static const char *const patterns[] = {"libLLVM.so.%d.1", "libLLVM-%d.so", "libLLVM.so.%d"};
  for (size_t i = 0; i < COUNT(patterns); i++) {
    char name[32];
    (void)snprintf(name, sizeof name, patterns[i], major);
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (library) return library;
  }
  fatal("cannot find libLLVM.so.%d.1: run zluda_precompile --fetch-llvm and start the program with zluda --simulate, "
        "or set ZLUDA_LLVM to the library's path",
        major);
}

void *loaded_hip(void) { return dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_NOLOAD); }
void *library_symbol(void *library, const char *name) { return dlsym(library, name); }
#endif
