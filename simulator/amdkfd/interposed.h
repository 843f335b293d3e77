#pragma once

/* Marks a function that takes the place of the C library's or libdrm's, since this library is preloaded. */
#define INTERPOSED __attribute__((visibility("default")))
