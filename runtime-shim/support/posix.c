#include "support/platform.h"
#include "support/text.h"

#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <link.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

uint32_t process_id(void) { return (uint32_t)getpid(); }
uint32_t thread_id(void) { return (uint32_t)(uintptr_t)pthread_self(); }
void in_forked_child(void (*function)(void)) { pthread_atfork(NULL, NULL, function); }

uint64_t clock_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Without MAP_FIXED the address is a hint, which is followed if the range is free. */
bool addresses_claim(void *start, size_t size) {
  void *given = mmap(start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (given != start && given != MAP_FAILED) munmap(given, size);
  return given == start;
}

void addresses_release(void *start, size_t size) { munmap(start, size); }

const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && value[0] ? value : NULL;
}

bool variable_exists(const char *name) { return getenv(name) != NULL; }

void variable_assign(const char *name, const char *value) {
  if (value)
    setenv(name, value, true);
  else
    unsetenv(name);
}

const char *shell_quote(char word[PATH_SIZE], const char *text) {
  bool plain = true;
  for (const char *c = text; *c; c++) plain = plain && (isalnum((unsigned char)*c) || strchr("_@%+=:,./-", *c));
  char *out = word;
  if (!plain) *out++ = '\'';
  for (const char *c = text; *c && out < word + PATH_SIZE - sizeof "'\\'''"; c++) {
    if (*c == '\'') {
      *out++ = '\'';
      *out++ = '\\';
      *out++ = '\'';
    }
    *out++ = *c;
  }
  if (!plain) *out++ = '\'';
  *out = 0;
  return word;
}

void print_error_line(const char *line) { fprintf(stderr, "%s\n", line); }

bool has_terminal(void) {
  const char *kind = setting("TERM");
  if (!isatty(STDERR_FILENO) || (kind && strcmp(kind, "dumb") == 0)) return false;
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground <= 0 || foreground == getpgrp();
}

void terminal_write(const char *text) { dprintf(STDERR_FILENO, "%s", text); }

void *shared_library_open(const char *name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }
const char *shared_library_error(void) { return dlerror(); }
AnyFunction shared_library_function(void *library, const char *name) { return (AnyFunction)dlsym(library, name); }
AnyFunction shared_library_import(void *library, const char *name) { return shared_library_function(library, name); }

bool path_to_parent(char *path) {
  char *slash = strrchr(path, '/');
  if (slash) *slash = 0;
  return slash != NULL;
}

bool path_resolve(char path[PATH_SIZE], const char *given) { return realpath(given, path) != NULL; }

/* The kernel gives it resolved, in one call where realpath takes one for each directory. */
bool path_of_executable(char path[PATH_SIZE]) {
  memset(path, 0, PATH_SIZE);
  ssize_t length = readlink("/proc/self/exe", path, PATH_SIZE - 1);
  return length > 0 && length < PATH_SIZE - 1;
}

typedef struct {
  uintptr_t address;
  const char *name;
} BinarySearch;

static int match_binary(struct dl_phdr_info *binary, size_t size, void *data) {
  (void)size;
  BinarySearch *search = data;
  for (int i = 0; i < binary->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &binary->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD && search->address - binary->dlpi_addr - segment->p_vaddr < segment->p_filesz) {
      search->name = binary->dlpi_name;
      return 1;
    }
  }
  return 0;
}

/* Not dladdr, which walks every symbol of the binary, and counts buffers that are filled at run time. */
bool path_of_binary_holding(char path[PATH_SIZE], const void *address) {
  BinarySearch search = {(uintptr_t)address, NULL};
  if (!dl_iterate_phdr(match_binary, &search)) return false;
  return search.name[0] ? path_resolve(path, search.name) : path_of_executable(path);
}

/* The program has no name here, and the kernel's vDSO has one that is no path. */
static int visit_library(struct dl_phdr_info *binary, size_t size, void *data) {
  (void)size;
  void (**visit)(const char *) = data;
  if (strchr(binary->dlpi_name, '/')) (*visit)(binary->dlpi_name);
  return 0;
}

void shared_libraries_list(void (*visit)(const char *path)) { dl_iterate_phdr(visit_library, (void *)&visit); }

typedef struct {
  struct passwd entry;
  char strings[4096];
} User;

