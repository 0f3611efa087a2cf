// The kernel's types, cut down to the members that picket reads. libbpf relocates each access
// against the running kernel's BTF, so nothing here depends on the build host.
#pragma once

#include <linux/bpf.h>
#include <linux/types.h>
#include <stdbool.h>
// libbpf's headers need the types above.
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

// Macros and enums of the kernel, which BTF lacks. They have kept these values since Linux 5.10.
enum { kFmodeRead = 0x1, kFmodeWrite = 0x2, kFmodePath = 0x4000, kFmodeCreated = 0x100000 };
enum { kOpenAccessMode = 03, kOpenWriteOnly = 01, kOpenCreate = 0100, kOpenPath = 010000000 };
enum { kFlagsOpenedForExec = 0x20 };
enum {
  kModeTypeMask = 0170000,
  kModeDirectory = 0040000,
  kModeRegular = 0100000,
  kModeSocket = 0140000
};
enum { kProcMagic = 0x9fa0 };
enum { kTaskKernelThread = 0x00200000, kAtomicNoNewPrivs = 1 };
enum { kErrorPermission = 1, kErrorAccess = 13, kErrorReadOnly = 30, kMaxErrno = 4095 };
enum { kErrorInterrupted = 4, kErrorBrokenPipe = 32, kErrorReset = 104, kErrorRestart = 512 };
enum { kErrorIsConnected = 106, kErrorAlready = 114, kErrorInProgress = 115 };
enum { kFamilyInet = 2, kFamilyInet6 = 10, kSocketDatagram = 2, kSendFastOpen = 0x20000000 };
enum { kProtocolTcp = 6, kProtocolUdp = 17, kProtocolSctp = 132, kProtocolMptcp = 262 };
enum { kTcpSynSent = 2, kTcpSynReceived = 3, kTcpClosed = 7, kTcpListening = 10 };
enum { kAtFdCwd = -100, kAtSymlinkFollow = 0x400, kRenameExchange = 2 };
enum { kPtraceAttach = 16, kPtraceSeize = 0x4206, kPtraceModeAttach = 2 };
enum { kSignalKill = 9, kSignalStop = 19, kPidTypeGroup = 2, kPidTypeSession = 3 };

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
// NOLINTBEGIN(readability-identifier-naming): the names must be the kernel's.

typedef struct {
  __u32 val;
} kuid_t;
typedef struct {
  __u32 val;
} kgid_t;
typedef struct {
  __u64 unread;
} kernel_cap_t;
typedef struct {
  int counter;
} atomic_t;

struct ns_common {
  unsigned int inum;
};
struct mnt_namespace {
  struct mount* root;
  struct ns_common ns;
};
struct xa_node {
  unsigned char shift;
  void* slots[1];
};
struct xarray {
  void* xa_head;
};
struct idr {
  struct xarray idr_rt;
};
struct pid_namespace {
  struct idr idr;
  unsigned int level;
  struct ns_common ns;
};
struct proc_fs_info {
  struct pid_namespace* pid_ns;
};
struct net {
  struct ns_common ns;
};
struct user_namespace {
  int level;
  struct ns_common ns;
};
struct nsproxy {
  struct mnt_namespace* mnt_ns;
  struct net* net_ns;
};

struct list_head {
  struct list_head* next;
};
struct hlist_node {
  struct hlist_node* next;
};
struct hlist_head {
  struct hlist_node* first;
};
struct upid {
  int nr;
  struct pid_namespace* ns;
};
struct pid {
  unsigned int level;
  struct hlist_head tasks[1];
  struct upid numbers[1];
};

struct super_block {
  __u32 s_dev;
  unsigned long s_magic;
  struct dentry* s_root;
  void* s_fs_info;
};
struct inode {
  unsigned short i_mode;
  kuid_t i_uid;
  unsigned long i_ino;
  unsigned int i_nlink;
  struct super_block* i_sb;
  struct hlist_head i_dentry;
};
struct proc_inode {
  struct pid* pid;
  struct inode vfs_inode;
};
struct qstr {
  __u32 hash;
  __u32 len;
  const unsigned char* name;
};
struct dentry {
  struct dentry* d_parent;
  struct qstr d_name;
  struct inode* d_inode;
  struct super_block* d_sb;
  struct hlist_node d_alias;
  unsigned char d_iname[8];  // A short name, in place.
};
struct dentry___since_6_14 {
  union shortname_store {
    unsigned long words[1];
  } d_shortname;
};
struct dentry___with_union {
  union {
    struct hlist_node d_alias;
  } d_u;
};
struct vfsmount {
  struct dentry* mnt_root;
};
struct mount {
  struct mount* mnt_parent;
  struct dentry* mnt_mountpoint;
  struct vfsmount mnt;
  struct list_head mnt_mounts;
  struct list_head mnt_child;
};
struct path {
  struct vfsmount* mnt;
  struct dentry* dentry;
};
struct file {
  unsigned int f_mode;
  unsigned int f_flags;
  struct path f_path;
  struct inode* f_inode;
  void* private_data;
};
struct fdtable {
  unsigned int max_fds;
  struct file** fd;
  unsigned long* open_fds;
};
struct files_struct {
  atomic_t count;
  struct fdtable* fdt;
  struct file* fd_array[1];  // The table, until it has had to grow.
};
struct fs_struct {
  struct path root;
  struct path pwd;
};
struct filename {
  const char* name;
};
struct nameidata {
  struct filename* name;
  int total_link_count;
  int dfd;
};
struct open_flags {
  int open_flag;
};

