// What the BPF programs and user space agree on. A record is a fixed head, then tagged fields.
#pragma once

#include <linux/types.h>

#include "arch.h"
#include "protection_abi.h"

enum ScopeKind { kScopeTree, kScopeCgroup, kScopeHost };

// One byte of marks for each thread group id, inherited across fork except for kMarkAgent.
enum { kPidLimit = 4 * 1024 * 1024 };  // The kernel's PID_MAX_LIMIT.
enum { kMarkInTree = 1, kMarkUnfiltered = 2, kMarkAgent = 4 };
// It may hold a UDP socket or one to a name server, so its reads and writes are worth a look.
enum { kMarkDatagrams = 8 };
// It has had its share of the history: see story.h. Not inherited either.
enum { kMarkReadsTold = 16, kMarkWritesTold = 32 };

// Another byte for each, also inherited: which Project its agent works in.
enum { kProjectUnknown, kNoAgent, kFirstProject, kProjectIds = 256 };
enum { kMaxProjectPath = 256 };

struct Project {
  __u64 size;                           // Of `forward`. `reversed` is one byte shorter.
  __u64 forward[kMaxProjectPath / 8];   // "/srv/app/"
  __u64 reversed[kMaxProjectPath / 8];  // "app\0srv\0"
};

// Each hook is loaded up to kHookCopies times: see copies.h.
enum { kHookCopies = 4 };
enum HookId {
  kHookList,
  kHookFork,
  kHookExit,
  kHookExec,
  kHookSyscallExit,
  kHookSyscallEnter,
  kHookMark,
  kHookFileOpen,
  kHookStreamConnect,
  kHookDatagramConnect,
  kHookSocketConnect,
  kHookSend,
  kHookSend6,
  kHookReceive,
  kHookReceive6,
  kHookUnlink,
  kHookRmdir,
  kHookRename,
  kHookLink,
  kHookSymlink,
  kHookUnlinkEnd,
  kHookRmdirEnd,
  kHookRenameEnd,
  kHookLinkEnd,
  kHookSymlinkEnd,
  kHookPtrace,
  kHookPtrace32,
  kHookVmRead,
#ifdef VM_READ32_FUNCTION
  kHookVmRead32,
#endif
  kHookIds,
  kFirstFexitHook = kHookFileOpen,
};

enum RecordType {
  kRecordFork,
  kRecordExec,
  kRecordExit,
  kRecordOpen,
  kRecordEnviron,
  kRecordConnect,
  kRecordChunk,
  kRecordForker,  // A TaskRecord of the parent, before a fork's. Only for the audit.
  kRecordFlood,   // A RecordHead of a process whose flow is losing records.
  kRecordChange,
  kRecordMemory,
  kRecordDns,
  kRecordTypes,
};

// `tgid` and `start` identify a process for the life of the boot.
struct ProcessRef {
  __u64 start;  // Nanoseconds since boot.
  __u32 tgid;   // In the initial PID namespace.
  __u32 pid;    // In the sensor's; 0 if it has none there.
};

// While the ring is backed up, a record's bytes are charged to nested accounts: its process, its
// flow and its group. A group is an agent, or a process older than the sensor, with its
// descendants. A flow is one child of that process, such as a tool run, with its descendants. Each
// kind of record has accounts of its own, so that a flood of opens can't hide an exec.
enum AccountLevel { kLevelProcess, kLevelFlow, kLevelGroup, kAccountLevels };

struct RingCharge {
  __u32 owners[kAccountLevels];  // Set if any level is charged, and in a chunk.
  __u16 kind;                    // A RecordType.
  __u16 levels;                  // How many were charged. User space refunds them as it reads.
};

// The accounts are a count-min sketch: one is over its share only if its cell in each row is.
enum { kAccountRows = 2, kAccountColumns = 1 << 12 };

struct Account {
  __u32 bytes;
  __u32 held_until;
};

