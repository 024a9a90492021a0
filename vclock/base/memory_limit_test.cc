#include "vclock/base/memory_limit.h"

#include <filesystem>
#include <fstream>
#include <map>

#include "gmock/gmock.h"
#include "vclock/base/scratch.h"

namespace lockstep::vclock {
namespace {

using testing::Optional;

std::optional<size_t> LimitIn(const std::map<std::string, std::string>& files) {
  const ScratchFolder root = MakeScratchFolder().value();
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = root->path() + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << "\n";
  }
  return CgroupMemoryLimit(root->path());
}

constexpr char kUnified[] = "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw";

TEST(CgroupMemoryLimit, IsTheLeastOnTheWayUp) {
  EXPECT_THAT(LimitIn({{"/proc/self/cgroup", "0::/jobs/job:7/step"},
                       {"/proc/self/mountinfo", kUnified},
                       {"/sys/fs/cgroup/jobs/memory.max", "9000"},
                       {"/sys/fs/cgroup/jobs/job:7/memory.max", "4000"},
                       {"/sys/fs/cgroup/jobs/job:7/step/memory.max", "max"},
                       {"/sys/fs/cgroup/jobs/other/memory.max", "100"}}),
              Optional(4000));
}

TEST(CgroupMemoryLimit, CountsTheLimitAtWhichAJobIsThrottled) {
  EXPECT_THAT(LimitIn({{"/proc/self/cgroup", "0::/job"},
                       {"/proc/self/mountinfo", kUnified},
                       {"/sys/fs/cgroup/job/memory.max", "9000"},
                       {"/sys/fs/cgroup/job/memory.high", "3000"}}),
              Optional(3000));
}

TEST(CgroupMemoryLimit, SeesAContainersOwnRoot) {
  EXPECT_THAT(LimitIn({{"/proc/self/cgroup", "0::/"},
                       {"/proc/self/mountinfo", kUnified},
                       {"/sys/fs/cgroup/memory.max", "5000"}}),
              Optional(5000));
}

TEST(CgroupMemoryLimit, FindsVersion1BesideVersion2) {
  EXPECT_THAT(LimitIn({{"/proc/self/cgroup", "5:cpu:/small\n4:blkio,memory:/batch/job\n0::/"},
                       {"/proc/self/mountinfo",
                        "1 0 0:1 / /cg/unified rw - cgroup2 none rw\n"
                        "2 0 0:2 / /cg/cpu rw - cgroup none rw,cpu\n"
                        "3 0 0:3 / /cg/the\\040memory rw master:1 - cgroup none rw,blkio,memory"},
                       {"/cg/the memory/small/memory.limit_in_bytes", "10"},
                       {"/cg/the memory/batch/memory.limit_in_bytes", "6000"},
                       {"/cg/the memory/batch/job/memory.limit_in_bytes", "9223372036854771712"}}),
              Optional(6000));
}

TEST(CgroupMemoryLimit, FollowsAMountOfASubtreeAndTheLimitsAboveIt) {
  EXPECT_THAT(
      LimitIn({{"/proc/self/cgroup", "4:memory:/pods/a/task"},
               {"/proc/self/mountinfo", "3 0 0:3 /pods/a /cg rw - cgroup none rw,memory"},
               {"/cg/task/memory.limit_in_bytes", "8000"},
               {"/cg/task/memory.stat", "cache 12\nhierarchical_memory_limit 7000\nrss 3"}}),
      Optional(7000));
}

TEST(CgroupMemoryLimit, IsNothingWithoutALimit) {
  EXPECT_EQ(LimitIn({}), std::nullopt);
  EXPECT_EQ(LimitIn({{"/proc/self/cgroup", "0::/job"},
                     {"/proc/self/mountinfo", kUnified},
                     {"/sys/fs/cgroup/job/memory.max", "max"}}),
            std::nullopt);
}

}  // namespace
}  // namespace lockstep::vclock
