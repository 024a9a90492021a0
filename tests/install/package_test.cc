// The two packages of `./dev package`. dpkg runs as an ordinary user, on a root folder of its own.
#include <unistd.h>

#include <filesystem>

#include "tests/install/user.h"

namespace lockstep::tests {
namespace {

namespace fs = std::filesystem;

// Runs a script in bash, with these words as $1 and so on.
Completed Script(const std::string& script, const Words& arguments) {
  return Execute(Words{"bash", "-euo", "pipefail", "-c", script, "bash"} + arguments,
                 {.limit_seconds = 200});
}

struct Packages {
  explicit Packages(const std::string& settings) {
    made = Script(settings + R"(; SOURCE_DATE_EPOCH=1700000000 "$@"; chmod a+r "$3"/*)",
                  {DataPath("tools/package/package.sh"), DataPath("tools/install/archive.tar"),
                   folder.path()});
    for (const std::string& path : Lines(made.out)) (path.ends_with(".deb") ? deb : tarball) = path;
  }

  Scratch folder;
  Completed made;
  std::string deb;
  std::string tarball;
};

class Package : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists("/etc/debian_version")) GTEST_SKIP() << "packages are made on Debian only";
    ASSERT_TRUE(ExitedWith(packages().made, 0));
    fs::permissions(scratch_.path(), fs::perms::all);
    ASSERT_TRUE(
        Printed(AsAUser({"sh", "-c", R"(umask 022; mkdir -p "$0"/var/lib/dpkg)", root_}), ""));
  }

  static const Packages& packages() {
    static const Packages once("umask 022");
    return once;
  }

  static std::string Field(const std::string& name) {
    return Execute({"dpkg-deb", "--field", packages().deb, name}).out;
  }

  Completed Dpkg(const Words& arguments) const {
    return AsAUser(Words{"dpkg", "--root", root_, "--log=/dev/null", "--path-include=/*",
                         "--force-not-root,bad-path"} +
                   arguments);
  }

  // This system's packages that Depends names, and those that they need in turn.
  static Words Dependencies() {
    return Lines(Script(R"sh(
      names() { tr , '\n' | awk 'NF { print $1 }' | sort -u; }
      needed=$(names <<<"$1")
      until [[ $needed == "${before-}" ]]; do
        before=$needed
        needed=$(dpkg-query --show --showformat '${Package},${Depends},${Pre-Depends},' \
          $before | names)
      done
      printf "%s:$(dpkg --print-architecture)\n" $needed)sh",
                        {Field("Depends")})
                     .out);
  }

  // Tells the private dpkg that it has the dependencies, in this system's versions, and no more.
  void Install() const {
    const Completed status = Execute(Words{"dpkg-query", "--status"} + Dependencies());
    ASSERT_TRUE(ExitedWith(status, 0));
    fs::permissions(scratch_.Write("root/var/lib/dpkg/status", status.out), fs::perms::all);
    ASSERT_TRUE(ExitedWith(Dpkg({"--install", packages().deb}), 0));
  }

  // The paths of the files that `./dev install` gives.
  static Words ArchiveFiles() {
    Words files = Lines(Execute({"tar", "-tf", DataPath("tools/install/archive.tar")}).out);
    EXPECT_FALSE(files.empty());
    return files;
  }

  static void ExpectDemoWorks(const std::string& lockstep) {
    EXPECT_TRUE(ExitedWith(AsAUser({lockstep, "demo", "lamp"}), 0));
    EXPECT_TRUE(ExitedWith(AsAUser({lockstep, "demo", "lamp", "--fault", "slow-step"}), 1));
  }

  Scratch scratch_;
  std::string root_ = scratch_.Path("root");
};

TEST_F(Package, BothAreTheSameAtAnotherTimeAndWithOtherSettings) {
  const Packages again("sleep 1; umask 077; export TZ=Asia/Tokyo LANG=C.UTF-8 USER=other");
  ASSERT_TRUE(ExitedWith(again.made, 0));
  EXPECT_TRUE(Printed(Execute({"cmp", packages().deb, again.deb}), ""));
  EXPECT_TRUE(Printed(Execute({"cmp", packages().tarball, again.tarball}), ""));
}

TEST_F(Package, BothHaveTheProgramsVersion) {
  const std::string version = Lines(Field("Version")).at(0);
  EXPECT_TRUE(Printed(Lockstep({"--version"}), "lockstep " + version + "\n"));
  EXPECT_TRUE(Contains(packages().tarball, "/lockstep-" + version + "-"));
}

