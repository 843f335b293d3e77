/* Prints the SHA-256 of each prefix of standard input, fed in two uneven pieces. */
#include "store/sha256.h"

#include <stdio.h>

int main(void) {
  char input[1000], digest[DIGEST_SIZE];
  size_t size = fread(input, 1, sizeof input, stdin);
  for (size_t length = 0; length <= size; length++) {
    Sha256 hash;
    sha256_start(&hash);
    sha256_add(&hash, input, length / 3);
    sha256_add(&hash, input + length / 3, length - length / 3);
    sha256_finish(&hash, digest);
    puts(digest);
  }
}
