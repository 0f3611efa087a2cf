#pragma once

#include "capture/capture.h"

namespace picket {

// When a hook's spare copies are attached, on a kernel that needs them.
enum class Spares { kNone, kAtStart, kOnceSkipped };

struct Hook {
  HookId id;
  const char* program;
  const char* place;
  const char* sees;
  HookPath path;  // kBest: it belongs to both.
  Spares spares = Spares::kAtStart;
  bool essential = false;             // The scope depends on it.
  const char* later_place = nullptr;  // Its name since Linux 7.0.
  bool optional = false;
  bool protects = false;  // Loaded only to enforce.
};

// A kernel that runs no 32-bit code lacks these places, and nothing is missed.
constexpr Hook For32BitCode(HookId id, const char* program, const char* place, const char* sees) {
  return {id, program, place, sees, HookPath::kFexit, Spares::kNone, false, nullptr, true};
}

constexpr Hook Single(HookId id, const char* program, const char* place, const char* sees,
                      const char* later_place = nullptr) {
  return {id, program, place, sees, HookPath::kFexit, Spares::kNone, false, later_place};
}

constexpr Hook ForProtection(HookId id, const char* program, const char* place, const char* sees,
                             Spares spares) {
  return {id, program, place, sees, HookPath::kBest, spares, true, nullptr, false, true};
}

inline constexpr Hook kHooks[] = {
    {kHookList, "list_processes", "iter/task", "running processes", HookPath::kBest, Spares::kNone,
     true},
    {kHookFork, "on_fork", "sched_process_fork", "forks", HookPath::kBest, Spares::kAtStart, true},
    {kHookExit, "on_exit", "sched_process_exit", "exits", HookPath::kBest},
    {kHookExec, "on_exec", "sched_process_exec", "execs", HookPath::kBest},
    {kHookSyscallExit, "on_syscall_exit", "sys_exit",
     "opens, connects, queries, file changes and memory reads", HookPath::kTracepoint,
     Spares::kOnceSkipped},
    ForProtection(kHookSyscallEnter, "on_syscall_enter", "sys_enter",
                  "reads of other processes as they begin", Spares::kOnceSkipped),
    ForProtection(kHookMark, "mark_process", "raw_tp", "held programs", Spares::kNone),
    {kHookFileOpen, "on_file_open", "path_openat", "opens", HookPath::kFexit, Spares::kOnceSkipped},
    {kHookStreamConnect, "on_stream_connect", "inet_stream_connect", "TCP connects",
     HookPath::kFexit},
    {kHookDatagramConnect, "on_datagram_connect", "inet_dgram_connect", "UDP connects",
     HookPath::kFexit},
    {kHookSocketConnect, "on_socket_connect", "security_socket_connect", "refused connects",
     HookPath::kFexit},
    {kHookSend, "on_send", "inet_sendmsg", "IPv4 datagrams and queries", HookPath::kFexit,
     Spares::kOnceSkipped},
    {kHookSend6, "on_send6", "inet6_sendmsg", "IPv6 datagrams and queries", HookPath::kFexit,
     Spares::kOnceSkipped},
    {kHookReceive, "on_receive", "inet_recvmsg", "DNS answers over IPv4", HookPath::kFexit,
     Spares::kOnceSkipped},
    {kHookReceive6, "on_receive6", "inet6_recvmsg", "DNS answers over IPv6", HookPath::kFexit,
     Spares::kOnceSkipped},
    Single(kHookUnlink, "on_unlink", "security_path_unlink", "deleted files"),
    Single(kHookRmdir, "on_rmdir", "security_path_rmdir", "deleted folders"),
    Single(kHookRename, "on_rename", "security_path_rename", "renames"),
    Single(kHookLink, "on_link", "security_path_link", "hard links"),
    Single(kHookSymlink, "on_symlink", "security_path_symlink", "symbolic links"),
    Single(kHookUnlinkEnd, "on_unlink_end", "do_unlinkat", "deleted files", "filename_unlinkat"),
    Single(kHookRmdirEnd, "on_rmdir_end", "do_rmdir", "deleted folders", "filename_rmdir"),
    Single(kHookRenameEnd, "on_rename_end", "do_renameat2", "renames", "filename_renameat2"),
    Single(kHookLinkEnd, "on_link_end", "do_linkat", "hard links", "filename_linkat"),
    Single(kHookSymlinkEnd, "on_symlink_end", "do_symlinkat", "symbolic links",
           "filename_symlinkat"),
    Single(kHookPtrace, "on_ptrace", PTRACE_FUNCTION, "ptrace"),
    For32BitCode(kHookPtrace32, "on_ptrace32", PTRACE32_FUNCTION, "32-bit ptrace"),
    Single(kHookVmRead, "on_vm_read", VM_READ_FUNCTION, "process_vm_readv"),
#ifdef VM_READ32_FUNCTION
    For32BitCode(kHookVmRead32, "on_vm_read32", VM_READ32_FUNCTION, "32-bit process_vm_readv"),
#endif
};
static_assert(std::size(kHooks) == kHookIds);

}  // namespace picket
