// Which input to give next, and when it could be given.
//
// An input is offered only when the program's model takes it in every state that the program may
// be waiting in. In any other state its effect is unspecified, and could not be judged.
#ifndef TESTER_ONLINE_INPUTS_OFFERS_H_
#define TESTER_ONLINE_INPUTS_OFFERS_H_

#include <optional>
#include <vector>

#include "tester/online/settings.h"
#include "tester/online/views.h"

namespace lockstep::online {

struct Offer {
  Action input;
  std::vector<Interval> envelopes;  // What its signals were picked from.
  WindowSet times;
  WindowSet refusals;
  Duration closes{};    // The end of its last window, with no margin.
  Duration lateness{};  // If it is given at once.
};

class Offers {
 public:
  // All three must outlive this.
  Offers(OfferView& tracker, const Settings& settings, Random& random)
      : tracker_(tracker), timing_(settings.timing), pace_(settings.pace), random_(random) {}

  // Each declared input is equally likely, however many values it has, unless `favourite` names
  // one that can be given. `withheld` is set to any input that was held back.
  std::optional<Offer> Choose(Window range, std::optional<int> favourite,
                              std::optional<Action>& withheld);

  // For an input that the caller has chosen, within those of its windows that the caller has
  // picked. Its signals are picked from the intervals in `input`. The times may be empty.
  Offer For(const Action& input, Window range, std::vector<EnabledAction> enabled);

  // The last time at which an input is sure to meet a deadline.
  Duration LastSafeMoment(Duration deadline) const { return SafePart({{}, deadline}).last; }

  // Only the environment's deadlines oblige the tester: an input must not rescue a late program.
  bool OutlastsTheView(const Offer& offer, Window range);

  // Of all inputs and outputs, as the last call of Choose saw them.
  const std::vector<EnabledAction>& enabled() const { return enabled_; }

 private:
  std::vector<semantics::Assignment> ChooseFreeValues();
  const Action& ChooseAction(std::vector<const Action*>& candidates, std::optional<int> favourite);
  Offer Prepare(const Action& input, Window range);
  void FindTimes(Offer& offer, Window range, bool despite_refusals) const;
  Window SafePart(Window window) const;

  OfferView& tracker_;
  const Interface& interface_ = tracker_.interface();
  const Timing& timing_;
  const Pace& pace_;
  Random& random_;
  std::vector<EnabledAction> enabled_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INPUTS_OFFERS_H_
