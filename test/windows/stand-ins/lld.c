/* An ld.lld.exe that runs Linux's, which the build names in PROGRAM. */
#include "host.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#define LIBC "libc.so.6"

int wmain(int count, wchar_t **words) {
  char *(*linux_path)(const wchar_t *) =
      (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
  void *(LINUX * start)(const char *, const char *) = host_function(LIBC, "popen");
  size_t(LINUX * receive)(void *, size_t, size_t, void *) = host_function(LIBC, "fread");
  int(LINUX * finish)(void *) = host_function(LIBC, "pclose");

  static char command[1 << 16], output[1 << 24];
  char *end = command + sprintf(command, "2>&1 '%s'", PROGRAM);
  for (int i = 1; i < count; i++) {
    end += wcschr(words[i], '\\') ? sprintf(end, " '%s'", linux_path(words[i])) : sprintf(end, " '%ls'", words[i]);
  }
  void *pipe = start(command, "r");
  size_t size = receive(output, 1, sizeof output, pipe);
  int has_failed = finish(pipe) != 0;
  _setmode(_fileno(stdout), _O_BINARY);
  fwrite(output, 1, size, has_failed ? stderr : stdout);
  return has_failed;
}
