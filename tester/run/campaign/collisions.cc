#include "tester/run/campaign/collisions.h"

#include <algorithm>
#include <array>
#include <thread>

namespace lockstep::campaign {
namespace {

using vclock::Duration;

constexpr size_t kRecurrencesNeeded = 8;
constexpr int kMostQuietRounds = 6;
constexpr double kRisk = 0.0005;

constexpr Duration kShortestHeadStart = std::chrono::milliseconds(30);
constexpr int kHeadStartsHeld = 4;

// Holds nothing back, but makes the clock tell of its steps.
constexpr double kAnySpeed = 1e15;

// Thrown and caught within this file. A shorter duration would change the inputs.
struct CutShort {};

}  // namespace

bool IsCollision(size_t jobs, absl::FunctionRef<std::optional<size_t>(size_t)> recurrences) {
  size_t in_company = 0;
  size_t failed = 0;
  for (int quiet_rounds = 0; failed < kRecurrencesNeeded; in_company += jobs) {
    const std::optional<size_t> count = recurrences(jobs);
    if (!count) return false;
    failed += *count;
    quiet_rounds = *count == 0 ? quiet_rounds + 1 : 0;
    if (quiet_rounds == kMostQuietRounds) return false;
  }

  // Fisher's exact test: the chance that, of all these runs, only those in company have failed.
  size_t runs = in_company;
  for (double chance = 1; chance > kRisk;) {
    if (recurrences(1) != 0U) return false;
    ++runs;
    chance *= static_cast<double>(runs - failed) / static_cast<double>(runs);
  }
  return true;
}

bool CollisionCheck::HasCollided(const Reply& suspect, size_t jobs, Repeater repeat) {
  const std::map<uint64_t, Run>& runs = suspect.findings.runs;
  const Run run = runs.empty() ? Run() : runs.begin()->second;
  Task task = {Task::Kind::kRepeat, suspect.task.seed, {run.time, run.real_time}};
  const auto is_alike = [&](const std::string& one) { return OfOneKind(one, suspect.symptom); };
  const std::vector<std::string> alone = repeat(task, 1);
  if (alone.empty()) return false;
  if (is_alike(alone.front())) {
    genuine_.insert(alone.front());
    return false;
  }
  // A run that finds a lock taken may fail at once, or wait for it until a deadline.
  std::array instants = {run.time, suspect.last_event};
  const bool collided = IsCollision(jobs, [&](size_t at_once) -> std::optional<size_t> {
    task.repetition.stands_at = at_once > 1 ? std::optional(instants[0]) : std::nullopt;
    std::swap(instants[0], instants[1]);
    const std::vector<std::string> symptoms = repeat(task, at_once);
    if (symptoms.empty()) return std::nullopt;
    return std::ranges::count_if(symptoms, is_alike);
  });
  if (!collided) genuine_.insert(suspect.symptom);
  return collided;
}

bool OfOneKind(const std::string& symptom, const std::string& other) {
  return symptom.substr(0, symptom.find(':')) == other.substr(0, other.find(':'));
}

absl::StatusOr<run::Report> Repeat(const run::Setup& setup, run::Options options,
                                   const Repetition& repetition, Play play) {
  const Duration enough =
      2 * (repetition.time + online::Timing{.unit = setup.spec.unit}.UnitLength());
  const Duration head_start = std::max(repetition.real_time, kShortestHeadStart);
  vclock::Instant latest_step = vclock::kWorldStart;
  vclock::Instant model_start = vclock::kWorldStart;
  const auto reach = [&](Duration model_time) {
    if (model_time > enough) throw CutShort();
    model_start = latest_step - model_time;
  };
  run::Observers observers;
  observers.watch = [&](Duration now, auto& /*tracker*/) { reach(now); };
  observers.on_event = [&](const online::Event& event) { reach(event.time); };
  if (repetition.stands_at) {
    options.world.speed = options.world.speed.value_or(kAnySpeed);
    observers.on_paced_step = [&, instant = *repetition.stands_at](vclock::Instant step) {
      if (latest_step <= model_start + instant && model_start + instant < step) {
        std::this_thread::sleep_for(kHeadStartsHeld * head_start);
      }
      latest_step = step;
    };
  }
  // On the host's clock nothing can stand still, and runs that start together stay together.
  const bool is_virtual = run::ClockOf(setup, options) == vclock::ClockKind::kVirtual;
  if (repetition.starts_late && is_virtual) std::this_thread::sleep_for(head_start);
  try {
    return play(options, observers);
  } catch (const CutShort&) {
    return run::Report();
  }
}

}  // namespace lockstep::campaign
