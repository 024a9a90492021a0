// The real numbers that inputs and outputs carry. Each is a variable's value before the jump.
#ifndef TESTER_ONLINE_HYBRID_READINGS_H_
#define TESTER_ONLINE_HYBRID_READINGS_H_

#include <vector>

#include "tester/online/hybrid/explorer.h"
#include "tester/online/interface.h"
#include "tester/online/result.h"
#include "vclock/base/random.h"

namespace lockstep::hybrid {

using online::Action;

class Readings {
 public:
  // `interface` must outlive this. With `exact`, an input that the tester gives is no rounded value
  // wherever the model allows that very one: the tester is free to choose that run.
  Readings(const online::Interface& interface, bool exact);

  // These keep the points whose variables are as the action says. The first returns false if none
  // are.
  [[nodiscard]] bool Keep(Region& region, const Action& action) const;
  Firings Kept(Firings firings, const Action& action) const;

  // Whether Kept takes the signal for the variable's very value.
  bool IsExact(const Firings& firings, const Action& action, size_t signal) const;

  // All that the signal may stand for otherwise.
  Range Meant(const Action& action, size_t signal) const;

  size_t VariableOf(const Action& action, size_t signal) const {
    return interface_.bounds(action)[signal].reads - 1;
  }

  // For each of the action's signals, all that it can be. `firings` is not empty.
  std::vector<online::Interval> Envelopes(std::span<const Firing> firings,
                                          const Action& action) const;

  // Gives the input values, and envelopes, with which one of the firings can happen. There must be
  // one. Without `random` they are as near as can be to what they were.
  void Choose(Firings firings, online::Event& input, vclock::Random* random);

  // The next choices owe nothing to those so far.
  void Forget() { leanings_.clear(); }

 private:
  void KeepSignal(Firings& firings, const Action& action, size_t signal) const;
  Rational Wanted(size_t variable, const Range& range, vclock::Random& random);

  const online::Interface& interface_;
  bool exact_;
  std::vector<std::vector<Rational>> grains_;  // By declaration and signal.

  // By variable: where in its range the picks are, from 0 to 1. It lasts for several inputs, since
  // picks that are independent would average out, and never keep to the highest or lowest rate.
  std::map<size_t, Rational> leanings_;
};

// To 15 digits, so that a decimal stays one. A missing end is infinite.
online::Interval AsInterval(const Range& range);

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_READINGS_H_
