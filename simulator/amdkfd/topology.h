/* The files through which amdkfd describes the machine. Node 0 is the processor, and each further node is a GPU. */
#pragma once

#include <stdio.h>

#define TOPOLOGY_PATH "/sys/devices/virtual/kfd/kfd/topology/"

/* `path` is relative to TOPOLOGY_PATH. Null, with errno set, if there is no such file. */
FILE *topology_open(const char *path);
