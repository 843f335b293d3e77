#include "support/windows/win32.h"

#include <process.h>

bool thread_start(void (*function)(void *), void *data) { return _beginthread(function, 0, data) != (uintptr_t)-1; }
