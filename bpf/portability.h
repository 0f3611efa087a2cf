// The programs are built twice. With BASIC_KERNEL they do without what came after Linux 5.10: a
// typed current task, its storage, atomics that return a value, and pointers as the arguments of a
// global function. Most of what differs is here.
#pragma once

#include "kernel.h"

#ifdef BASIC_KERNEL

static __always_inline struct task_struct* CurrentTask(void) {
  return (void*)bpf_get_current_task();
}
static __always_inline __u32 CurrentTgid(void) { return bpf_get_current_pid_tgid() >> 32; }

#define LOAD(...) BPF_CORE_READ(__VA_ARGS__)

// Verified anew for each call.
#define TAKES_POINTER static __attribute__((unused)) __noinline

// Two that try at once may both fail.
static __always_inline bool TryLock(__u64* lock) {
  __sync_fetch_and_add(lock, 1);
  if (*(volatile __u64*)lock == 1) return true;
  __sync_fetch_and_add(lock, -1);
  return false;
}
static __always_inline void Unlock(__u64* lock) { __sync_fetch_and_add(lock, -1); }

// `lock` keeps out other hooks, but not user space.
static __always_inline bool SwapIfEqual(__u64* place, __u64 expected, __u64 value, __u64* lock) {
  if (!TryLock(lock)) return false;
  const bool equal = *(volatile __u64*)place == expected;
  if (equal) *(volatile __u64*)place = value;
  Unlock(lock);
  return equal;
}

static __always_inline void Publish(__u64* place, __u64 value) { *(volatile __u64*)place = value; }

static __always_inline void SetBits(__u8* bytes, __u32 index, __u8 bits, bool value) {
  bytes[index] = value ? bytes[index] | bits : bytes[index] & ~bits;
}

#else

static __always_inline struct task_struct* CurrentTask(void) { return bpf_get_current_task_btf(); }
static __always_inline __u32 CurrentTgid(void) { return CurrentTask()->tgid; }

// LOAD(task, files, fdt) is task->files->fdt, for a pointer that may be from CurrentTask().
#define LOAD(pointer, ...) \
  LOAD_BY_COUNT(__VA_ARGS__, LOAD4, LOAD3, LOAD2, LOAD1)(pointer, __VA_ARGS__)
#define LOAD_BY_COUNT(a, b, c, d, macro, ...) macro
// NOLINTBEGIN(bugprone-macro-parentheses): these are members' names.
#define LOAD1(pointer, a) ((pointer)->a)
#define LOAD2(pointer, a, b) ((pointer)->a->b)
#define LOAD3(pointer, a, b, c) ((pointer)->a->b->c)
#define LOAD4(pointer, a, b, c, d) ((pointer)->a->b->c->d)
// NOLINTEND(bugprone-macro-parentheses)

#define TAKES_POINTER __noinline

static __always_inline bool TryLock(__u64* lock) { return !__sync_lock_test_and_set(lock, true); }
static __always_inline void Unlock(__u64* lock) { *lock = false; }

static __always_inline bool SwapIfEqual(__u64* place, __u64 expected, __u64 value,
                                        __u64* lock __attribute__((unused))) {
  return __sync_val_compare_and_swap(place, expected, value) == expected;
}

static __always_inline void Publish(__u64* place, __u64 value) {
  __sync_lock_test_and_set(place, value);
}

// User space may set other bits of the byte meanwhile.
static __always_inline void SetBits(__u8* bytes, __u32 index, __u8 bits, bool value) {
  __u32* word = (__u32*)&bytes[index & ~3U];
  const __u32 mask = (__u32)bits << index % 4 * 8;
  value ? __sync_fetch_and_or(word, mask) : __sync_fetch_and_and(word, ~mask);
}

#endif
