// A 32-bit program that prints its environment, and fails unless the auxiliary vector follows that.
enum { kExit = 1, kWrite = 4, kPageSizeTag = 6 };

static void Call(long number, long first, long second, long third) {
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second), "d"(third) : "memory");
}

void Print(long* stack) {
  char** variable = (char**)stack + stack[0] + 2;
  for (; *variable; ++variable) {
    for (char* letter = *variable; *letter; ++letter) Call(kWrite, 1, (long)letter, 1);
    Call(kWrite, 1, (long)"\n", 1);
  }
  long* pair = (long*)variable + 1;
  while (pair[0] != 0 && pair[0] != kPageSizeTag) pair += 2;
  Call(kExit, pair[1] != 4096, 0, 0);
}

__asm__(".globl _start\n_start: push %esp\ncall Print");