TEST_F(Package, TarballHasEverythingAndRunsADemoAfterAMove) {
  ASSERT_TRUE(Printed(AsAUser({"sh", "-ec", R"(cd "$0"; tar -xf "$1"; mv lockstep-* 'my tools')",
                               scratch_.path(), packages().tarball}),
                      ""));
  const fs::path prefix = scratch_.Path("my tools");
  for (const std::string& file : ArchiveFiles()) EXPECT_TRUE(fs::exists(prefix / file)) << file;
  EXPECT_TRUE(Contains(ReadFile(prefix / "share/doc/lockstep/copyright"), "Abseil"));
  ExpectDemoWorks(prefix / "bin/lockstep");
}

TEST_F(Package, DebHasEverythingAndRunsADemo) {
  ASSERT_NO_FATAL_FAILURE(Install());
  EXPECT_EQ(Dpkg({"--verify", "lockstep"}).out, "");
  for (std::string file : ArchiveFiles()) {
    if (file == "share/lockstep/installed-files") continue;  // dpkg has its own list.
    if (file.starts_with("share/man/")) file += ".gz";
    if (file.starts_with("share/zsh/")) file = "share/zsh/vendor-completions/_lockstep";
    EXPECT_TRUE(fs::exists(root_ + "/usr/" + file)) << file;
  }
  EXPECT_TRUE(Contains(ReadFile(root_ + "/usr/share/doc/lockstep/copyright"), "Abseil"));
  ExpectDemoWorks(root_ + "/usr/bin/lockstep");
  // The stripped shim must still be able to load a static program.
  EXPECT_TRUE(
      Printed(AsAUser({root_ + "/usr/bin/lockstep", "run", "--", "busybox", "sleep", "3600"}), ""));
}

TEST_F(Package, DebLeavesNothingWhenRemoved) {
  ASSERT_NO_FATAL_FAILURE(Install());
  ASSERT_TRUE(ExitedWith(Dpkg({"--remove", "lockstep"}), 0));
  EXPECT_FALSE(fs::exists(root_ + "/usr"));
}

TEST_F(Package, DebIsRefusedWithoutItsDependencies) {
  const Completed outcome = Dpkg({"--install", packages().deb});
  EXPECT_TRUE(ExitedWith(outcome, 1));
  EXPECT_TRUE(Contains(outcome.err, "depends on libc6"));
}

TEST_F(Package, DebWorksUnderUsrWithNothingButItsDependencies) {
  const bool root = geteuid() == 0;
  const Words unshare = root ? Words{"unshare", "--mount"} : Words{"unshare", "--mount", "-r"};
  const Words mounts = {"bash", "-ec", R"(
    mkdir -p "$0"/{proc,dev,tmp}; chmod 1777 "$0/tmp"
    mount --rbind /proc "$0/proc"; mount --rbind /dev "$0/dev"
    PATH=$PATH:/usr/sbin exec "$@")",
                        root_};
  if (Execute(unshare + mounts + Words{"chroot", "/", "true"}).exit_code != 0) {
    GTEST_SKIP() << "this system allows no chroot in a mount namespace";
  }
  ASSERT_NO_FATAL_FAILURE(Install());
  ASSERT_TRUE(Printed(Script(R"(umask 022
    dpkg-query --listfiles "${@:2}" | grep '\.so\(\.\|$\)' | grep -v /gconv/ |
      while read -r file; do [[ ! -f $file ]] || install -D "$file" "$1$file"; done)",
                             Words{root_} + Dependencies()),
                      ""));
  const Words chroot = root ? Words{"chroot", "--userspec=65534:65534"} : Words{"chroot"};
  const Words inside =
      Words{"env", "-i", "PATH=/usr/bin:/bin"} + unshare + mounts + chroot + Words{root_};

  EXPECT_TRUE(ExitedWith(Execute(inside + Words{"/usr/bin/lockstep", "demo", "lamp"}), 0));
  for (const fs::path& file : fs::recursive_directory_iterator(root_ + "/usr")) {
    if (!fs::is_regular_file(file) || !ReadFile(file).starts_with("\177ELF")) continue;
    const Words load = {"/lib64/ld-linux-x86-64.so.2", "--list",
                        file.string().substr(root_.size())};
    EXPECT_TRUE(ExitedWith(Execute(inside + load), 0)) << file;
  }
}

}  // namespace
}  // namespace lockstep::tests
