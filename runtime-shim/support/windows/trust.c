/* Who may have written a file. Windows lets all users write most folders outside their profiles and Program Files, and
   applications are installed in such folders every day. So besides the user and the system, we trust whoever can
   change a binary that this process has loaded: a store gives them nothing that they do not have. */
#include "support/windows/win32.h"

#include <aclapi.h>
#include <psapi.h>
#include <sddl.h>

#define MAX_MODULES 1024
#define MAX_TRUSTED 64
#define WRITE_RIGHTS                                                                                                   \
  (FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL)

static const wchar_t TRUSTED_INSTALLER[] = L"S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464";

typedef union {
  SID id;
  BYTE room[SECURITY_MAX_SID_SIZE];
} Identity;

static Lock lock = LOCK_INITIALIZER;
static Identity trusted[MAX_TRUSTED];
static size_t trusted_count;
static bool trusts_all;

static bool means_all_users(PSID id) {
  return IsWellKnownSid(id, WinWorldSid) || IsWellKnownSid(id, WinAuthenticatedUserSid) ||
         IsWellKnownSid(id, WinBuiltinUsersSid) || IsWellKnownSid(id, WinInteractiveSid);
}

static bool is_trusted(PSID id) {
  for (size_t i = 0; i < trusted_count; i++) {
    if (EqualSid(id, &trusted[i])) return true;
  }
  /* The last stands for the owner, who is judged by name. */
  return trusts_all || IsWellKnownSid(id, WinLocalSystemSid) || IsWellKnownSid(id, WinBuiltinAdministratorsSid) ||
         IsWellKnownSid(id, WinCreatorOwnerRightsSid);
}

static bool trust(PSID id) {
  trusts_all |= means_all_users(id);
  if (!is_trusted(id) && trusted_count < MAX_TRUSTED) CopySid(sizeof *trusted, &trusted[trusted_count++], id);
  return true;
}

static bool holds_for_everyone(bool (*holds)(PSID)) {
  SID everyone = {SID_REVISION, 1, {SECURITY_WORLD_SID_AUTHORITY}, {SECURITY_WORLD_RID}};
  return holds(&everyone);
}

static bool holds_for_listed(ACL *list, bool (*holds)(PSID)) {
  ACCESS_ALLOWED_ACE *entry = NULL;
  for (DWORD i = 0; GetAce(list, i, (void **)&entry); i++) {
    bool allows =
        entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE || entry->Header.AceType == ACCESS_ALLOWED_CALLBACK_ACE_TYPE;
    bool applies = !(entry->Header.AceFlags & INHERIT_ONLY_ACE);
    if (allows && applies && entry->Mask & WRITE_RIGHTS && !holds(&entry->SidStart)) return false;
  }
  return true;
}

/* On a file system with no permissions, such as exFAT, everyone is a writer. */
static bool holds_for_writers(HANDLE file, bool (*holds)(PSID)) {
  PSID owner = NULL;
  ACL *list = NULL;
  PSECURITY_DESCRIPTOR whole = NULL;
  SECURITY_INFORMATION wanted = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
  DWORD error = GetSecurityInfo(file, SE_FILE_OBJECT, wanted, &owner, NULL, &list, NULL, &whole);
  if (error != ERROR_SUCCESS)
    return (error == ERROR_NOT_SUPPORTED || error == ERROR_INVALID_FUNCTION) && holds_for_everyone(holds);
  bool result = owner && list ? holds(owner) && holds_for_listed(list, holds) : holds_for_everyone(holds);
  LocalFree(whole);
  return result;
}

static void trust_user_and_installer(void) {
  HANDLE token = NULL;
  struct {
    TOKEN_USER token;
    Identity room;
  } user;
  DWORD size = 0;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) {
    if (GetTokenInformation(token, TokenUser, &user, sizeof user, &size)) trust(user.token.User.Sid);
    CloseHandle(token);
  }
  PSID installer = NULL;
  if (ConvertStringSidToSidW(TRUSTED_INSTALLER, &installer)) trust(installer);
  LocalFree(installer);
}

static void trust_writers_of_loaded_binaries(void) {
  HMODULE modules[MAX_MODULES];
  DWORD size = 0;
  if (!K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size)) return;
  for (size_t i = 0; i < min(size / sizeof(HMODULE), MAX_MODULES); i++) {
    wchar_t native[PATH_SIZE];
    char path[PATH_SIZE];
    if (!GetModuleFileNameW(modules[i], native, PATH_SIZE) || !path_from_native(path, native)) continue;
    HANDLE file = file_open(path, READ_CONTROL, OPEN_EXISTING, 0);
    if (file == INVALID_HANDLE_VALUE) continue;
    lock_acquire(&lock);
    holds_for_writers(file, trust);
    lock_release(&lock);
    CloseHandle(file);
  }
}

static bool has_only_trusted_writers(HANDLE file) {
  lock_acquire(&lock);
  if (trusted_count == 0) trust_user_and_installer();
  bool result = trusts_all || holds_for_writers(file, is_trusted);
  lock_release(&lock);
  return result;
}

bool handle_is_trusted(HANDLE file) {
  if (has_only_trusted_writers(file)) return true;
  trust_writers_of_loaded_binaries();
  return has_only_trusted_writers(file);
}
