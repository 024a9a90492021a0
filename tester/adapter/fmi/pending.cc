#include "tester/adapter/fmi/pending.h"

#include "vclock/base/containers.h"

namespace lockstep::fmi {

using online::Action;
using Kind = online::Observation::Kind;

Action PendingEvents::TakeInput() {
  Action first = std::move(inputs_.front());
  inputs_.pop_front();
  return first;
}

void PendingEvents::AddOutputsOfProgram(online::Observation outputs) {
  if (outputs.sequences.empty()) of_program_.push_back(std::move(outputs.action));
  Extend(sequences_, std::move(outputs.sequences));
}

void PendingEvents::ReleaseOutputs() {
  std::vector<online::OutputSequence> sequences = std::exchange(sequences_, {});
  if (!of_program_.empty()) sequences.push_back({std::exchange(of_program_, {})});
  if (sequences.size() == 1) {
    for (Action& output : sequences[0].outputs) seen_.push_back({Kind::kOutput, std::move(output)});
  } else if (!sequences.empty()) {
    for (online::OutputSequence& sequence : sequences) sequence.ranked = false;
    seen_.push_back({.kind = Kind::kOutput, .action = sequences[0].outputs[0]});
    seen_.back().sequences = std::move(sequences);
  }
}

std::vector<std::vector<Action>*> PendingEvents::OutputsByOrigin() {
  std::vector<std::vector<Action>*> origins;
  for (online::OutputSequence& sequence : sequences_) origins.push_back(&sequence.outputs);
  if (!of_program_.empty()) origins.push_back(&of_program_);
  return origins;
}

bool PendingEvents::OfferTie() {
  for (const std::vector<Action>* outputs : OutputsByOrigin()) tie_.push_back({outputs->front()});
  if (has_inputs()) tie_.push_back({inputs_.front()});
  if (has_tie()) seen_.push_back({.kind = Kind::kTie, .candidates = tie_});
  return has_tie();
}

PendingEvents::Answer PendingEvents::TakeAnswer() {
  Answer answer = {.input = has_inputs() && tie_.back().allowed};
  const std::vector<std::vector<Action>*> origins = OutputsByOrigin();
  std::vector<Action>* allowed = nullptr;
  for (size_t i = 0; i < origins.size(); ++i) {
    if (!tie_[i].allowed) continue;
    ++answer.outputs;
    allowed = origins[i];
  }
  tie_.clear();
  answer.handed_on = answer.outputs == 1 && (origins.size() > 1 || allowed->size() > 1);
  if (!answer.handed_on) return answer;
  seen_.push_back({Kind::kOutput, std::move(allowed->front())});
  allowed->erase(allowed->begin());
  std::erase_if(sequences_,
                [](const online::OutputSequence& sequence) { return sequence.outputs.empty(); });
  return answer;
}

}  // namespace lockstep::fmi
