// The least that a sensor on the raw sys_exit tracepoint can do. Neither program reports anything.
#include "arch.h"

char kLicense[] SEC("license") = "GPL";

const volatile __u32 watched_uid = 0;
__u64 names_found;

enum { kNameSize = 32 };

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 64);
  __type(key, char[kNameSize]);
  __type(value, __u8);
} names SEC(".maps");

SEC("tp_btf/sys_exit")
int empty(void) { return 0; }

SEC("tp_btf/sys_exit")
int look_up_name(__u64* ctx) {
  const long descriptor = (long)ctx[1];
  if ((MeaningsOf((void*)ctx[0], kSyscalls) & 0xFF) != kSysOpenat || descriptor < 0) return 0;
  struct task_struct* task = bpf_get_current_task_btf();
  if (task->cred->euid.val != watched_uid) return 0;
  struct file* file = NULL;
  bpf_probe_read_kernel(&file, sizeof(void*), task->files->fdt->fd + descriptor);
  char name[kNameSize] = {};
  bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(file, f_path.dentry, d_name.name));
  if (bpf_map_lookup_elem(&names, name)) ++names_found;
  return 0;
}