static inline __u32 AccountColumn(const struct RingCharge* charge, __u32 level, __u32 row) {
  __u64 hash =
      ((__u64)charge->owners[level] << 16 | charge->kind << 2 | level) * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
  return hash >> (row == 0 ? 52 : 40) & (kAccountColumns - 1);
}

enum { kMaxFloods = 1024 };

// By flow, or by group if many of its flows flood together.
struct Flood {
  __u64 dropped;
  __u32 announced_at;
  __u32 unused;
};

struct RecordHead {
  __u32 type;
  __u32 uid;
  __u64 time;     // Nanoseconds since boot.
  __u64 exec_id;  // Grows with each exec, so a lost exec shows in the next record.
  struct ProcessRef self;
  struct ProcessRef parent;
  struct RingCharge charge;
};

enum { kMaxGroups = 32 };
enum { kNoProc = 0xffff, kSeveralNamespaces = 0 };

// What a process may do and see.
struct Confinement {
  __u64 capabilities;  // Effective, within its own user namespace.
  __u64 permitted_capabilities;
  __u64 root_inode;
  __u32 root_device;
  __u32 uid;
  __u32 real_uid;
  __u32 gid;
  __u32 session_id;
  __u32 inner_pid;  // In its own PID namespace.
  __u32 mount_ns;
  __u32 pid_ns;
  __u32 pid_ns_level;
  // Only for the audit: the outermost PID namespace whose procfs it has, or can uncover.
  __u32 proc_ns;        // Or kSeveralNamespaces, of one level.
  __u32 proc_ns_level;  // Or kNoProc.
  __u32 net_ns;
  __u32 user_ns;
  __u32 user_ns_level;  // 0 in the host's.
  __u32 no_new_privs;
  __u32 seccomp_mode;
  __u32 seccomp_filters;
  __u32 protection;  // Its marks: see protection_abi.h.
  __u32 group_count;
  __u32 groups[kMaxGroups];
};

// For a fork, and from the task iterator for a process that is already running.
struct TaskRecord {
  struct RecordHead head;
  struct Confinement confinement;
  __u64 parent_in_scope;  // Of a fork. The child may have been born into another cgroup.
};

struct ExecRecord {
  struct RecordHead head;
  struct Confinement confinement;
  __u32 argv_size;  // Before any cut.
  __u32 environment_size;
  __u32 exe_unlinked;
  __u16 socket_input;
  __u16 is_traced;
  __u64 program_key;  // Stands for the program's file, name and folder. Never 0.
  struct HoldTicket hold;
};

// Waking the reader costs more than handling an exec. So while execs come in a burst, it looks for
// records by its own clock, and is not woken for a program that it has called plain: no interpreter
// and no agent. Agents' trees and the rest of the host have bursts of their own.
enum ExecOrigin { kOutsideAgents, kUnderAgent, kExecOrigins };
enum { kPlainPrograms = 1024 };

struct ExecBatching {
  __u32 in_burst[kExecOrigins];
  __u64 plain_programs[kPlainPrograms];  // Each key is at PlainProgramSlot().
};

static inline __u32 PlainProgramSlot(__u64 key) { return key >> 32 & (kPlainPrograms - 1); }

enum { kAccessRead = 1, kAccessWrite = 2, kAccessCreate = 4 };
// Only in the file filter. The last two count outside the agent's project.
enum { kAccessDelete = 8, kAccessRename = 16, kAccessLink = 32 };
enum { kAccessDeleteOutside = 64, kAccessNameOutside = 128, kAccessAny = 255 };

struct OpenRecord {
  struct RecordHead head;
  struct ProcessRef target;  // Of an environ file.
  __u16 target_is_init;      // It is PID 1 of the opener's PID namespace.
  __u16 guard;               // A GuardAction.
  __u16 access;
  __u16 denied;
  char thread_name[16];  // Padded with NULs.
};

