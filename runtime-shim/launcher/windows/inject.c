/* Detours puts the DLLs at the head of the import table. The loader then answers every later request for one of their
   names, from any import table, with the copy that it has, before it searches anywhere. */
#include "launcher/windows/inject.h"
#include "support/log.h"

#include <detours.h>
#include <string.h>

static const GUID PAYLOAD = {0x7c1f0a52, 0x93be, 0x4d6a, {0xa4, 0x1d, 0x5e, 0x08, 0xc3, 0x6b, 0xf2, 0x97}};

static bool is_ascii(const char *text) {
  while (*text > 0) text++;
  return *text == 0;
}

/* A folder's 8.3 name is short and plain, but not every disk keeps those. */
static bool spell_directory(char spelling[MAX_PATH], const char *directory) {
  wchar_t native[PATH_SIZE], brief[PATH_SIZE];
  if (!path_to_native(native, directory)) return false;
  bool is_awkward = !is_ascii(directory) || strlen(directory) > MAX_PATH / 2;
  const wchar_t *chosen = is_awkward && GetShortPathNameW(native, brief, PATH_SIZE) ? brief : native;
  wchar_t again[MAX_PATH];
  return WideCharToMultiByte(CP_ACP, 0, chosen, -1, spelling, MAX_PATH, NULL, NULL) &&
         MultiByteToWideChar(CP_ACP, 0, spelling, -1, again, MAX_PATH) && wcscmp(again, chosen) == 0;
}

bool injection_add(Injection *injection, const char *directory, const char *name) {
  char spelling[MAX_PATH];
  if (injection->count == MAX_INJECTED || !spell_directory(spelling, directory)) return false;
  return snprintf(injection->paths[injection->count++], MAX_PATH, "%s\\%s", spelling, name) < MAX_PATH;
}

/* Some processes, such as a browser's sandboxes, would refuse our DLLs and so never start. */
static const char *obstacle_in(HANDLE process) {
  BOOL is_32_bit = FALSE;
  PROCESS_MITIGATION_BINARY_SIGNATURE_POLICY signatures = {0};
  if (IsWow64Process(process, &is_32_bit) && is_32_bit) return "it is a 32-bit program";
  GetProcessMitigationPolicy(process, ProcessSignaturePolicy, &signatures, sizeof signatures);
  return signatures.MicrosoftSignedOnly || signatures.StoreSignedOnly ? "it takes only signed DLLs" : NULL;
}

void injection_apply(const Injection *injection, HANDLE process) {
  const char *paths[MAX_INJECTED];
  for (DWORD i = 0; i < injection->count; i++) paths[i] = injection->paths[i];
  const char *obstacle = obstacle_in(process);
  if (!obstacle && DetourCopyPayloadToProcess(process, &PAYLOAD, (void *)injection, sizeof *injection) &&
      DetourUpdateProcessWithDll(process, paths, injection->count)) {
    return;
  }
  char cause[PATH_SIZE], program[PATH_SIZE] = "a process";
  if (!obstacle) obstacle = error_text(cause, GetLastError());
  wchar_t native[PATH_SIZE];
  if (QueryFullProcessImageNameW(process, 0, native, &(DWORD){PATH_SIZE})) narrow(program, PATH_SIZE, native);
  log_line("%s and its children run without our DLLs: %s", program, obstacle);
}

const Injection *injection_receive(void) {
  DetourRestoreAfterWith();
  DWORD size = 0;
  const Injection *injection = DetourFindPayloadEx(&PAYLOAD, &size);
  return size == sizeof *injection ? injection : NULL;
}
