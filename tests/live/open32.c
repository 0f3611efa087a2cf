// A 32-bit program that opens its own environ file by open, openat and openat2.
#include "call32.h"

enum { kExit = 1, kOpen = 5, kOpenat = 295, kOpenat2 = 437, kCurrentFolder = -100 };

void _start(void) {
  static const unsigned long long how[3];
  const long path = (long)"/proc/self/environ";
  const int failures = (Call(kOpen, path, 0, 0, 0) < 0) +
                       (Call(kOpenat, kCurrentFolder, path, 0, 0) < 0) +
                       (Call(kOpenat2, kCurrentFolder, path, (long)how, sizeof how) < 0);
  Call(kExit, failures, 0, 0, 0);
}
