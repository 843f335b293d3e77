#pragma once

/* Makes the file a profile that the shim adds lines to. Any other file is refused, so that a slip harms nothing. */
void record_to(const char *file);
