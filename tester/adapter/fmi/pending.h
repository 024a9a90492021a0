// The events that wait at one instant for their order to be settled: outputs that another may truly
// have come before, and the FMUs' inputs, which the program has not yet been given.
#ifndef TESTER_ADAPTER_FMI_PENDING_H_
#define TESTER_ADAPTER_FMI_PENDING_H_

#include <deque>
#include <vector>

#include "tester/adapter/observation_queue.h"

namespace lockstep::fmi {

class PendingEvents {
 public:
  // What is handed on goes to `seen`, which must outlive this.
  explicit PendingEvents(adapter::ObservationQueue& seen) : seen_(seen.events) {}

  void AddInput(online::Action input) { inputs_.push_back(std::move(input)); }
  bool has_inputs() const { return !inputs_.empty(); }
  online::Action TakeInput();

  void AddOutputOfFmu(online::Action output) { sequences_.push_back({{std::move(output)}}); }
  void AddOutputsOfProgram(online::Observation outputs);

  // Hands on all outputs, in no order but that of each origin.
  void ReleaseOutputs();

  // Hands the tester a tie between the next input and the next output of each origin. Returns false
  // if nothing waits.
  bool OfferTie();
  bool has_tie() const { return !tie_.empty(); }

  // What the model allows of those. If that is just one of several outputs, it is handed on.
  struct Answer {
    size_t outputs = 0;
    bool input = false;
    bool handed_on = false;
  };
  Answer TakeAnswer();

 private:
  std::vector<std::vector<online::Action>*> OutputsByOrigin();

  std::deque<online::Observation>& seen_;
  std::deque<online::Action> inputs_;
  std::vector<online::OutputSequence> sequences_;
  std::vector<online::Action> of_program_;  // Those whose order is known.
  std::vector<online::Candidate> tie_;
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_PENDING_H_