struct sock_common {
  __u32 skc_daddr;
  __u16 skc_dport;
  unsigned short skc_family;
  unsigned char skc_state;
  struct in6_addr {
    __u8 unread;
  } skc_v6_daddr;
};
struct sock {
  struct sock_common __sk_common;
  struct socket* sk_socket;
  __u16 sk_type;
  __u16 sk_protocol;
  int sk_err;
};
struct socket {
  struct file* file;
  struct sock* sk;
};
enum iter_type { ITER_IOVEC, ITER_UBUF };
struct iov_iter {
  __u8 iter_type;
  unsigned long iov_offset;
  const struct kvec*
      kvec;  // In a union with the user's buffer or vector, whose names have changed.
};
struct msghdr {
  void* msg_name;
  int msg_namelen;
  struct iov_iter msg_iter;
  unsigned int msg_flags;
};

struct kernfs_node {
  struct kernfs_node* parent;
  const char* name;
  __u64 id;
};
struct kernfs_node___since_6_15 {
  struct kernfs_node* __parent;
};
struct cgroup {
  struct kernfs_node* kn;
  int level;
  struct cgroup* ancestors[1];  // Since Linux 6.1.
};
struct cgroup_subsys_state {
  struct cgroup* cgroup;
};
enum cgroup_subsys_id { pids_cgrp_id };
struct css_set {
  struct cgroup_subsys_state* subsys[1];
  struct cgroup* dfl_cgrp;
};

struct group_info {
  int ngroups;
  kgid_t gid[1];
};
struct cred {
  kuid_t uid;
  kuid_t euid;
  kgid_t egid;
  kernel_cap_t cap_permitted;
  kernel_cap_t cap_effective;
  struct user_namespace* user_ns;
  struct group_info* group_info;
};
struct seccomp {
  int mode;
  atomic_t filter_count;
};
struct signal_struct {
  atomic_t live;
  struct pid* pids[4];
};
struct mm_struct {
  unsigned long start_stack, arg_start, arg_end, env_start, env_end;
  struct file* exe_file;
};
struct linux_binprm {
  const char* filename;
  const char* interp;
};

struct task_struct {
  unsigned int flags;
  unsigned int ptrace;
  unsigned long atomic_flags;
  unsigned long min_flt, maj_flt;
  int pid;
  int tgid;
  __u64 start_boottime;
  __u64 self_exec_id;
  unsigned int sessionid;
  struct task_struct* real_parent;
  struct task_struct* group_leader;
  struct pid* thread_pid;
  struct hlist_node pid_links[1];
  const struct cred* cred;
  struct mm_struct* mm;
  struct fs_struct* fs;
  struct files_struct* files;
  struct nsproxy* nsproxy;
  struct signal_struct* signal;
  struct seccomp seccomp;
  struct css_set* cgroups;
};

struct thread_info;

struct bpf_iter_meta {
  struct seq_file* seq;
};
struct bpf_iter__task {
  struct bpf_iter_meta* meta;
  struct task_struct* task;
};

// NOLINTEND(readability-identifier-naming)
#pragma clang attribute pop

#define OFFSET_OF(type, member) bpf_core_field_offset(((type*)0)->member)
#define CONTAINER_OF(pointer, type, member) ((type*)((char*)(pointer) - OFFSET_OF(type, member)))

// It is the task's first member. The architecture's header defines it.
static __always_inline struct thread_info* ThreadInfoOf(struct task_struct* task) {
  return (void*)task;
}

static __always_inline bool IsRefusal(long result) {
  return result == -kErrorAccess || result == -kErrorPermission || result == -kErrorReadOnly;
}

// The same address as a plain number, which the verifier lets us pass on and compute with.
static __always_inline __u64 Address(const void* pointer) {
  __u64 address = 0;
  bpf_probe_read_kernel(&address, sizeof address, &pointer);
  return address;
}
