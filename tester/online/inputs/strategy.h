// Chooses the next input and its time.
//
// At the default pace, half of the times are at an edge of some window or a nanosecond beside it,
// where timing faults live. The rest are spread over all scales. Now and then the tester holds back
// for a long while, so that it also sees what the program does when left alone, and now and then
// it gives a volley of one kind of input, which fills queues and trips debouncers.
#ifndef TESTER_ONLINE_INPUTS_STRATEGY_H_
#define TESTER_ONLINE_INPUTS_STRATEGY_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "tester/online/inputs/offers.h"
#include "tester/online/planner.h"

namespace lockstep::online {

class Strategy final : public Planner {
 public:
  // `tracker` must outlive this.
  Strategy(OfferView& tracker, const Settings& settings);

  std::optional<Event> Plan(Duration now) override;
  void NoteInput(Duration time) override;

 private:
  Window RangeFrom(Duration now) const;
  void CollectEdges(Duration now);

  // Nothing means that the chance is let pass.
  std::optional<Duration> TimeAtEdges(Offer& offer, Window range);
  std::optional<Duration> TimeAtEvenPace(Offer& offer, Window range);

  bool MayLetPass(const WindowSet& times, Window range);
  Duration ChooseTime(const WindowSet& times, Window range);
  Duration OnTheGrain(Duration time, const WindowSet& times) const;
  Duration SomeScale();
  void ChoosePause(Duration now);

  OfferView& tracker_;
  Duration unit_;
  Duration skew_;
  Duration end_;
  Pace pace_;
  Random random_;
  Offers offers_;

  std::vector<Duration> edges_;
  uint64_t scales_;  // Bit k: the model has had an edge about 2^k ns away.
  Duration pause_until_{};
  int inputs_at_that_instant_ = 0;
  int planned_declaration_ = 0;
  bool has_variety_ = false;   // The planned input has values.
  std::optional<int> volley_;  // The declaration to give again at once.
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INPUTS_STRATEGY_H_
