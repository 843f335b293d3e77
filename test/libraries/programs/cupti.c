#include "arrays.h"

#include "libraries/cupti/generated/api.inc"

static void about(void) {
  const int results[] = {0, 1, 15, 27, 999, 777};
  for (int i = 0; i < COUNT(results); i++) {
    const char *text = "";
    int status = cuptiGetResultString(results[i], &text);
    printf("%d -> %d %s\n", results[i], status, text);
  }
  uint32_t version = 0;
  STATUS(cuptiGetVersion(&version));
  VALUE(version >= 28);
  STATUS(cuptiGetVersion(NULL));
}

MAIN(SECTION(about))
