/* The names of the kernels that this user's programs have used (docs/store-format.md, "The user's cache"). */
#pragma once

#include <stdbool.h>

void used_note(const char *kernel);
bool used_before(const char *kernel);

/* For a kernel that was looked up while no store had its code. */
void used_note_look_up(const char *kernel);
bool only_looked_up_before(const char *kernel);
