#include "tester/adapter/fmi/host/master.h"

#include <algorithm>

#include "vclock/base/status_macros.h"

namespace lockstep::fmi {

Master::Master(std::deque<Runner> runners, std::vector<std::vector<Target>> targets,
               Heartbeat& heartbeat)
    : runners_(std::move(runners)), targets_(std::move(targets)), heartbeat_(heartbeat) {
  for (size_t fmu = 0; fmu < runners_.size(); ++fmu) {
    const Stepping& stepping = runners_[fmu].stepping();
    if (stepping.rolls_back || stepping.returns_early) event_finders_.push_back(fmu);
  }
  std::ranges::stable_sort(event_finders_, {}, [&](size_t fmu) {
    return std::pair(!runners_[fmu].stepping().rolls_back, runners_[fmu].stepping().under_test);
  });
}

Runner& Master::Enter(size_t fmu) {
  heartbeat_.fmu.store(fmu, std::memory_order_relaxed);
  heartbeat_.time.store(runners_[fmu].time(), std::memory_order_relaxed);
  return runners_[fmu];
}

absl::Status Master::Prepare(const Request& request, Reply& reply) {
  for (const Setting& setting : request.settings) {
    const Target& target = targets_[setting.action][setting.transfer];
    ASSIGN_OR_RETURN(const bool replaced,
                     Enter(target.fmu).Schedule(setting.time, target.variable, setting.value));
    if (replaced && skipping_.insert(&target).second) {
      reply.notes.push_back(target.variable.name +
                            " changed more than once in a step of its FMU, which saw only the "
                            "last value");
    }
  }
  for (size_t fmu = 0; request.interrupts && fmu < runners_.size(); ++fmu) {
    if (!runners_[fmu].watches_outputs()) continue;
    RETURN_IF_ERROR(Enter(fmu).Interrupt(request.limit));
  }
  return absl::OkStatus();
}

Duration Master::NextPoint() const {
  Duration next = kNever;
  for (const Runner& runner : runners_) next = std::min(next, runner.Next());
  return next;
}

// Each finds its crossings before those go ahead that could less well take an input on the way.
absl::Status Master::LookAhead(Duration limit) {
  for (const size_t fmu : event_finders_) {
    const Runner& runner = runners_[fmu];
    if (runner.is_ahead() || runner.Due() > limit) continue;
    const Stepping& stepping = runner.stepping();
    const bool may_guess = stepping.rolls_back && !stepping.under_test;
    const Duration to =
        may_guess ? runner.Next() : RoundedDown(std::min(NextPoint(), limit), stepping.grain);
    if (to <= runner.time()) continue;
    RETURN_IF_ERROR(Enter(fmu).LookAhead(to));
  }
  return absl::OkStatus();
}

absl::Status Master::Advance(Duration limit, Reply& reply) {
  while (reply.raised.empty()) {
    RETURN_IF_ERROR(LookAhead(limit));
    const Duration next = NextPoint();
    if (next > limit) break;
    reply.time = next;
    for (size_t fmu = 0; fmu < runners_.size(); ++fmu) {
      if (runners_[fmu].Next() != next) continue;
      RETURN_IF_ERROR(Enter(fmu).Arrive(reply.raised));
    }
  }
  return absl::OkStatus();
}

// An FMU that cannot stop at `now` cannot take an input before its next point either.
absl::Status Master::FindComing(Duration now, Reply& reply) {
  for (size_t fmu = 0; fmu < runners_.size(); ++fmu) {
    const Runner& runner = runners_[fmu];
    if (!runner.watches_outputs() || runner.time() >= now) continue;
    if (!runner.is_ahead()) RETURN_IF_ERROR(Enter(fmu).LookAhead(runner.Next()));
    if (runner.SeesOutput()) reply.coming = std::max(reply.coming.value_or(now), runner.Next());
  }
  return absl::OkStatus();
}

Reply Master::Serve(const Request& request) {
  Reply reply = {.due = kNever};
  absl::Status status = Prepare(request, reply);
  if (status.ok()) status = Advance(request.limit, reply);
  if (reply.raised.empty()) reply.time = request.limit;
  if (status.ok() && request.interrupts && reply.time == request.limit) {
    status = FindComing(request.limit, reply);
  }
  if (!status.ok()) {
    const bool is_fault = absl::IsAborted(status) || absl::IsInternal(status);
    return {.time = heartbeat_.time,
            .failure = Failure{heartbeat_.fmu, is_fault, std::string(status.message())}};
  }
  for (const Runner& runner : runners_) reply.due = std::min(reply.due, runner.Due());
  return reply;
}

}  // namespace lockstep::fmi
