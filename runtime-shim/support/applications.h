/* What we know of particular applications. */
#pragma once

/* The compute capability to report to the program or library at this path, or null for the usual one. */
const char *capability_for(const char *path);

/* For a binary that turns out to hold no PTX: what to use instead, or null. */
const char *build_with_ptx(const char *path);
