// For tests: two lamps of one chart, and a panel whose states are named like temporal operators.
#ifndef TESTER_MODELS_STATECHART_TESTING_LAMPS_H_
#define TESTER_MODELS_STATECHART_TESTING_LAMPS_H_

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/testing/sketch.h"

namespace lockstep::statechart {

inline const Design& Lamps() {
  static const Design design = Sketch(R"(
object left Lamp
object right Lamp
object panel Panel
inputs press
var total 0 3
chart Lamp
  var uses 0 3
  state Dark
  state Lit
  Dark -> Lit : press
  Lit -> Dark : press
chart Panel
  state F
  state U
  F -> U : press
)")
                                   .value();
  return design;
}

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_TESTING_LAMPS_H_
