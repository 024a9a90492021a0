#include "tester/adapter/fmi/accuracy.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vclock/base/duration_text.h"

namespace lockstep::fmi {
namespace {

constexpr size_t kMostBracketsKept = 10'000;

}  // namespace

Accuracy::Accuracy(const Couplings& couplings)
    : couplings_(couplings), ages_(couplings.all.size()), loops_(couplings.all.size()) {
  FindLatencies();
  precision_.watches = couplings.has_watches;
  precision_.blind = precision_.watches && std::ranges::any_of(steppings_, &Stepping::blind);
  if (std::ranges::any_of(steppings_, &Stepping::may_narrow)) {
    precision_.excess_width = input_latency_ + output_latency_;
  }
  precision_.unseen_pulse = std::ranges::max(steppings_, {}, &Stepping::unseen_pulse).unseen_pulse;
}

void Accuracy::FindLatencies() {
  const size_t fmus = steppings_.size();
  std::vector<Duration> input_lags(fmus);
  std::vector<Duration> output_lags(fmus);
  std::vector drives(fmus, std::vector<bool>(fmus));  // By its outputs, directly or not.
  for (const spec::Coupling& coupling : couplings_.all) {
    for (const spec::Transfer& set : coupling.sets) {
      const size_t to = set.variable.fmu;
      (coupling.is_output ? output_lags : input_lags)[to] = steppings_[to].lag;
      if (coupling.is_output && coupling.trigger) drives[coupling.trigger->variable.fmu][to] = true;
    }
  }
  for (size_t via = 0; via < fmus; ++via) {
    for (std::vector<bool>& from : drives) {
      for (size_t to = 0; to < fmus; ++to) from[to] = from[to] || (from[via] && drives[via][to]);
    }
  }

  std::vector<Duration> inherited(fmus);
  for (size_t round = 0; round < fmus; ++round) {
    for (size_t i = 0; i < ages_.size(); ++i) {
      const spec::Coupling& coupling = couplings_[i];
      if (!coupling.is_output || !coupling.trigger) continue;
      const size_t fmu = coupling.trigger->variable.fmu;
      input_latency_ = std::max(input_latency_, input_lags[fmu]);
      ages_[i] = inherited[fmu] + output_lags[fmu] +
                 (IsWatch(coupling) ? steppings_[fmu].width : Duration());
      for (const spec::Transfer& set : coupling.sets) {
        if (const size_t to = set.variable.fmu; drives[to][fmu]) {
          loops_[i] = true;
        } else {
          inherited[to] = std::max(inherited[to], ages_[i]);
        }
      }
    }
  }
  if (!ages_.empty()) output_latency_ = std::ranges::max(ages_);
}

void Accuracy::ApplyTo(online::Settings& settings) const {
  settings.timing.Widen(input_latency_, output_latency_);
  Duration lead{};
  for (const spec::Coupling& coupling : couplings_.all) {
    if (!IsWatch(coupling) || !coupling.is_output || !coupling.Steers()) continue;
    lead = std::max(lead, steppings_[coupling.trigger->variable.fmu].lead);
  }
  settings.timing.tolerance += lead;

  // Inputs come where the FMUs can take them at once, unless that would restrict the program's.
  Duration grain = settings.pace.grain;
  for (size_t i = 0; i < couplings_.all.size(); ++i) {
    if (!couplings_.spec.actions[i].IsGivenByTester()) continue;
    if (couplings_[i].reaches_program) return;
    for (const spec::Transfer& set : couplings_[i].sets) {
      grain = std::max(grain, steppings_[set.variable.fmu].grain);
    }
  }
  settings.pace.grain = grain;
}

void Accuracy::NoteSteering() {
  precision_.steered = true;
  precision_.blind = std::ranges::any_of(steppings_, &Stepping::blind);
}

void Accuracy::NoteRaised(const Reply& reply) {
  size_t late = 0;
  bool steers = false;
  for (const Raised& raised : reply.raised) {
    if (raised.lateness == Duration::zero()) continue;
    const spec::Coupling& coupling = couplings_[raised.action];
    const size_t fmu = coupling.trigger->variable.fmu;
    ++late;
    steers = steers || coupling.Steers();
    precision_.lateness = std::max(precision_.lateness, raised.lateness);
    precision_.last_raised = reply.time;
    if (raised.lateness > steppings_[fmu].resolution &&
        precision_.brackets.size() < kMostBracketsKept) {
      precision_.brackets.push_back({fmu, reply.time - raised.lateness, reply.time});
    }
  }
  if (steers) NoteSteering();
  if (steers && late > 1) precision_.last_tie = reply.time;
}

void Accuracy::NoteSet(const spec::Transfer& set, Duration now) {
  const Duration wait = RoundedUp(now, steppings_[set.variable.fmu].grain) - now;
  precision_.lateness = std::max(precision_.lateness, wait);
  if (wait > Duration::zero()) NoteSteering();
}

void Accuracy::AddHints(std::vector<std::string>& hints) const {
  for (size_t i = 0; i < ages_.size(); ++i) {
    if (couplings_[i].sets.empty() || ages_[i] == Duration::zero()) continue;
    hints.push_back(absl::StrCat(couplings_.spec.actions[i].channel, " sets its variables up to ",
                                 vclock::FormatDuration(ages_[i]),
                                 " late, which shifts what follows",
                                 loops_[i] ? " further each time" : ""));
  }
}

}  // namespace lockstep::fmi
