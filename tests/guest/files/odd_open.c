// Opens a file with no open syscall: odd-open io_uring|io_uring_worker|handle FILE
#define _GNU_SOURCE
#include <errno.h>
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

// These give a descriptor, or a negative errno.
static int OpenThroughRing(const char* path, int flags) {
  struct io_uring_params layout = {0};
  const int ring = syscall(SYS_io_uring_setup, 1, &layout);
  if (ring < 0) return -errno;
  char* queues = Map(ring, IORING_OFF_SQ_RING);
  struct io_uring_sqe* request = Map(ring, IORING_OFF_SQES);
  *request = (struct io_uring_sqe){
      .opcode = IORING_OP_OPENAT, .flags = flags, .fd = AT_FDCWD, .addr = (uintptr_t)path};
  *(uint32_t*)(queues + layout.sq_off.tail) = 1;
  if (syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) != 1) return -errno;
  return ((struct io_uring_cqe*)(queues + layout.cq_off.cqes))->res;
}

static int OpenByHandle(const char* path) {
  union {
    struct file_handle head;
    char room[sizeof(struct file_handle) + MAX_HANDLE_SZ];
  } handle = {.head.handle_bytes = MAX_HANDLE_SZ};
  int mount = 0;
  if (name_to_handle_at(AT_FDCWD, path, &handle.head, &mount, 0) != 0) return -errno;
  const int file = open_by_handle_at(AT_FDCWD, &handle.head, O_RDONLY);
  return file < 0 ? -errno : file;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int result =
      strcmp(argv[1], "handle") == 0
          ? OpenByHandle(argv[2])
          : OpenThroughRing(argv[2], strcmp(argv[1], "io_uring_worker") == 0 ? IOSQE_ASYNC : 0);
  if (result < 0) fprintf(stderr, "%s: %s\n", argv[2], strerror(-result));
  return result < 0;
}
