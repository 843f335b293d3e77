/* Which of HIP's devices a program sees, and in what order. docs/running.md, "Several GPUs", has the rules. */
#include "driver/device/chips.h"
#include "driver/device/device.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UUID_PREFIX "GPU-"
#define UUID_DIGITS (2 * sizeof(CUuuid))
#define CHIP_LIST_SIZE 512
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool is_usable(const Device *device) { return chip_is_supported(device->target); }

/* In operations for each millisecond. A multiprocessor has 128 lanes on RDNA, and otherwise 64. */
static int64_t speed_of(const Device *device) {
  int64_t lanes = chip_is_rdna(device->target) ? 128 : 64;
  return lanes * ATTRIBUTE(device, MULTIPROCESSOR_COUNT) * ATTRIBUTE(device, CLOCK_RATE);
}

static int by_hip_order(const void *first, const void *second) {
  const Device *a = first, *b = second;
  int order = is_usable(b) - is_usable(a);
  return order ? order : a->hip_ordinal - b->hip_ordinal;
}

/* Integrated GPUs come last in any order, so that hiding them changes no card's number. */
static int by_kind(const Device *a, const Device *b) {
  int order = is_usable(b) - is_usable(a);
  return order ? order : ATTRIBUTE(a, INTEGRATED) - ATTRIBUTE(b, INTEGRATED);
}

static int by_pci_address(const void *first, const void *second) {
  int order = by_kind(first, second);
  if (!order) order = COMPARE(device_pci_address(first), device_pci_address(second));
  return order ? order : by_hip_order(first, second);
}

static int fastest_first(const void *first, const void *second) {
  int order = by_kind(first, second);
  if (!order) order = COMPARE(speed_of(second), speed_of(first));
  return order ? order : by_pci_address(first, second);
}

/* Those with no ordinal come last. */
static int by_ordinal(const void *first, const void *second) {
  return COMPARE((unsigned)((const Device *)first)->ordinal, (unsigned)((const Device *)second)->ordinal);
}

static CUresult sort(Device *found, int count) {
  const char *order = variable_exists("CUDA_DEVICE_ORDER") ? setting("CUDA_DEVICE_ORDER") : "FASTEST_FIRST";
  bool is_by_address = order && strcmp(order, "PCI_BUS_ID") == 0;
  if (!is_by_address && (!order || strcmp(order, "FASTEST_FIRST") != 0)) {
    log_line("CUDA_DEVICE_ORDER is \"%s\"; give FASTEST_FIRST or PCI_BUS_ID, or unset it", order ? order : "");
    return CUDA_ERROR_INVALID_DEVICE;
  }
  int (*compare)(const void *, const void *) = is_by_address ? by_pci_address : fastest_first;
  qsort(found, (size_t)count, sizeof *found, variable_exists(HIP_DEVICE_LIST) ? by_hip_order : compare);
  return CUDA_SUCCESS;
}

static const char *list_chips(char list[CHIP_LIST_SIZE], const Device *found, int count) {
  list[0] = 0;
  for (int i = 0; i < count; i++) {
    size_t length = strlen(list);
    snprintf(list + length, CHIP_LIST_SIZE - length, "%s%d (%s)", i ? ", " : "", i, found[i].target);
  }
  return list;
}

/* The entries of CUDA_VISIBLE_DEVICES are read as NVIDIA's driver was seen to read them. It ignores whatever follows a
   number or a whole UUID. */
static Device *find_by_number(const char *entry, Device *found, int count) {
  char *end = NULL;
  long number = strtol(entry, &end, 10);
  return end != entry && number >= 0 && number < count ? &found[number] : NULL;
}

static bool abbreviates(const char *text, const CUuuid *uuid) {
  size_t digits = 0;
  for (; *text && *text != ',' && digits < UUID_DIGITS; text++) {
    if (*text == '-') continue;
    uint8_t byte = (uint8_t)uuid->bytes[digits / 2];
    if (tolower((unsigned char)*text) != "0123456789abcdef"[digits++ % 2 ? byte & 15 : byte >> 4]) return false;
  }
  return digits > 0;
}

static bool is_uuid(const char *entry) { return strncmp(entry, UUID_PREFIX, strlen(UUID_PREFIX)) == 0; }

static Device *find_by_uuid(const char *entry, Device *found, int count) {
  Device *match = NULL;
  for (int i = 0; i < count && is_uuid(entry); i++) {
    if (!abbreviates(entry + strlen(UUID_PREFIX), &found[i].uuid)) continue;
    if (match) return NULL;
    match = &found[i];
  }
  return match;
}

/* The list ends at an entry that names no device, or is not of the first one's kind. */
static CUresult number_listed(const char *list, Device *found, int count, int *visible) {
  for (const char *entry = list; entry; entry = strchr(entry, ',') ? strchr(entry, ',') + 1 : NULL) {
    Device *device = (is_uuid(list) ? find_by_uuid : find_by_number)(entry, found, count);
    if (!device) break;
    if (device->ordinal != CU_DEVICE_INVALID) {
      log_line("CUDA_VISIBLE_DEVICES is \"%s\", which names a device twice", list);
      return CUDA_ERROR_INVALID_DEVICE;
    }
    device->ordinal = (*visible)++;
  }
  if (*visible > 0) return CUDA_SUCCESS;
  /* An empty list and -1 are the usual ways to ask for no GPU. */
  char chips[CHIP_LIST_SIZE];
  if (list && list[0] != '-') {
    log_line("CUDA_VISIBLE_DEVICES is \"%s\", which hides every GPU; they are %s", list,
             list_chips(chips, found, count));
  }
  return CUDA_ERROR_NO_DEVICE;
}

/* Beside a card, integrated GPUs are left out: programs such as llama.cpp spread their work over every device, and the
   slowest then sets the pace. */
static int count_by_default(const Device *found, int count) {
  if (ATTRIBUTE(found, INTEGRATED) || variable_exists(HIP_DEVICE_LIST)) return count;
  while (ATTRIBUTE(&found[count - 1], INTEGRATED)) count--;
  return count;
}

CUresult devices_put_in_order(Device *found, int count, int *visible) {
  TRY(sort(found, count));
  int usable = 0;
  while (usable < count && is_usable(&found[usable])) usable++;
  if (usable == 0) {
    char chips[CHIP_LIST_SIZE];
    log_line("no GPU here is supported: HIP finds %s, and the targets are %s", list_chips(chips, found, count),
             supported_chips);
    return CUDA_ERROR_NO_DEVICE;
  }
  int listed = count_by_default(found, usable);
  CUresult status = CUDA_SUCCESS;
  if (is_cuda_device_list_in_force())
    status = number_listed(setting(CUDA_DEVICE_LIST), found, usable, visible);
  else
    for (*visible = 0; *visible < listed; ++*visible) found[*visible].ordinal = *visible;
  /* NVML's list runs on to the last integrated GPU that was asked for. */
  for (int i = listed; i < usable; i++) {
    if (found[i].ordinal != CU_DEVICE_INVALID) listed = i + 1;
  }
  for (int i = 0; i < listed; i++) found[i].index = i;
  qsort(found, (size_t)count, sizeof *found, by_ordinal);
  return status;
}
