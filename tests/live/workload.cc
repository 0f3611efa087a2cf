// Load for tests and benchmarks. `workload KIND COUNT [ARGUMENT...]` does one thing COUNT times,
// and prints the nanoseconds that each took. `workload serve` does so for each line of its input.
// With any other arguments it exits at once.
#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

void Require(bool succeeded, const char* what) {
  if (succeeded) return;
  std::perror(what);
  _exit(1);
}

void Spawn(char** command) {
  pid_t child = 0;
  errno = posix_spawn(&child, command[0], nullptr, nullptr, command, environ);
  Require(errno == 0 && waitpid(child, nullptr, 0) == child, command[0]);
}

template <typename Step>
void Repeat(long count, Step step) {
  const Clock::time_point start = Clock::now();
  for (long i = 0; i < count; ++i) step();
  const std::chrono::duration<double, std::nano> taken = Clock::now() - start;
  std::printf("%.1f\n", taken.count() / static_cast<double>(count));
}

// Prints the time of each step, where Repeat() gives their mean.
template <typename Step>
void TimeEach(long count, Step step) {
  for (long i = 0; i < count; ++i) {
    const Clock::time_point start = Clock::now();
    step();
    std::printf("%ld ", static_cast<long>(std::chrono::nanoseconds(Clock::now() - start).count()));
  }
  std::puts("");
}

void ForkAndWait() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  Require(child > 0 && waitpid(child, nullptr, 0) == child, "fork");
}

// The children all live until standard input ends.
void Crowd(long count) {
  Repeat(count, [] {
    char unused = 0;
    const pid_t child = fork();
    Require(child >= 0, "fork");
    if (child == 0) _exit(static_cast<int>(read(STDIN_FILENO, &unused, 1)));
  });
  std::fflush(stdout);
  while (wait(nullptr) > 0) {
  }
}

void Work(char** words) {
  const long count = words[0] && words[1] ? std::strtol(words[1], nullptr, 10) : 0;
  if (count <= 0) return;
  const std::string_view kind = words[0];
  char** operands = words + 2;
  if (kind == "spawn") Repeat(count, [&] { Spawn(operands); });
  if (kind == "time-spawns") TimeEach(count, [&] { Spawn(operands); });
  if (kind == "spawn-each-ms") {
    Repeat(count, [&, due = Clock::now()]() mutable {
      Spawn(operands);
      std::this_thread::sleep_until(due += std::chrono::milliseconds(1));
    });
  }
  if (kind == "open")
    Repeat(count, [&] { Require(close(open(*operands, O_RDONLY)) == 0, "open"); });
  if (kind == "syscall") Repeat(count, [] { syscall(SYS_getppid); });
  if (kind == "fork") Repeat(count, ForkAndWait);
  if (kind == "crowd") Crowd(count);
}

void Serve() {
  for (char line[1024]; std::fgets(line, sizeof line, stdin) != nullptr; std::fflush(stdout)) {
    std::vector<char*> words = {std::strtok(line, " \n")};
    while (words.back() != nullptr) words.push_back(std::strtok(nullptr, " \n"));
    Work(words.data());
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "serve") Serve();
  Work(argv + 1);
}
