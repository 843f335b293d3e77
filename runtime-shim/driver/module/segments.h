/* A module's variables, allocated once and shared by all of its code objects. */
#pragma once

#include "driver/module/module.h"

/* Each allocates a segment and gives its variables their initial values. Both need the code lock. */
CUresult segments_create(Module *module, Problem *problem);
CUresult segments_create_managed(Library *library, Problem *problem);

/* Finds a variable that a program may address, or gives CUDA_ERROR_NOT_FOUND. */
CUresult variable_find(const Library *library, const char *name, const Variable **variable);
