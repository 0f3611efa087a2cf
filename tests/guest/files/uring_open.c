// Opens the file argv[1] through io_uring, so that no open syscall is made.
#include <fcntl.h>
#include <linux/io_uring.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void* Map(int ring, off_t part) {
  return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part);
}

int main(int argc, char** argv) {
  struct io_uring_params layout = {0};
  const int ring = syscall(SYS_io_uring_setup, 1, &layout);
  if (argc != 2 || ring < 0) return 2;
  char* queues = Map(ring, IORING_OFF_SQ_RING);
  struct io_uring_sqe* request = Map(ring, IORING_OFF_SQES);
  *request =
      (struct io_uring_sqe){.opcode = IORING_OP_OPENAT, .fd = AT_FDCWD, .addr = (uintptr_t)argv[1]};
  *(uint32_t*)(queues + layout.sq_off.tail) = 1;
  if (syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) != 1) return 2;
  const int result = ((struct io_uring_cqe*)(queues + layout.cq_off.cqes))->res;
  if (result < 0) fprintf(stderr, "%s: %s\n", argv[1], strerror(-result));
  return result < 0;
}
