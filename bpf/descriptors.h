// The current process's open files and sockets.
#pragma once

#include "portability.h"

enum { kDescriptorsInWord = 64 };

static __always_inline struct file* FileOfDescriptor(__u32 descriptor) {
  struct fdtable* table = LOAD(CurrentTask(), files, fdt);
  struct file* file = NULL;
  if (descriptor < LOAD(table, max_fds))
    bpf_probe_read_kernel(&file, sizeof(void*), LOAD(table, fd) + descriptor);
  return file;
}

// The address of its struct sock, or 0 unless it is an IPv4 or IPv6 socket.
__noinline __u64 InetSocketOf(__u32 descriptor) {
  struct file* file = FileOfDescriptor(descriptor);
  if (!file || (BPF_CORE_READ(file, f_inode, i_mode) & kModeTypeMask) != kModeSocket) return 0;
  struct socket* socket = BPF_CORE_READ(file, private_data);
  struct sock* sock = BPF_CORE_READ(socket, sk);
  const __u16 family = BPF_CORE_READ(sock, __sk_common.skc_family);
  return family == kFamilyInet || family == kFamilyInet6 ? (__u64)sock : 0;
}
