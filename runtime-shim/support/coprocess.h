/* Another program, run from inside one that knows nothing of it, with which only this process can talk. */
#pragma once

#include "support/platform.h"

typedef struct Coprocess Coprocess;

/* Starts `arguments[0]`, a path, or gives null. It inherits the environment, less the variables in the null-terminated
   list `unset`, and nothing else. This process gets no SIGCHLD, has no child that `wait` could see, and takes its
   signals as usual. The coprocess ends when it is closed, or when this process does. */
Coprocess *coprocess_start(const char *const *arguments, const char *const *unset);
void coprocess_close(Coprocess *coprocess);

/* False once the program has closed its descriptors or changed its user. It must then only be closed. */
bool coprocess_is_ours(const Coprocess *coprocess);

/* To its standard input, and from its standard output. Each stops short only if it has ended. One thread may send
   while another receives. */
bool coprocess_send(Coprocess *coprocess, const void *bytes, size_t size);
size_t coprocess_receive(Coprocess *coprocess, void *bytes, size_t size);

/* False if that long has passed, and receiving would still wait. */
bool coprocess_poll(Coprocess *coprocess, int milliseconds);

/* The start of what it has written to its standard error, as a string. */
void coprocess_errors(Coprocess *coprocess, char *text, size_t capacity);
