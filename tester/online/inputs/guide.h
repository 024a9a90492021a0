// Steers a run towards the edges that it has not covered, or again and again to one location.
//
// It follows a route (router.h) for as long as the program goes along. An edge that it keeps
// missing is set aside for longer each time. Whenever it has nowhere to go, the Strategy chooses.
#ifndef TESTER_ONLINE_INPUTS_GUIDE_H_
#define TESTER_ONLINE_INPUTS_GUIDE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/inputs/router.h"
#include "tester/online/inputs/strategy.h"
#include "tester/online/zones/space.h"

namespace lockstep::online {

struct GoalLocation {
  int process = 0;
  int location = 0;

  // Reads "PROCESS.LOCATION". An error is a clause.
  static absl::StatusOr<GoalLocation> Named(const model::Model& model, const std::string& name);

  bool ReachedIn(const model::Model& model, const Coverage& coverage) const;
};

class Guide final : public Planner {
 public:
  // With no goal, it heads for edges. `tracker` and `settings` must outlive this.
  Guide(ZoneTracker& tracker, const Partition& partition, const Settings& settings,
        std::optional<GoalLocation> goal);

  std::optional<Event> Plan(Duration now) override;
  void NoteInput(Duration time) override;

 private:
  // Waits longer after each setback. Its times count plans.
  struct Backoff {
    uint64_t until = 0;
    int setbacks = 0;

    void SetBack(uint64_t now);
  };

  bool Wanted(semantics::Move move, const Coverage& covered) const;
  std::optional<Departure> Resume(const States& here, const Coverage& covered);
  std::optional<Departure> SetOut(const States& here, const Coverage& covered);
  std::optional<Event> PlanInput(const Action& input, Window window, Duration now);
  bool WaitUntil(Duration time, Duration now);

  ZoneTracker& tracker_;
  const Settings& settings_;
  std::optional<GoalLocation> goal_;
  Random random_;
  Router router_;
  Offers offers_;
  Strategy strategy_;

  uint64_t plans_ = 0;
  std::vector<Leg> route_;
  size_t legs_done_ = 0;
  size_t legs_done_after_input_ = 0;
  uint64_t give_up_at_ = 0;
  Backoff search_;
  std::vector<std::vector<Backoff>> edges_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INPUTS_GUIDE_H_
