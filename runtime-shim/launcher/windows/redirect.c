/* zluda_redirect.dll covers what being loaded first does not: a DLL that is asked for by its path, and child processes.
   It hooks the one function beneath every LoadLibrary, and the one beneath every CreateProcess. */
#include "launcher/windows/inject.h"

#include <detours.h>
#include <winternl.h>

typedef NTSTATUS(NTAPI *LoadDll)(const wchar_t *search, DWORD *flags, const UNICODE_STRING *name, HMODULE *module);
typedef BOOL(WINAPI *CreateChild)(HANDLE token, const wchar_t *program, wchar_t *line, void *process_security,
                                  void *thread_security, BOOL inherits, DWORD flags, void *environment,
                                  const wchar_t *directory, STARTUPINFOW *startup, PROCESS_INFORMATION *child,
                                  HANDLE *new_token);

static LoadDll load_dll;
static CreateChild create_child;
static const Injection *injection;
static wchar_t paths[MAX_INJECTED][MAX_PATH];
static _Thread_local bool is_paused;

/* For the tracer, which loads another driver, and for the shim, whose compiler needs none of this. */
EXPORT void zluda_redirect_pause(bool pause) { is_paused = pause; }

/* As the loader has it: in any case, and with .dll understood. */
static bool names_same_file(const UNICODE_STRING *wanted, const wchar_t *path) {
  const wchar_t *end = wanted->Buffer + wanted->Length / sizeof(wchar_t), *name = end;
  while (name > wanted->Buffer && !wcschr(L"\\/:", name[-1])) name--;
  const wchar_t *ours = wcsrchr(path, '\\') + 1;
  size_t length = (size_t)(end - name);
  return (length == wcslen(ours) || length == wcslen(ours) - wcslen(L".dll")) && _wcsnicmp(name, ours, length) == 0;
}

static NTSTATUS NTAPI load_our_dll(const wchar_t *search, DWORD *flags, const UNICODE_STRING *name, HMODULE *module) {
  for (DWORD i = 0; name && i < injection->count; i++) {
    if (!names_same_file(name, paths[i]) || is_paused) continue;
    UNICODE_STRING ours;
    RtlInitUnicodeString(&ours, paths[i]);
    return load_dll(search, flags, &ours, module);
  }
  return load_dll(search, flags, name, module);
}

static BOOL WINAPI create_our_child(HANDLE token, const wchar_t *program, wchar_t *line, void *process_security,
                                    void *thread_security, BOOL inherits, DWORD flags, void *environment,
                                    const wchar_t *directory, STARTUPINFOW *startup, PROCESS_INFORMATION *child,
                                    HANDLE *new_token) {
  if (!create_child(token, program, line, process_security, thread_security, inherits, flags | CREATE_SUSPENDED,
                    environment, directory, startup, child, new_token)) {
    return FALSE;
  }
  if (!is_paused) injection_apply(injection, child->hProcess);
  if (!(flags & CREATE_SUSPENDED)) ResumeThread(child->hThread);
  return TRUE;
}

/* None of the program's code has run yet, so no other thread can be inside either function. */
static bool install_hooks(void) {
  load_dll = (LoadDll)shared_library_function(GetModuleHandleW(L"ntdll.dll"), "LdrLoadDll");
  create_child = (CreateChild)shared_library_function(GetModuleHandleW(L"kernelbase.dll"), "CreateProcessInternalW");
  DetourTransactionBegin();
  DetourAttach((void **)&load_dll, (void *)load_our_dll);
  DetourAttach((void **)&create_child, (void *)create_our_child);
  return DetourTransactionCommit() == NO_ERROR;
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
  (void)self, (void)reserved;
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  injection = injection_receive();
  if (!injection) return TRUE;
  for (DWORD i = 0; i < injection->count; i++)
    MultiByteToWideChar(CP_ACP, 0, injection->paths[i], -1, paths[i], MAX_PATH);
  if (!install_hooks())
    print_error_line("zluda: cannot hook the loader, so child processes and full paths will miss our DLLs");
  return TRUE;
}
