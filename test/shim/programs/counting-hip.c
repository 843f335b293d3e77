/* Goes in front of the simulator's HIP, and prints each instantiation and launch of a graph. */
#include <dlfcn.h>
#include <stdio.h>

int hipGraphInstantiateWithFlags(void *exec, void *graph, unsigned long long flags) {
  puts(__func__);
  return ((int (*)(void *, void *, unsigned long long))dlsym(RTLD_NEXT, __func__))(exec, graph, flags);
}

int hipGraphLaunch(void *exec, void *stream) {
  puts(__func__);
  return ((int (*)(void *, void *))dlsym(RTLD_NEXT, __func__))(exec, stream);
}
