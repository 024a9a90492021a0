#include "tester/adapter/fmi/pending.h"

#include <algorithm>

namespace lockstep::fmi {

using online::Action;
using Kind = online::Observation::Kind;

Action PendingEvents::TakeInput() {
  Action first = std::move(inputs_.front());
  inputs_.pop_front();
  return first;
}

void PendingEvents::AddOutputsOfProgram(online::Observation outputs) {
  if (outputs.strands.empty()) of_program_.push_back(std::move(outputs.action));
  std::ranges::move(outputs.strands, std::back_inserter(strands_));
}

void PendingEvents::ReleaseOutputs() {
  std::vector<online::Strand> strands = std::exchange(strands_, {});
  if (!of_program_.empty()) strands.push_back({std::exchange(of_program_, {})});
  if (strands.size() == 1) {
    for (Action& output : strands[0].outputs) seen_.push_back({Kind::kOutput, std::move(output)});
  } else if (!strands.empty()) {
    for (online::Strand& strand : strands) strand.ranked = false;
    seen_.push_back({.kind = Kind::kOutput, .action = strands[0].outputs[0]});
    seen_.back().strands = std::move(strands);
  }
}

std::vector<std::vector<Action>*> PendingEvents::OutputsByOrigin() {
  std::vector<std::vector<Action>*> origins;
  for (online::Strand& strand : strands_) origins.push_back(&strand.outputs);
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
  std::erase_if(strands_, [](const online::Strand& strand) { return strand.outputs.empty(); });
  return answer;
}

}  // namespace lockstep::fmi
