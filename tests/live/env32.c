// A 32-bit program that prints its environment, and fails unless the auxiliary vector follows that.
#include "call32.h"

enum { kExit = 1, kWrite = 4, kPageSizeTag = 6 };

void Print(long* stack) {
  char** variable = (char**)stack + stack[0] + 2;
  for (; *variable; ++variable) {
    for (char* letter = *variable; *letter; ++letter) Call(kWrite, 1, (long)letter, 1, 0);
    Call(kWrite, 1, (long)"\n", 1, 0);
  }
  long* pair = (long*)variable + 1;
  while (pair[0] != 0 && pair[0] != kPageSizeTag) pair += 2;
  Call(kExit, pair[1] != 4096, 0, 0, 0);
}

START(Print);
