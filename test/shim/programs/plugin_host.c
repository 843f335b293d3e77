/* plugin_host LIBRARY...: opens each build of unpacker.c in turn, and runs it. */
#include <dlfcn.h>

int main(int count, char **words) {
  for (int i = 1; i < count; i++) {
    void *library = dlopen(words[i], RTLD_NOW);
    if (!library) return 2;
    ((void (*)(void))dlsym(library, "run_copy"))();
  }
}
