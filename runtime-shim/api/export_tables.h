/* The undocumented tables of functions that NVIDIA's runtime asks the driver for. What is known of them comes from the
   ZLUDA project (MIT or Apache-2.0) and from call traces. */
#pragma once

#include "api/cuda.h"

#define RUNTIME_TABLE_ID "\x6b\xd5\xfb\x6c\x5b\xf4\xe7\x4a\x89\x87\xd9\x39\x12\xfd\x9d\xf9"
#define TOOLS_HOOKS_TABLE_ID "\xa0\x94\x79\x8c\x2e\x74\x2e\x74\x93\xf2\x08\x00\x20\x0c\x0a\x66"
#define TOOLS_THREAD_TABLE_ID "\x42\xd8\x5a\x81\x23\xf6\xcb\x47\x82\x98\xf6\xe7\x8a\x3a\xec\xdc"
#define CONTEXT_STORAGE_TABLE_ID "\xc6\x93\x33\x6e\x11\x21\xdf\x11\xa8\xc3\x68\xf3\x55\xd8\x95\x93"
#define CONTEXT_CHECKS_TABLE_ID "\x26\x3e\x88\x60\x7c\xd2\x61\x43\x92\xf6\xbb\xd5\x00\x6d\xfa\x7e"
#define HANDSHAKE_TABLE_ID "\xd4\x08\x20\x55\xbd\xe6\x70\x4b\x8d\x34\xba\x12\x3c\x66\xe1\xf2"
#define RUNTIME_13_4_TABLE_ID "\x21\x31\x8c\x60\x97\x14\x32\x48\x8c\xa6\x41\xff\x73\x24\xc8\xf2"
#define HYBRID_RUNTIME_TABLE_ID "\xdd\x9e\x98\xa4\xf4\x10\x48\x44\x99\xb0\xe2\xae\xb7\xb4\x32\xb5"

/* Every table but the context storage table starts with its own size in bytes. */
#define CONTEXT_STORAGE_ENTRIES 4

#define UUID_TEXT_SIZE 37
void uuid_format(const CUuuid *id, char text[UUID_TEXT_SIZE]);

/* Entry 1 of the handshake's table. It is null in a build that leaves handshake.c out. */
__attribute__((weak, visibility("hidden"))) CUresult handshake_answer(uint32_t version, uint64_t seconds,
                                                                      uint8_t answer[16]);
