#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "base/pod_name.h"
#include "process/inspect/container_lookup.h"

namespace picket {
namespace {

const std::string kId(64, 'a');
const std::string kOther(64, 'b');
const std::string kPodSlice = "kubepods-pod0a1b2c3d_0000_1111_2222_333344445555.slice";

TEST(Container, TheOutermostNameWins) {
  const auto container = FindContainerCgroup(
      absl::StrCat("/kubepods.slice/", kPodSlice, "/cri-containerd-", kId, ".scope/", kOther));
  ASSERT_TRUE(container);
  EXPECT_EQ(container->id, kId);
  EXPECT_EQ(container->pod_uid, "0a1b2c3d-0000-1111-2222-333344445555");
  EXPECT_FALSE(FindContainerCgroup("/machine.slice/libpod-conmon-" + kId + ".scope"));
}

TEST(Container, APodOfPodmansIsNoContainer) {
  EXPECT_EQ(FindContainerCgroup("/libpod_parent/" + kOther + "/libpod-" + kId)
                .value_or(ContainerCgroup{})
                .id,
            kId);
}

TEST(Container, APodsNameLosesWhatItsControllerMadeUp) {
  EXPECT_EQ(PodNamePattern("web-7d4b9c6f58-x2x9z"), "web-*");
  EXPECT_EQ(PodNamePattern("nightly-29123456-x2x9z"), "nightly-*");
  EXPECT_EQ(PodNamePattern("sensor-x2x9z"), "sensor-*");
  EXPECT_EQ(PodNamePattern("database-0"), "database-0");
  EXPECT_EQ(PodNamePattern("my-agent"), "my-agent");
}

// CRI-O can't be installed for the guests, so its file is written here.
class RuntimeFiles : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(file_.parent_path());
    std::ofstream(file_)
        << R"({"process": {"env": ["KEY=made-up"]}, "annotations": {"io.kubernetes.pod.name": "web-0",
        "io.kubernetes.pod.namespace": "shop", "io.kubernetes.container.name": "agent",
        "io.kubernetes.cri-o.ImageName": "agent:1"}, "linux": {"cgroupsPath": ")"
        << kPodSlice << ":crio:" << kId << "\"}}";
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  Container LookUp(const std::string& cgroup) const {
    return LookUpContainer(
        {.outermost = FindContainerCgroup(cgroup).value_or(ContainerCgroup{}), .host_root = root_});
  }

  const std::string own_cgroup_ =
      absl::StrCat("/kubepods.slice/", kPodSlice, "/crio-", kId, ".scope");
  const std::filesystem::path root_ = testing::TempDir() + "runtime-" + std::to_string(getpid());
  const std::filesystem::path file_ =
      root_ / "run/containers/storage/overlay-containers" / kId / "userdata/config.json";
};

TEST_F(RuntimeFiles, GiveAPodsNames) {
  const ContainerNames names = LookUp(own_cgroup_ + "/below").names;
  EXPECT_EQ(
      absl::StrCat(names.pod_namespace, " ", names.pod_name, " ", names.name, " ", names.image),
      "shop web-0 agent agent:1");
}

TEST_F(RuntimeFiles, GiveNothingToACgroupThatBorrowsTheId) {
  const Container borrowed = LookUp("/user.slice/crio-" + kId + ".scope");
  EXPECT_EQ(borrowed.id + borrowed.names.pod_name, "");
}

TEST_F(RuntimeFiles, AreNotBelievedIfAnyoneCanWriteThem) {
  std::filesystem::permissions(file_, std::filesystem::perms::all);
  EXPECT_EQ(LookUp(own_cgroup_).names.pod_name, "");
}

TEST_F(RuntimeFiles, ThatAreCutShortLeaveTheId) {
  for (size_t size = std::filesystem::file_size(file_); size-- > 0;) {
    std::filesystem::resize_file(file_, size);
    EXPECT_EQ(LookUp(own_cgroup_).id, kId);
  }
}

}  // namespace
}  // namespace picket
