#include "tester/adapter/process.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace lockstep::adapter {
namespace {

using online::Observation;
using vclock::Wake;
using Kind = Observation::Kind;

constexpr size_t kMaxLineBytes = size_t{1} << 20;
constexpr size_t kMaxBytesAtOneInstant = size_t{64} << 20;
constexpr size_t kErrorTailBytes = 2048;
constexpr int kErrorTailLines = 10;
constexpr auto kReadyLimit = std::chrono::minutes(10);

std::string SignalName(int number) {
  const char* name = sigabbrev_np(number);
  if (name == nullptr) return absl::StrCat("signal ", number);
  return absl::StrCat("SIG", name, " (", sigdescr_np(number), ")");
}

}  // namespace

absl::StatusOr<std::unique_ptr<ProcessAdapter>> ProcessAdapter::Start(vclock::Command command,
                                                                      vclock::WorldOptions options,
                                                                      LineCodec codec) {
  auto adapter = std::make_unique<ProcessAdapter>(std::move(codec));
  const std::array ours = {&adapter->input_, &adapter->output_, &adapter->errors_};
  std::array<vclock::Descriptor, 3> theirs;
  for (size_t stream = 0; stream < ours.size(); ++stream) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
    if (stream == STDIN_FILENO) std::swap(ends[0], ends[1]);
    *ours[stream] = vclock::Descriptor(ends[0]);
    theirs[stream] = vclock::Descriptor(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    command.stdio[stream] = ends[1];
  }
  command.line_buffered = true;
  command.own_process_group = true;
  options.stop_when_busy = options.clock == vclock::ClockKind::kVirtual;
  options.forward_signals = false;
  auto world = vclock::World::Start(command, options);
  if (!world.ok()) return world.status();
  adapter->world_ = *std::move(world);
  theirs = {};

  if (absl::Status ready = adapter->AwaitReady(); !ready.ok()) return ready;
  if (!adapter->ending_) adapter->Run(std::nullopt);
  adapter->origin_ = adapter->world_->Now();
  return adapter;
}

absl::Status ProcessAdapter::AwaitReady() {
  if (!codec_.has_ready_pattern()) return absl::OkStatus();
  const vclock::Instant limit = world_->Now() + kReadyLimit;
  std::string last_line;
  do {
    while (const auto line = lines_.TakeLine()) {
      if (codec_.IsReady(*line)) return absl::OkStatus();
      last_line = Quote(*line);
    }
    if (ending_) {
      if (ending_->kind == Kind::kOutput) ending_ = {Kind::kFault, {}, "the program exited"};
      ending_->text += " before it was ready";
      return absl::OkStatus();
    }
  } while (Run(limit));
  std::vector<std::string> clauses = Hints();
  if (!last_line.empty()) clauses.push_back("its last line was " + last_line);
  clauses.insert(clauses.begin(), "in 10 minutes the program printed no line that matches ready");
  return absl::FailedPreconditionError(absl::StrJoin(clauses, "; "));
}

Observation ProcessAdapter::WaitUntil(online::Duration time) { return Next(origin_ + time); }

Observation ProcessAdapter::Settle() { return Next(std::nullopt); }

Observation ProcessAdapter::Next(std::optional<vclock::Instant> deadline) {
  do {
    while (const auto line = lines_.TakeLine()) {
      if (auto seen = codec_.Decode(*line)) return *std::move(seen);
    }
    if (!ending_) continue;
    if (ending_->kind != Kind::kOutput) return *ending_;
    return std::exchange(*ending_, {.kind = Kind::kGone});
  } while (Run(deadline));
  return {};
}

bool ProcessAdapter::Run(std::optional<vclock::Instant> deadline) {
  std::array<pollfd, 2> pipes = {{{output_.get(), POLLIN, 0}, {errors_.get(), POLLIN, 0}}};
  const Wake wake =
      deadline ? world_->WaitUntil(std::max(*deadline, world_->Now()), pipes) : world_->Settle();
  switch (wake) {
    case Wake::kReady:
      if (pipes[0].revents != 0) ReadPipe(output_);
      if (pipes[1].revents != 0) ReadPipe(errors_);
      return true;
    case Wake::kDone:
      return !deadline && ReadPipes();
    case Wake::kExited:
      if (!ReadPipes()) NoteExit(world_->wait_status().value_or(0));
      return true;
    case Wake::kInterrupted:
      interrupting_signal_ = world_->interrupting_signal();
      EndWithObstacle("the test was stopped by " + SignalName(interrupting_signal_));
      return true;
    case Wake::kBusy:
      ReadPipes();
      EndWithObstacle(world_->busy_thread() +
                      " reached the busy limit: it kept computing, and never waited (--busy-limit "
                      "allows more)");
      return true;
  }
  return false;
}

