#pragma once

/* Serves one of amdkfd's ioctls, by its number. Returns zero or an errno. */
int driver_ioctl(unsigned number, void *args);
