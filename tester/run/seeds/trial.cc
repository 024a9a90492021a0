#include "tester/run/seeds/trial.h"

#include <sys/mman.h>

#include "absl/strings/str_cat.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"
#include "vclock/base/terminal.h"
#include "vclock/world/foreground/switches.h"
#include "vclock/world/ids.h"

namespace lockstep::seeds {
namespace {

using campaign::BytesOf;
using campaign::FromBytes;
using campaign::Texts;

constexpr size_t kOutputKept = size_t{64} << 10;

struct TrialHead {
  uint64_t seed;
  std::optional<vclock::Duration> real_limit;
  bool finds_sites;
};

struct TriedHead {
  int exit_code;
  bool out_of_time;
  vclock::Duration real_time;
  uint64_t switch_count;
};

// The end of what a command writes.
class Tail {
 public:
  void Add(const std::string& bytes) {
    size_ += bytes.size();
    vclock::KeepTail(kept_ += bytes, kOutputKept);
  }

  std::string Text() const {
    if (size_ == kept_.size()) return kept_;
    const std::string lines = kept_.substr(kept_.find('\n') + 1);
    return absl::StrCat("[", size_ - lines.size(), " bytes come before this]\n", lines);
  }

 private:
  std::string kept_;
  size_t size_ = 0;
};

// Only a failure's are worth showing, and then with its output.
vclock::Descriptor KeepNotices() {
  vclock::Descriptor notices(memfd_create("notices", MFD_CLOEXEC));
  dup2(notices.get(), STDERR_FILENO);
  return notices;
}

}  // namespace

Texts Trial::Encode() const {
  return {BytesOf(TrialHead{seed, real_limit, finds_sites}),
          switches ? vclock::FormatSwitches(*switches) : ""};
}

uint64_t SeedOf(const Texts& trial) { return FromBytes<TrialHead>(trial[0]).seed; }

Texts Try(vclock::Job job, const Texts& trial) {
  const auto head = FromBytes<TrialHead>(trial[0]);
  vclock::MakeIdsRepeat(job.world);
  const vclock::Descriptor notices = KeepNotices();
  vclock::SwitchLog log(head.finds_sites);
  std::array<Tail, 2> tails;
  job.world.seed = head.seed;
  if (auto listed = vclock::ParseSwitches(trial[1]); listed.ok()) job.world.switches = *listed;
  job.world.watchers = {&log};
  job.world.forward_signals = false;
  job.real_limit = head.real_limit;
  job.sink = [&](int stream, const std::string& bytes) { tails[stream - 1].Add(bytes); };

  const vclock::RealInstant began = vclock::RealClock::now();
  const absl::StatusOr<vclock::JobEnd> end = vclock::RunJob(std::move(job));
  const vclock::Duration real_time = vclock::RealClock::now() - began;
  campaign::DieIfInterrupted();
  if (!end.ok()) return {std::string(end.status().message())};

  if (!end->hang.empty()) vclock::Warn(end->hang);
  std::array<std::string, 2> outputs;
  if (end->exit_code != 0) {
    const std::string path = absl::StrCat("/proc/self/fd/", notices.get());
    outputs = {tails[0].Text(),
               tails[1].Text() + vclock::ReadStart(path, kOutputKept).value_or("")};
  }
  const bool out_of_time = end->how == vclock::JobEnd::How::kRealLimit;
  return {BytesOf(TriedHead{end->exit_code, out_of_time, real_time, log.count()}),
          end->Text(),
          end->why_unrepeatable,
          vclock::FormatSwitches(log.switches()),
          log.Text(),
          outputs[0],
          outputs[1]};
}

absl::StatusOr<Tried> Tried::Of(const campaign::WorkerPool::Answer& answer) {
  const uint64_t seed = SeedOf(answer.task);
  const Texts& texts = answer.texts;
  if (texts.size() <= 1) {
    return absl::InternalError(absl::StrCat(
        "with seed ", seed, ": ", texts.empty() ? "the worker process " + answer.loss : texts[0]));
  }
  const auto head = FromBytes<TriedHead>(texts[0]);
  ASSIGN_OR_RETURN(Switches switches, vclock::ParseSwitches(texts[3]));
  return Tried{seed,     head.exit_code, head.out_of_time,    head.real_time, head.switch_count,
               texts[1], texts[2],       std::move(switches), texts[4],       {texts[5], texts[6]}};
}

}  // namespace lockstep::seeds
