#include "vclock/base/output_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <set>

#include "absl/strings/str_cat.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"
#include "vclock/base/pid_namespace.h"
#include "vclock/base/terminal.h"

namespace lockstep::vclock {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBufferBytes = 8192;
constexpr size_t kStartBytes = 1024;
constexpr int kMostLinks = 40;

std::atomic<bool> any_output_lost;

// The targets that CheckOutput() has let pass although a command names them.
std::mutex named_targets_mutex;
std::set<std::string> named_targets;

bool IsNamed(const std::string& target) {
  const std::scoped_lock lock(named_targets_mutex);
  return named_targets.contains(target);
}

bool IsOpenAs(const std::string& path, int descriptor) {
  struct stat named;
  struct stat opened;
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

std::optional<int> StandardStreamAt(const std::string& path) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (IsOpenAs(path, stream)) return stream;
  }
  return std::nullopt;
}

// Where the file is or will be, also at the end of a dangling link. Nothing for what must be
// written as it is: a device, a pipe, a standard stream, or a descriptor such as /dev/fd/3.
std::optional<std::string> TargetOf(const std::string& path) {
  std::error_code error;
  if (fs::is_other(path, error) || StandardStreamAt(path)) return std::nullopt;
  fs::path target = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks && fs::is_symlink(target, error); ++links) {
    struct statfs system;
    if (statfs(target.parent_path().c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC) {
      return std::nullopt;
    }
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  const fs::path folder = fs::canonical(target.parent_path(), error);
  return error ? target : folder / target.filename();
}

int ErrorOfAccess(const fs::path& path) { return access(path.c_str(), W_OK) == 0 ? 0 : errno; }

}  // namespace

bool IsSameFile(const std::string& one, const std::string& other) {
  if (one.empty() || other.empty()) return false;
  if (std::error_code missing; fs::equivalent(one, other, missing)) return true;
  const std::optional<std::string> target = TargetOf(one);
  return target && target == TargetOf(other);
}

