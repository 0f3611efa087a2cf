// System calls for the 32-bit test programs, which have no C library: x86, or Arm.
#pragma once

#ifdef __arm__
#define START(function) __asm__(".globl _start\n_start: mov r0, sp\nbl " #function)

static long Call(long number, long first, long second, long third, long fourth) {
  register long r7 __asm__("r7") = number, r0 __asm__("r0") = first, r1 __asm__("r1") = second;
  register long r2 __asm__("r2") = third, r3 __asm__("r3") = fourth;
  __asm__ volatile("svc 0" : "+r"(r0) : "r"(r7), "r"(r1), "r"(r2), "r"(r3) : "memory");
  return r0;
}
#else
// `function` gets the stack pointer, which is at argc.
#define START(function) __asm__(".globl _start\n_start: push %esp\ncall " #function)

static long Call(long number, long first, long second, long third, long fourth) {
  long result;
  __asm__ volatile("int $0x80"
                   : "=a"(result)
                   : "a"(number), "b"(first), "c"(second), "d"(third), "S"(fourth)
                   : "memory");
  return result;
}
#endif
