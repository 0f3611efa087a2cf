#include "process/inspect/runtime_files.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <simdjson.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "agents/programs.h"
#include "base/units.h"
#include "process/inspect/container_cgroup.h"
#include "re2/re2.h"

namespace picket {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr size_t kLargestRuntimeFile = 4 * kMiB;
constexpr size_t kLongestRuntimeText = 1024;

// A file that only root or the sensor's own user could have written. Links stay within `root`.
Descriptor OpenTrusted(const Descriptor& root, const std::string& path, size_t* size) {
  open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  const Descriptor found(
      static_cast<int>(syscall(SYS_openat2, root.get(), path.c_str(), &how, sizeof how)));
  struct stat status;
  if (!found.valid() || fstat(found.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
      (status.st_uid != 0 && status.st_uid != geteuid()) || (status.st_mode & S_IWOTH) != 0) {
    return {};
  }
  *size = status.st_size;
  return Descriptor(
      open(absl::StrCat("/proc/self/fd/", found.get()).c_str(), O_RDONLY | O_CLOEXEC));
}

// "" if it is no string, or too long to be a name: a part of one could pass for another.
std::string TextOf(simdjson::simdjson_result<ondemand::value> value) {
  std::string_view text;
  const bool fits = value.get(text) == simdjson::SUCCESS && text.size() <= kLongestRuntimeText;
  return fits ? std::string(text) : "";
}

// Only the values that are asked for are copied out of the file's bytes, which are then wiped.
class JsonFile {
 public:
  JsonFile(const Descriptor& root, const std::string& path) {
    size_t size = 0;
    const Descriptor file = OpenTrusted(root, path, &size);
    if (!file.valid() || size > kLargestRuntimeFile) return;
    bytes_ = simdjson::padded_string(size);
    valid_ = read(file.get(), bytes_.data(), size) == static_cast<ssize_t>(size) &&
             parser_.iterate(bytes_).get(document_) == simdjson::SUCCESS;
  }
  JsonFile(const JsonFile&) = delete;
  ~JsonFile() {
    if (bytes_.size() > 0) explicit_bzero(bytes_.data(), bytes_.size());
  }

  std::string Text(const std::string& pointer) {
    return CanRewind() ? TextOf(document_.at_pointer(pointer)) : "";
  }

  // Whether `holds` is true of an item of the array at `pointer`.
  template <typename Predicate>
  bool AnyItem(const std::string& pointer, Predicate holds) {
    if (!CanRewind()) return false;
    document_.rewind();
    ondemand::array items;
    if ((pointer.empty() ? document_.get_array() : document_.at_pointer(pointer).get_array())
            .get(items) != simdjson::SUCCESS) {
      return false;
    }
    for (auto item : items) {
      if (item.error() != simdjson::SUCCESS) return false;
      if (holds(item)) return true;
    }
    return false;
  }

 private:
  // The parser lets go of a document once it meets bad syntax in it.
  bool CanRewind() { return valid_ && document_.is_alive(); }

  simdjson::padded_string bytes_;
  ondemand::parser parser_;
  ondemand::document document_;
  bool valid_ = false;
};

// Those of the kubelet's labels. An image can bring labels too, so they count only in a pod.
void ReadKubeletLabels(JsonFile& file, const std::string& labels, RuntimeRecord& record) {
  const auto cgroup = FindContainerCgroup(ExpandCgroupsPath(record.cgroups_path));
  if (!cgroup || cgroup->pod_uid.empty()) return;
  record.names.name = file.Text(labels + "/io.kubernetes.container.name");
  record.names.pod_name = file.Text(labels + "/io.kubernetes.pod.name");
  record.names.pod_namespace = file.Text(labels + "/io.kubernetes.pod.namespace");
}

// Docker runs its containers through containerd, and keeps their names beside the files that it
// mounts into them. So its data folder is found wherever it is.
void ReadDockerNames(const Descriptor& root, const std::string& id, JsonFile& spec,
                     RuntimeRecord& record) {
  static constexpr LazyRE2 kMounted = {
      R"((.*/containers)/[0-9a-f]{64}/(?:hostname|hosts|resolv\.conf))"};
  std::string folder;
  if (!spec.AnyItem("/mounts", [&](auto& mount) {
        return RE2::FullMatch(TextOf(mount["source"]), *kMounted, &folder);
      })) {
    return;
  }
  JsonFile config(root, absl::StrCat(folder, "/", id, "/config.v2.json"));
  ReadKubeletLabels(config, "/Config/Labels", record);
  record.names.image = config.Text("/Config/Image");
  if (record.names.name.empty()) record.names.name = config.Text("/Name").erase(0, 1);
}

void ReadContainerdNames(const Descriptor& root, const std::string& id, JsonFile& spec,
                         RuntimeRecord& record) {
  const auto cri = [&](const char* key) {
    return spec.Text(absl::StrCat("/annotations/io.kubernetes.cri.", key));
  };
  record.names = {cri("container-name"), cri("image-name"), cri("sandbox-name"),
                  cri("sandbox-namespace")};
  if (record.names.pod_name.empty()) ReadDockerNames(root, id, spec, record);
}

// Podman's names are only in its storage's lists of all containers.
bool ReadPodmanNames(JsonFile list, const std::string& id, ContainerNames& names) {
  return list.AnyItem("", [&](auto& entry) {
    if (TextOf(entry["id"]) != id) return false;
    names.name = TextOf(entry["names"].at(0));
    const simdjson::padded_string metadata(TextOf(entry["metadata"]));  // JSON within a string.
    ondemand::parser parser;
    ondemand::document document;
    if (parser.iterate(metadata).get(document) == simdjson::SUCCESS)
      names.image = TextOf(document["image-name"]);
    return true;
  });
}

void ReadStorageNames(const Descriptor& root, const std::string& id, JsonFile& spec,
                      RuntimeRecord& record) {
  ReadKubeletLabels(spec, "/annotations", record);
  if (!record.names.pod_name.empty()) {
    record.names.image = spec.Text("/annotations/io.kubernetes.cri-o.ImageName");
    return;
  }
  for (const std::string& folder : Programs::Get().storage_folders) {
    for (const char* list : {"/containers.json", "/volatile-containers.json"}) {
      if (ReadPodmanNames(JsonFile(root, folder + list), id, record.names)) return;
    }
  }
}

bool IsPrivileged(JsonFile& spec) {
  const auto exists = [](auto&) { return true; };
  return !spec.AnyItem("/linux/maskedPaths", exists) &&
         !spec.AnyItem("/linux/uidMappings", exists) &&
         spec.AnyItem("/process/capabilities/bounding",
                      [](auto& capability) { return TextOf(capability) == "CAP_SYS_ADMIN"; });
}

int ReadPidFile(const Descriptor& root, const std::vector<std::string>& folders,
                const std::string& name) {
  for (const std::string& folder : folders) {
    size_t size = 0;
    const Descriptor file = OpenTrusted(root, folder + name, &size);
    int pid = 0;
    if (file.valid() && absl::SimpleAtoi(ReadUpTo(file.get(), 16).value_or(""), &pid)) return pid;
  }
  return 0;
}

// Where a family of runtimes keeps a container's files, below FOLDER/ID.
struct RuntimeLayout {
  std::vector<std::string> Programs::* folders;
  const char* spec;
  const char* pid_file;
  decltype(&ReadContainerdNames) read_names;
};
constexpr RuntimeLayout kRuntimeLayouts[] = {
    {&Programs::containerd_folders, "/config.json", "/init.pid", ReadContainerdNames},
    {&Programs::storage_folders, "/userdata/config.json", "/userdata/pidfile", ReadStorageNames}};

}  // namespace

std::optional<RuntimeRecord> ReadRuntimeRecord(const Descriptor& root, const std::string& id) {
  for (const RuntimeLayout& layout : kRuntimeLayouts) {
    const std::vector<std::string>& folders = Programs::Get().*layout.folders;
    for (const std::string& folder : folders) {
      JsonFile spec(root, absl::StrCat(folder, "/", id, layout.spec));
      RuntimeRecord record{.cgroups_path = spec.Text("/linux/cgroupsPath")};
      if (record.cgroups_path.empty()) continue;
      layout.read_names(root, id, spec, record);
      if (IsPrivileged(spec))
        record.privileged_pid = ReadPidFile(root, folders, absl::StrCat("/", id, layout.pid_file));
      return record;
    }
  }
  return std::nullopt;
}

}  // namespace picket
