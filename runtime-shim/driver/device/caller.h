/* NVIDIA's libraries each hold a copy of the runtime, so each asks for the compute capability itself. */
#pragma once

/* What to report to the code at this return address, or null for the usual one. */
const char *capability_for_caller(const void *address);
