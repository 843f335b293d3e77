#pragma once

#include <cstdio>
#include <cstdlib>

inline void must(cudaError_t error, const char *call) {
  if (error == cudaSuccess) return;
  printf("%s failed with %s\n", call, cudaGetErrorName(error));
  exit(1);
}

#define MUST(...) must(__VA_ARGS__, #__VA_ARGS__)
#define SHOW(...) printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
