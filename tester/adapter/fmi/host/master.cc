#include "tester/adapter/fmi/host/master.h"

#include <algorithm>

#include "vclock/base/errors.h"

namespace lockstep::fmi {

Master::Master(std::deque<FmuStepper> steppers, std::vector<std::vector<Target>> targets,
               Heartbeat& heartbeat)
    : steppers_(std::move(steppers)), targets_(std::move(targets)), heartbeat_(heartbeat) {
  for (size_t fmu = 0; fmu < steppers_.size(); ++fmu) {
    const Stepping& stepping = steppers_[fmu].stepping();
    if (stepping.rolls_back || stepping.returns_early) event_finders_.push_back(fmu);
  }
  std::ranges::stable_sort(event_finders_, {}, [&](size_t fmu) {
    return std::pair(!steppers_[fmu].stepping().rolls_back, steppers_[fmu].stepping().under_test);
  });
}

FmuStepper& Master::Enter(size_t fmu) {
  heartbeat_.fmu.store(fmu, std::memory_order_relaxed);
  heartbeat_.time.store(steppers_[fmu].time(), std::memory_order_relaxed);
  return steppers_[fmu];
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
  for (size_t fmu = 0; request.interrupts && fmu < steppers_.size(); ++fmu) {
    if (!steppers_[fmu].watches_outputs()) continue;
    RETURN_IF_ERROR(Enter(fmu).Interrupt(request.limit));
  }
  return absl::OkStatus();
}

Duration Master::NextPoint() const {
  Duration next = kNever;
  for (const FmuStepper& stepper : steppers_) next = std::min(next, stepper.Next());
  return next;
}

// Each finds its crossings before those go ahead that could less well take an input on the way.
absl::Status Master::LookAhead(Duration limit) {
  for (const size_t fmu : event_finders_) {
    const FmuStepper& stepper = steppers_[fmu];
    if (stepper.is_ahead() || stepper.Due() > limit) continue;
    const Stepping& stepping = stepper.stepping();
    const bool may_guess = stepping.rolls_back && !stepping.under_test;
    const Duration to =
        may_guess ? stepper.Next() : RoundedDown(std::min(NextPoint(), limit), stepping.grain);
    if (to <= stepper.time()) continue;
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
    for (size_t fmu = 0; fmu < steppers_.size(); ++fmu) {
      if (steppers_[fmu].Next() != next) continue;
      RETURN_IF_ERROR(Enter(fmu).Arrive(reply.raised));
    }
  }
  return absl::OkStatus();
}

// An FMU that cannot stop at `now` cannot take an input before its next point either.
absl::Status Master::FindComing(Duration now, Reply& reply) {
  for (size_t fmu = 0; fmu < steppers_.size(); ++fmu) {
    const FmuStepper& stepper = steppers_[fmu];
    if (!stepper.watches_outputs() || stepper.time() >= now) continue;
    if (!stepper.is_ahead()) RETURN_IF_ERROR(Enter(fmu).LookAhead(stepper.Next()));
    if (stepper.SeesOutput()) reply.coming = std::max(reply.coming.value_or(now), stepper.Next());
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
  for (const FmuStepper& stepper : steppers_) reply.due = std::min(reply.due, stepper.Due());
  return reply;
}

}  // namespace lockstep::fmi
