#include "amdkfd/svm.h"
#include "support/host.h"

#include <errno.h>
#include <sys/mman.h>

/* An attribute that was set on a range. Later ones override earlier ones. */
typedef struct {
  uint64_t start, end;
  struct kfd_ioctl_svm_attribute attribute;
} Setting;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Setting *settings;
static size_t setting_count;

bool is_host_range(uint64_t start, uint64_t size) {
  uint64_t in_page = start % page_size();
  return msync((void *)(start - in_page), size + in_page, MS_ASYNC) == 0;
}

/* Its regions are the only ones with no owner. */
static bool is_svm(const Region *region) { return !region->owner; }
static uint64_t end_of(const Region *region) { return region->address + region->size; }

static void add_region(uint64_t start, uint64_t end) {
  if (start >= end) return;
  region_add((Region){start, end - start, (uint8_t *)start, READABLE | WRITABLE | ON_HOST, .access_mask = UINT32_MAX});
}

/* Fills the gaps between the regions that are there. Those stay, since a kernel may be using them. */
static void grant(uint64_t start, uint64_t end) {
  for (Region next; start < end; start = end_of(&next)) {
    if (!region_next(start, &next)) next = (Region){.address = end};
    add_region(start, smaller(next.address, end));
  }
}

static void revoke_range(uint64_t start, uint64_t end) {
  Region next;
  for (uint64_t at = start; at < end && region_next(at, &next) && next.address < end; at = end_of(&next))
    if (is_svm(&next)) region_cut(next.address, larger(start, next.address), smaller(end, end_of(&next)));
}

static bool is_access(uint32_t type) {
  return type >= KFD_IOCTL_SVM_ATTR_ACCESS && type <= KFD_IOCTL_SVM_ATTR_NO_ACCESS;
}

static bool is_flags(uint32_t type) {
  return type == KFD_IOCTL_SVM_ATTR_SET_FLAGS || type == KFD_IOCTL_SVM_ATTR_CLR_FLAGS;
}

/* Whether two attributes are about the same thing: one GPU's access, the same flags, or one other property. */
static bool are_rivals(struct kfd_ioctl_svm_attribute a, struct kfd_ioctl_svm_attribute b) {
  if (is_access(a.type)) return is_access(b.type) && a.value == b.value;
  return is_flags(a.type) ? is_flags(b.type) && a.value == b.value : a.type == b.type;
}

/* Drops the settings within a range: the rivals of `attribute`, or with none, all. */
static void forget(uint64_t start, uint64_t end, const struct kfd_ioctl_svm_attribute *attribute) {
  size_t kept = 0;
  for (const Setting *each = settings; each && each < settings + setting_count; each++) {
    bool is_within = each->start >= start && each->end <= end;
    if (!is_within || (attribute && !are_rivals(*attribute, each->attribute))) settings[kept++] = *each;
  }
  setting_count = kept;
}

/* Every GPU may reach a range that any has been given. */
static void set(uint64_t start, uint64_t end, struct kfd_ioctl_svm_attribute attribute) {
  forget(start, end, &attribute);
  settings = grow(settings, setting_count, sizeof *settings);
  settings[setting_count++] = (Setting){start, end, attribute};
  if (is_access(attribute.type) && attribute.type != KFD_IOCTL_SVM_ATTR_NO_ACCESS) grant(start, end);
}

/* For access, the question's value names a GPU, and the answer is in the type. */
static void get(uint64_t address, struct kfd_ioctl_svm_attribute *question) {
  struct kfd_ioctl_svm_attribute found = {KFD_IOCTL_SVM_ATTR_NO_ACCESS, KFD_IOCTL_SVM_LOCATION_UNDEFINED};
  uint32_t flags = KFD_IOCTL_SVM_FLAG_HOST_ACCESS | KFD_IOCTL_SVM_FLAG_COHERENT;
  for (const Setting *each = settings; each && each < settings + setting_count; each++) {
    if (address < each->start || address >= each->end) continue;
    if (each->attribute.type == KFD_IOCTL_SVM_ATTR_SET_FLAGS) flags |= each->attribute.value;
    if (each->attribute.type == KFD_IOCTL_SVM_ATTR_CLR_FLAGS) flags &= ~each->attribute.value;
    if (are_rivals(*question, each->attribute)) found = each->attribute;
  }
  if (is_access(question->type))
    question->type = found.type;
  else if (is_flags(question->type))
    question->value = question->type == KFD_IOCTL_SVM_ATTR_SET_FLAGS ? flags : ~flags;
  else
    question->value = found.value;
}

int svm_ioctl(struct kfd_ioctl_svm_args *args) {
  if (!is_host_range(args->start_addr, args->size)) return EFAULT;
  pthread_mutex_lock(&lock);
  for (uint32_t i = 0; i < args->nattr; i++) {
    if (args->op == KFD_IOCTL_SVM_OP_SET_ATTR)
      set(args->start_addr, args->start_addr + args->size, args->attrs[i]);
    else
      get(args->start_addr, &args->attrs[i]);
  }
  pthread_mutex_unlock(&lock);
  return 0;
}

bool svm_give_way_to(Region region) {
  pthread_mutex_lock(&lock);
  forget(region.address, end_of(&region), NULL);
  revoke_range(region.address, end_of(&region));
  bool fits = region_add(region);
  pthread_mutex_unlock(&lock);
  return fits;
}