absl::Status CheckOutput(absl::string_view flag, const std::string& path,
                         const std::vector<std::string>& sources,
                         const std::vector<std::string>& named) {
  std::error_code missing;
  if (path.empty() || fs::is_other(path, missing)) return absl::OkStatus();
  const auto refusal = [&](absl::string_view source) {
    return Invalid(flag, " would overwrite ", source);
  };
  if (StandardStreamAt(path)) return absl::OkStatus();
  if (IsOpenAs(path, STDIN_FILENO)) return refusal(path + ", which is standard input");
  if (fs::equivalent(path, "/proc/self/exe", missing)) return refusal("this very program");
  const auto is_this = [&](const std::string& other) { return IsSameFile(path, other); };
  if (const auto source = std::ranges::find_if(sources, is_this); source != sources.end()) {
    return refusal(*source);
  }
  const auto name = std::ranges::find_if(named, is_this);
  if (name == named.end()) return absl::OkStatus();
  if (fs::file_size(path, missing) != 0 && !IsSurelyOutput(StartOfFile(path)))
    return refusal(*name);
  const std::scoped_lock lock(named_targets_mutex);
  named_targets.insert(TargetOf(path).value_or(path));
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Prepare(const std::string& path, Mode mode,
                                                                OutputKind kind) {
  std::unique_ptr<OutputFile> output(new OutputFile(path, mode));
  output->target_ = TargetOf(path);
  if (!output->target_) {
    // Opening a FIFO waits for its reader, who may come only when there is a result.
    if (mode != Mode::kWhole) WaitUnlessEnded([&] { output->Open(); });
    if (!output->status_.ok()) return output->status_;
    return output;
  }
  const fs::path target = *output->target_;
  const int in_folder = ErrorOfAccess(target.parent_path() / ".");
  const int of_file = ErrorOfAccess(target);
  int error = of_file == ENOENT || (mode == Mode::kWhole && in_folder == 0) ? in_folder : of_file;
  if (std::error_code missing; fs::is_directory(target, missing)) error = EISDIR;
  if (error != 0) {
    output->Fail(error);
    return output->status_;
  }
  const std::string start = mode == Mode::kAppend ? "" : StartOfFile(target);
  const bool is_foreign = !start.empty() && !IsOutput(start, kind);
  const bool may_be_read =
      is_foreign || (mode != Mode::kAppend && of_file != ENOENT && IsNamed(target));
  if (may_be_read) {
    output->opens_ = Descriptor(inotify_init1(IN_CLOEXEC));
    inotify_add_watch(output->opens_.get(), target.c_str(), IN_OPEN);
  }
  if ((may_be_read || mode == Mode::kWhole) && in_folder == 0) {
    constexpr size_t kLongestStem = 200;  // Leaves room for the suffix in a file's name.
    const std::string stem = target.filename().string().substr(0, kLongestStem);
    output->draft_ = target.parent_path() / absl::StrCat(stem, ".", OuterPid(getpid()), ".part");
  }
  return output;
}

OutputFile::~OutputFile() {
  if (!begun_ || closed_ || Close().ok()) return;
  Warn(std::string(status_.message()));
  any_output_lost = true;
}

void OutputFile::Begin() {
  if (std::exchange(begun_, true)) return;
  if (!file_.valid()) Open();
  Flush();
}

void OutputFile::Open() {
  if (const std::optional<int> stream = StandardStreamAt(path_)) {
    is_standard_stream_ = true;
    file_ = Descriptor(fcntl(*stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));  // Shares its offset.
  } else {
    if (mode_ == Mode::kWhole && !draft_.empty()) unfinished_.emplace(draft_);
    const int how = !target_ || mode_ == Mode::kAppend ? O_APPEND : O_TRUNC;
    const int links = draft_.empty() ? 0 : O_NOFOLLOW;
    file_ = Descriptor(open((draft_.empty() ? path_ : draft_).c_str(),
                            O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | how | links, DEFFILEMODE));
  }
  if (!file_.valid()) return Fail(errno);
  if (struct stat earlier; !draft_.empty() && stat(path_.c_str(), &earlier) == 0) {
    fchmod(file_.get(), earlier.st_mode & DEFFILEMODE);
  }
}

void OutputFile::Write(absl::string_view bytes) {
  pending_.append(bytes.data(), bytes.size());
  if (begun_ && (mode_ != Mode::kBuffered || pending_.size() >= kBufferBytes)) Flush();
}

void OutputFile::Flush() {
  if (target_) return WritePending();
  WaitUnlessEnded([this] { WritePending(); });  // A pipe's reader may have stopped.
}

void OutputFile::WritePending() {
  if (is_standard_stream_) std::fflush(stdout);
  for (absl::string_view rest = pending_; !rest.empty() && status_.ok();) {
    const ssize_t count = write(file_.get(), rest.data(), rest.size());
    if (count >= 0) {
      rest.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd room = {file_.get(), POLLOUT};
      poll(&room, 1, -1);
    } else if (errno == EPIPE && is_standard_stream_) {
      break;  // Its reader has seen enough, as `head` has.
    } else if (errno != EINTR) {
      Fail(errno);
    }
  }
  pending_.clear();
}

absl::Status OutputFile::Close() {
  if (std::exchange(closed_, true)) return status_;
  Begin();
  Flush();
  // A network file system reports a full disk only when a descriptor is closed.
  if (const int copy = dup(file_.get()); copy >= 0 && close(copy) != 0) Fail(errno);
  file_ = {};
  if (!draft_.empty()) Publish();
  unfinished_.reset();
  return status_;
}

bool OutputFile::WasOpened() const {
  pollfd opened = {opens_.get(), POLLIN};
  return poll(&opened, 1, 0) > 0;
}

void OutputFile::Publish() {
  if (status_.ok() && WasOpened()) {
    if (unfinished_) unfinished_->Keep();
    status_ = absl::FailedPreconditionError(absl::StrCat(
        "will not overwrite ", path_, ", which was opened during the run; see ", draft_));
    return;
  }
  if (status_.ok() && std::rename(draft_.c_str(), target_.value_or("").c_str()) != 0) Fail(errno);
  if (!status_.ok()) unlink(draft_.c_str());
}

void OutputFile::Fail(int error) {
  status_.Update(Invalid("cannot write ", path_, ": ", std::generic_category().message(error)));
}

absl::Status WriteWholeFile(const std::string& path, absl::string_view bytes) {
  ASSIGN_OR_RETURN(const auto file, OutputFile::Prepare(path, OutputFile::Mode::kWhole));
  file->Write(bytes);
  return file->Close();
}

std::string StartOfFile(const std::string& path) {
  return TargetOf(path) ? ReadStart(path, kStartBytes).value_or("") : "";
}

void RemoveOutput(const std::string& path) {
  const std::optional<std::string> target = TargetOf(path);
  if (target && unlink(target->c_str()) != 0) std::ignore = truncate(target->c_str(), 0);
}

bool AnyOutputLost() { return any_output_lost; }

void SurviveFailedWrites() {
  // A program inherits a signal that is ignored, but not one that is caught.
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(number, [](int) {}) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace lockstep::vclock
