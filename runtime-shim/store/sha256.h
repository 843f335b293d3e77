#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A digest in lower-case hex, with its NUL. */
#define DIGEST_SIZE 65

typedef struct {
  uint32_t state[8];
  uint8_t pending[64];
  uint64_t length;
} Sha256;

void sha256_start(Sha256 *hash);
void sha256_add(Sha256 *hash, const void *bytes, size_t size);
void sha256_finish(Sha256 *hash, char digest[DIGEST_SIZE]);

void sha256_of(const void *bytes, size_t size, char digest[DIGEST_SIZE]);
bool sha256_matches(const void *bytes, size_t size, const char *digest);
