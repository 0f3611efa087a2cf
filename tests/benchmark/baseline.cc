// Holds a baseline in the kernel until standard input ends:
//
//   baseline empty       an empty sys_exit program
//   baseline name UID    one that looks up the name of each file that this user opens
//   baseline stats       the kernel's timing of BPF programs
#include <bpf/bpf.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "baseline.skel.h"

namespace {

bool Attach(const char* uid) {
  static baseline_bpf* const hooks = baseline_bpf__open();
  if (hooks == nullptr) return false;
  if (uid != nullptr) hooks->rodata->watched_uid = std::strtoul(uid, nullptr, 10);
  bpf_program__set_autoload(uid != nullptr ? hooks->progs.empty : hooks->progs.look_up_name, false);
  return baseline_bpf__load(hooks) == 0 && baseline_bpf__attach(hooks) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const bool held = std::string_view(argv[1]) == "stats" ? bpf_enable_stats(BPF_STATS_RUN_TIME) >= 0
                                                         : Attach(argv[2]);
  if (!held) {
    std::perror(argv[1]);
    return 1;
  }
  std::puts("ready");
  std::fflush(stdout);
  std::getchar();
}
