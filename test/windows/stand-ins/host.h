/* Under Wine a Windows program is also a Linux process, and can call Linux libraries given their addresses. host.c
   leaves the loader's two functions where Windows code can find them. */
#pragma once

#define LINUX __attribute__((sysv_abi))

typedef struct {
  void *(LINUX *open)(const char *path, int mode);
  void *(LINUX *symbol)(void *library, const char *name);
} Host;

#define HOST ((Host *)0x5a5a00000000)

static inline void *host_function(const char *library, const char *name) {
  const int lazily = 1;
  return HOST->symbol(HOST->open(library, lazily), name);
}
