#include "libraries/cupti/cupti.h"

/* Until CUDA 13 the versions of the API were simply counted. */
#define VERSION_OF_12_9 28

CUptiResult do_cuptiGetVersion(uint32_t *version) {
  REQUIRE(version);
  *version = release.major < 13 ? VERSION_OF_12_9 : release.major * 10000 + release.minor * 100;
  return CUPTI_SUCCESS;
}

CUptiResult do_cuptiGetResultString(CUptiResult result, const char **text) {
  const char *name = release_constant_name(STATUS_TYPE, result);
  REQUIRE(text);
  *text = name ? name : "<unknown>";
  return name ? CUPTI_SUCCESS : INVALID_VALUE;
}
