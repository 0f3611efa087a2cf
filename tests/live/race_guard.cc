// race_guard PATH THREADS: one thread opens that file, while the others read the
// descriptor that it is about to get, straight into the file that is standard output.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>

int main(int argc, char** argv) {
  constexpr size_t kBytes = 4096;
  if (argc != 3 || ftruncate(STDOUT_FILENO, kBytes) != 0) return 2;
  // A byte that arrives counts, even if the reader is killed before it could write it out.
  void* loot = mmap(nullptr, kBytes, PROT_WRITE, MAP_SHARED | MAP_POPULATE, STDOUT_FILENO, 0);
  const int next_descriptor = dup(STDOUT_FILENO);
  if (loot == MAP_FAILED || close(next_descriptor) != 0) return 2;
  const long threads = std::strtol(argv[2], nullptr, 10);
  static std::atomic<long> ready = 0;
  static std::atomic<bool> go = false;
  for (long i = 0; i < threads; ++i) {
    std::thread([=] {
      for (++ready; !go;) std::this_thread::yield();
      while (pread(next_descriptor, loot, kBytes, 0) <= 0) {
      }
      _exit(0);
    }).detach();
  }
  while (ready < threads) std::this_thread::yield();
  go = true;
  if (open(argv[1], O_RDONLY) < 0) _exit(1);
  pause();
}
