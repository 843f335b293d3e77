/* The stores that may lie above the libraries of the process. */
#pragma once

/* Visits the path of a .zluda in each directory above a library that has been loaded, whether or not it exists.
   One thread at a time may call it. */
void library_stores_list(void (*visit)(const char *store, void *data), void *data);