static bool find_current_user(User *user) {
  struct passwd *found = NULL;
  getpwuid_r(geteuid(), &user->entry, user->strings, sizeof user->strings, &found);
  return found != NULL;
}

bool path_of_user_cache(char path[PATH_SIZE]) {
  const char *cache = getenv("XDG_CACHE_HOME");
  if (cache && cache[0] == '/') return format_path(path, "%s/zluda_precompile", cache);
  const char *home = setting("HOME");
  User user;
  if (!home && find_current_user(&user)) home = user.entry.pw_dir;
  return home && format_path(path, "%s/.cache/zluda_precompile", home);
}

/* Many systems give each user a group of their own, and then let that group write by default. */
static bool is_private_group(gid_t id) {
  if (id == 0) return true;
  User user;
  if (!find_current_user(&user) || user.entry.pw_gid != id) return false;
  struct group group;
  struct group *found = NULL;
  char strings[4096];
  getgrgid_r(id, &group, strings, sizeof strings, &found);
  if (!found || strcmp(group.gr_name, user.entry.pw_name) != 0) return false;
  for (char **member = group.gr_mem; *member; member++) {
    if (strcmp(*member, user.entry.pw_name) != 0) return false;
  }
  return true;
}

static bool is_trusted(const struct stat *status) {
  if (status->st_uid != 0 && status->st_uid != geteuid()) return false;
  return !(status->st_mode & S_IWOTH) && (!(status->st_mode & S_IWGRP) || is_private_group(status->st_gid));
}

static FileState state_after_error(void) {
  return errno == ENOENT || errno == ENOTDIR ? FILE_MISSING : FILE_UNREADABLE;
}

FileState directory_state(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return state_after_error();
  if (!S_ISDIR(status.st_mode)) return FILE_MISSING;
  return is_trusted(&status) ? FILE_OK : FILE_UNTRUSTED;
}

bool file_is_trusted(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && is_trusted(&status);
}

static bool read_whole(int file, size_t size, Buffer *contents) {
  char *bytes = malloc(size + 1);
  if (!bytes) return false;
  for (size_t done = 0; done < size;) {
    ssize_t count = read(file, bytes + done, size - done);
    if (count > 0) {
      done += (size_t)count;
    } else if (count == 0 || errno != EINTR) {
      free(bytes);
      return false;
    }
  }
  bytes[size] = 0;
  *contents = (Buffer){bytes, size};
  return true;
}

/* Trust is judged on the open file, so that it cannot be swapped in between. O_NONBLOCK keeps a FIFO from hanging us.
 */
static FileState read_file(const char *path, bool must_trust, Buffer *contents) {
  *contents = (Buffer){0};
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return state_after_error();
  struct stat status;
  FileState state = FILE_UNREADABLE;
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
    if (must_trust && !is_trusted(&status))
      state = FILE_UNTRUSTED;
    else if (read_whole(file, (size_t)status.st_size, contents))
      state = FILE_OK;
  }
  close(file);
  return state;
}

FileState file_read(const char *path, Buffer *contents) { return read_file(path, false, contents); }
FileState file_read_trusted(const char *path, Buffer *contents) { return read_file(path, true, contents); }

bool file_append(const char *path, Buffer contents) {
  int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return false;
  bool is_whole = write(file, contents.bytes, contents.size) == (ssize_t)contents.size;
  return close(file) == 0 && is_whole;
}

/* Such a lock lasts while the file is open, and a mapping keeps it open without taking a descriptor. */
Lease *lease_take(const char *path, uint64_t offset) {
  int file = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644);
  if (file < 0) return NULL;
  struct flock range = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = (off_t)offset, .l_len = 1};
  void *mapping = fcntl(file, F_OFD_SETLK, &range) == 0 ? mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  return mapping == MAP_FAILED ? NULL : mapping;
}

void lease_release(Lease *lease) {
  if (lease) munmap(lease, 1);
}

FILE *file_open_to_append(const char *path) { return fopen(path, "ae"); }

void directory_list(const char *path, void (*visit)(const char *name, void *data), void *data) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    if (entries[i]->d_name[0] != '.') visit(entries[i]->d_name, data);
    free(entries[i]);
  }
  free(entries);
}

bool directory_create(const char *path) {
  char parent[PATH_SIZE];
  if (!format_path(parent, "%s", path)) return false;
  for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(parent, 0755);
    *slash = '/';
  }
  return mkdir(path, 0755) == 0;
}
