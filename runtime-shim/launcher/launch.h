/* What `zluda` needs of the system. linux/launch.c and windows/launch.c define it. */
#pragma once

#include "launcher/libraries.h"

typedef struct {
  /* Whether the program gets the tracer as its driver, in place of the shim. */
  bool is_traced;
  bool is_left_out[LIBRARY_COUNT];
} Redirection;

/* Arranges that the program, and its children, get our driver and libraries however they ask for NVIDIA's. */
void redirect_libraries(const Redirection *redirection);

/* The simulator's HIP library. Ends the process if it cannot run here. Returns `path`. */
const char *simulator_path(char path[PATH_SIZE]);

/* Arranges that AMD's own HIP finds the emulated driver. Ends the process if there is no HIP. */
void use_real_hip(void);

bool find_nvidia_driver(char path[PATH_SIZE]);

/* `command` is the program's name and its arguments. */
_Noreturn void become_program(Arguments command);
