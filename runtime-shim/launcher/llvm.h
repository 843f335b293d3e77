#pragma once

#include "launcher/program.h"

/* LLVM's library, with which the simulator decodes instructions. It is sought where support/toolchain.ts seeks it. */
bool find_llvm(char path[PATH_SIZE]);
