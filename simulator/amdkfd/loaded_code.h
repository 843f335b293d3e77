/* The code objects that ROCr has loaded. A packet names a kernel only by the address of its descriptor, but ROCr loads
 * an object's ELF header and dynamic symbols with the rest, so its name and its code can be found from there. */
#pragma once

#include "amdkfd/queue.h"
#include "loader/code_object.h"

/* What one queue has found and decoded. */
typedef struct LoadedCode LoadedCode;

/* Fills in the kernel's descriptor, entry, program and name. They last until the next call. */
void loaded_code_find(LoadedCode **known, const UserQueue *queue, uint64_t descriptor_address, Kernel *kernel);

/* ROCr flushes the instruction cache whenever it has loaded something, perhaps where other code was. */
void loaded_code_flush(void);

void loaded_code_free(LoadedCode *known);
