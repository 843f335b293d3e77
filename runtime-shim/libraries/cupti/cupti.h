/* CUPTI, as far as a program needs it to start and to learn that it cannot profile. NVIDIA's own calls into private
   tables of its driver, and crashes on ours. */
#pragma once

#include "libraries/common/library.h"
#ifndef WITHOUT_GENERATED_API
#include "libraries/cupti/generated/api.inc"
#endif

#define STATUS_TYPE "CUptiResult"
#define NOT_SUPPORTED CUPTI_ERROR_NOT_SUPPORTED
#define INVALID_VALUE CUPTI_ERROR_INVALID_PARAMETER
#define NOT_INITIALIZED CUPTI_ERROR_NOT_INITIALIZED