enum ChangeKind { kChangeDelete, kChangeRename, kChangeExchange, kChangeLink, kChangeSymlink };

// A delete, rename or link. Each of its paths is a spelling, and the folder that it starts from.
struct ChangeRecord {
  struct RecordHead head;
  __u32 size;  // With its fields.
  __u8 kind;
  __u8 denied;
  __u8 follows_link;    // The old path's last name is followed too.
  __u8 only_if_linked;  // As it is spelt, no rule wants it.
};

enum MemoryMethod { kMemoryFile, kMemoryPtrace, kMemoryVmRead, kMemoryVmWrite };

// A way into another process's memory.
struct MemoryRecord {
  struct RecordHead head;
  struct ProcessRef target;
  __u8 target_is_init;
  __u8 stopped_target;  // By PTRACE_ATTACH, whose caller the guard has killed.
  __u16 guard;          // A GuardAction.
  __u16 method;
  __u16 denied;
};

enum ConnectOutcome { kConnectSucceeded, kConnectPending, kConnectFailed };

struct ConnectRecord {
  struct RecordHead head;
  __u8 address[16];
  __u16 family;
  __u16 port;  // Network order.
  __u16 protocol;
  __u16 outcome;
};

enum { kMaxDnsBytes = 1024 };

// What was sent to port 53, or received from there.
struct DnsRecord {
  struct ConnectRecord server;
  __u32 size;
  __u16 received;
  __u16 cut;
  char bytes[2 * kMaxDnsBytes];  // The verifier must see that any offset plus any size fits.
};

// Paths and cgroups are lists of names, the leaf first, each ending in NUL.
enum FieldTag {
  kTagExe,
  kTagCwd,
  kTagShebangScript,
  kTagCgroup,
  kTagArgv,
  kTagEnvironment,
  kTagPath,           // Of the opened file.
  kTagRequestedPath,  // The caller's string.
  kTagFolder,         // Where that starts from.
  kTagNewRequestedPath,
  kTagNewFolder,
  kTagHardLink,   // Another path of the opened file.
  kTagExeCalled,  // The caller's string, or that of a script's first line.
  kFieldTags,
};

struct FieldHead {
  __u16 tag;
  __u16 cut;
  __u32 size;
};

enum { kMaxPath = 4096 };
enum { kChunkSize = 16 * 1024, kMaxChunks = 512 };  // 8 MiB: more than the kernel lets exec take.

// A piece of an argv or environment too long for its exec record, which follows the pieces.
struct ChunkRecord {
  struct RecordHead head;
  __u32 tag;
  __u32 offset;
  __u32 size;
  __u32 unused;
  char bytes[kChunkSize];
};

// The file filter is a table of access bits. An open passes if a slot of any name in its path has
// its bit. Collisions only let too much through. A `word` is up to 8 bytes of a name,
// little-endian.
enum { kFilterSlots = 1 << 16, kFilterPrefix = 4, kFilterSuffix = 3 };

static inline __u32 FilterSlot(__u64 word, __u64 salt) {
  const __u64 ignore_case = 0x2020202020202020;
  return (((word | ignore_case) + salt) * 0x9E3779B97F4A7C15) >> 48;
}
static inline __u32 NameSlot(__u64 word, __u32 length) {
  return FilterSlot(word, (__u64)length << 8);
}
static inline __u32 PrefixSlot(__u64 word) { return FilterSlot(word & 0xFFFFFFFF, 1); }
static inline __u32 SuffixSlot(__u64 word) { return FilterSlot(word & 0xFFFFFF, 2); }

struct FileFilter {
  __u8 slots[kFilterSlots];
  __u8 pass_all;   // Access bits that need no clue.
  __u8 by_name;    // Access bits that some slot has.
  __u8 by_suffix;  // Access bits that some suffix slot has.
  __u8 connects;
  __u8 dns_queries;
  __u8 process_accesses;
};