bool ProcessAdapter::ReadPipes() {
  const bool output = ReadPipe(output_);
  return ReadPipe(errors_) || output;
}

bool ProcessAdapter::ReadPipe(vclock::Descriptor& pipe) {
  if (pipe.get() < 0) return false;
  std::array<char, size_t{64} << 10> buffer;  // NOLINT(*-member-init): read() fills it.
  const ssize_t size = read(pipe.get(), buffer.data(), buffer.size());
  if (size < 0) return false;
  const absl::string_view bytes(buffer.data(), size);
  if (&pipe == &errors_) {
    absl::StrAppend(&error_tail_, bytes);
    error_tail_.erase(0, error_tail_.size() - std::min(error_tail_.size(), kErrorTailBytes));
  } else if (bytes.empty()) {
    lines_.Finish();
  } else {
    printed_ = true;
    lines_.Append(bytes);
  }
  if (bytes.empty()) pipe = vclock::Descriptor();

  const vclock::Instant now = world_->Now();
  if (std::exchange(last_read_, now) != now) bytes_at_last_read_ = 0;
  bytes_at_last_read_ += bytes.size();
  if (bytes_at_last_read_ > kMaxBytesAtOneInstant) {
    EndWithObstacle("the program printed more than 64 MiB without letting time pass");
  }
  if (const absl::string_view rest = lines_.rest();
      rest.size() > kMaxLineBytes && rest.find('\n') > kMaxLineBytes) {
    EndWithObstacle("the program printed a line of more than 1 MiB, which starts " +
                    Quote(rest.substr(0, 40)));
    lines_ = {};
  }
  return true;
}

void ProcessAdapter::NoteExit(int wait_status) {
  lines_.Finish();
  if (WIFSIGNALED(wait_status)) {
    ending_ = {Kind::kFault, {}, "the program crashed with " + SignalName(WTERMSIG(wait_status))};
  } else if (const auto output = codec_.DecodeExit(WEXITSTATUS(wait_status))) {
    ending_ = {Kind::kOutput, *output};
  } else {
    ending_ = {Kind::kFault,
               {},
               absl::StrCat("the program exited with status ", WEXITSTATUS(wait_status))};
  }
}

void ProcessAdapter::EndWithObstacle(std::string text) {
  if (!ending_) ending_ = {Kind::kObstacle, {}, std::move(text)};
}

absl::Status ProcessAdapter::Send(const online::Action& input) {
  const std::string bytes = codec_.Encode(input);
  const ssize_t written = write(input_.get(), bytes.data(), bytes.size());
  sent_line_end_ = bytes.back() == '\n';
  if (written == std::ssize(bytes)) return absl::OkStatus();
  return absl::UnavailableError(written < 0 && errno == EPIPE
                                    ? "the program has closed its standard input"
                                    : "the program does not read its input, and the pipe is full");
}

online::Duration ProcessAdapter::LastSpinStep() const {
  const vclock::SpinStep step = world_->last_spin_step().value_or(vclock::SpinStep());
  return step.ended > origin_ ? step.length : online::Duration::zero();
}

std::vector<std::string> ProcessAdapter::LastErrorLines() const {
  std::vector<std::string> lines =
      absl::StrSplit(error_tail_, absl::ByAnyChar("\r\n"), absl::SkipEmpty());
  lines.erase(lines.begin(), lines.end() - std::min<ptrdiff_t>(std::ssize(lines), kErrorTailLines));
  for (std::string& line : lines) {
    line = absl::StrReplaceAll(absl::Utf8SafeCHexEscape(line),
                               {{"\\\"", "\""}, {"\\'", "'"}, {"\\\\", "\\"}, {"\\t", "\t"}});
  }
  return lines;
}

std::vector<std::string> ProcessAdapter::Hints() const {
  std::vector<std::string> hints;
  if (ending_) return hints;
  if (const absl::string_view rest = lines_.rest();
      !rest.empty() && rest.find('\n') == absl::string_view::npos) {
    hints.push_back("the program printed " + Quote(rest) + " and has not ended that line");
  }
  if (int unread = 0; ioctl(input_.get(), FIONREAD, &unread) == 0 && unread > 0) {
    hints.push_back(absl::StrCat("the program has not read the last ", unread, " bytes of input"));
  }
  if (!sent_line_end_) hints.emplace_back(R"(the last input's send does not end with "\n")");
  if (!printed_) {
    hints.emplace_back("the program has printed nothing; if it buffers its output, it must flush");
  }
  return hints;
}

}  // namespace lockstep::adapter
