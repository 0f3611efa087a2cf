// The file filter for a path that is text in the scratch buffer, and not a chain of dentries.
#pragma once

#include "file_filter.h"
#include "ring.h"

// A step takes one name, or eight bytes of it. A longer path passes.
enum { kMaxScanSteps = 64 };

static const __u64 kEachByte = 0x0101010101010101;

// How many of the word's bytes come before its first zero.
static __always_inline __u64 BytesBeforeZero(__u64 word) {
  const __u64 zeros = (word - kEachByte) & ~word & kEachByte << 7;
  return ((((zeros & -zeros) - 1) >> 7 & kEachByte) * kEachByte) >> 56;
}

// False at the end. `separators` has the separator in each byte.
__noinline int ScanStep(ScratchHandle handle, __u64 separators) {
  struct Scratch* scratch = ScratchOf(handle);
  if (!scratch) return false;
  struct Scan* scan = &scratch->scan;
  const __u32 run = BytesBeforeZero(ScratchWord(scratch, scan->at) ^ separators);
  __u32 at = scan->at + run;
  if (at >= scan->end) {
    at = scan->end;
  } else if (run == 8) {
    scan->at = at;
    return true;
  }
  const __u32 length = at - scan->name_start;
  if (length > 0) {
    const __u64 word = FirstBytes(ScratchWord(scratch, scan->name_start), length);
    scan->bits |= WordBits(word, length);
    scan->climbs |= word == ('.' << 8 | '.');
    scan->last_word = word;
    ++scan->names;
    if (filter.by_suffix && length >= kFilterSuffix)
      scan->bits |= SlotBits(SuffixSlot(ScratchWord(scratch, at - kFilterSuffix)));
  }
  scan->at = scan->name_start = at + 1;
  return at + 1 < scan->end;
}

// Fills `scratch->scan` from the latest field, and gives the access bits that its names have.
__noinline int ScanField(ScratchHandle handle, __u32 separator) {
  struct Scratch* scratch = ScratchOf(handle);
  if (!scratch) return kAccessAny;
  const __u32 start = scratch->field_start + sizeof(struct FieldHead);
  scratch->scan = (struct Scan){.name_start = start, .at = start, .end = scratch->size};
  const __u64 separators = separator * kEachByte;
  for (int step = 0; step < kMaxScanSteps; ++step) {
    if (!ScanStep(HandleOf(scratch), separators)) return scratch->scan.bits;
  }
  scratch->scan.climbs = true;
  return kAccessAny;
}
