#include "tester/online/interface.h"

#include <algorithm>
#include <cmath>
#include <ratio>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tester/text/source.h"
#include "vclock/base/containers.h"
#include "vclock/base/errors.h"

namespace lockstep::online {
namespace {

Interval Between(int32_t low, int32_t high) {
  return {static_cast<double>(low), static_cast<double>(high)};
}

// "a[1][2]" gives "a", "1" and "2".
std::vector<std::string> NameAndIndices(const model::Channel& channel) {
  return absl::StrSplit(channel.name, absl::ByAnyChar("[]"), absl::SkipEmpty());
}

// The declared action on `channel`, with its indices filled in, if the declaration covers it.
std::optional<Action> Cover(const ActionDeclaration& declared, const model::Channel& channel) {
  const std::vector<std::string> parts = NameAndIndices(channel);
  if (parts[0] != declared.channel || parts.size() != declared.indices.size() + 1) return {};
  Action blank;
  blank.values.resize(declared.values.size());
  for (size_t i = 0; i < declared.indices.size(); ++i) {
    int index = 0;
    if (!absl::SimpleAtoi(parts[i + 1], &index)) return {};
    if (declared.indices[i].kind == ChannelIndex::Kind::kValue) {
      blank.values[declared.indices[i].number] = index;
    } else if (declared.indices[i].number != index) {
      return {};
    }
  }
  return blank;
}

std::string WhyNoChannel(const model::Model& model, const ActionDeclaration& declared) {
  const std::string& name = declared.channel;
  if (model.FindChannel(name)) return absl::StrCat("the channel '", name, "' is not an array");
  if (const std::vector<int> array = model.FindChannelArray(name); !array.empty()) {
    return absl::StrCat("'", name, "' is an array of channels, from ",
                        model.channels[array.front()].name, " to ",
                        model.channels[array.back()].name,
                        "; name one of those, or write {i} for an index to make it a value");
  }
  const auto names = Map(model.channels, [](const auto& one) { return NameAndIndices(one)[0]; });
  return absl::StrCat(model.file, " has no channel '", name, "'", text::Suggestion(name, names));
}

absl::StatusOr<int> FindGlobal(const model::Model& model, const ActionDeclaration& declared,
                               const std::string& name) {
  const std::optional<int> variable = model.FindVariable(name);
  if (variable && model.variables[*variable].process == model::kGlobal) return *variable;
  std::vector<std::string> globals;
  for (const model::Variable& other : model.variables) {
    if (other.process == model::kGlobal) globals.push_back(other.name);
  }
  return text::InvalidAt(declared.place, model.file, " has no global integer variable '", name, "'",
                         text::Suggestion(name, globals));
}

absl::StatusOr<zone::Clock> FindClock(const model::Model& model, const ActionDeclaration& declared,
                                      const std::string& name) {
  std::vector<std::string> names;
  for (zone::Clock clock = 1; clock < std::ssize(model.clocks); ++clock) {
    if (names.emplace_back(model.clocks[clock].name) == name) return clock;
  }
  if (model.FindVariable(name)) {
    return text::InvalidAt(declared.place, "'", name,
                           "' is an integer and no clock; list it in values");
  }
  return text::InvalidAt(declared.place, model.file, " has no clock '", name, "'",
                         text::Suggestion(name, names));
}

bool SomeEdgeResets(const model::Model& model, const ActionDeclaration& declared,
                    zone::Clock clock) {
  const auto is_declared = [&](int on) { return Cover(declared, model.channels[on]).has_value(); };
  const auto resets = [&](const model::Edge& edge) {
    return std::ranges::any_of(edge.channels, is_declared) &&
           std::ranges::count(edge.footprint.resets, clock, &model::ClockReset::clock) > 0;
  };
  return std::ranges::any_of(model.processes, [&](const model::Process& process) {
    return std::ranges::any_of(process.edges, resets);
  });
}

absl::Status BindSignal(const model::Model& model, const ActionDeclaration& declared,
                        const BoundsDeclaration& signal, Interface::Binding& binding) {
  auto& [low, high, reads, sets] = binding.bounds.emplace_back();
  if (!signal.variable.empty()) {
    ASSIGN_OR_RETURN(reads, FindClock(model, declared, signal.variable));
    return absl::OkStatus();
  }
  for (const auto& [name, end] : {std::tie(signal.low, low), std::tie(signal.high, high)}) {
    ASSIGN_OR_RETURN(end, FindGlobal(model, declared, name));
    if (std::ranges::count(binding.carried, end) > 0) {
      return text::InvalidAt(declared.place, "'", name, "' cannot bound the signal '", signal.name,
                             "', since this action uses it already");
    }
    binding.carried.push_back(end);
  }
  if (signal.steps < 1 || signal.steps > std::nano::den) {
    return text::InvalidAt(declared.place,
                           "a signal takes from 1 to 1,000,000,000 steps for each unit");
  }
  if (signal.sets.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(sets, FindClock(model, declared, signal.sets));
  if (std::ranges::count(binding.bounds, sets, &Interface::Bounds::sets) > 1) {
    return text::InvalidAt(declared.place, "two signals set the clock '", signal.sets, "'");
  }
  if (SomeEdgeResets(model, declared, sets)) return absl::OkStatus();
  return text::InvalidAt(declared.place, "a signal sets '", signal.sets, "' where an edge on '",
                         declared.channel, "' resets it, and none does");
}

absl::StatusOr<Interface::Binding> BindingOf(const model::Model& model,
                                             const ActionDeclaration& declared) {
  Interface::Binding binding = {std::vector<int>(declared.values.size(), Interface::kIndex)};
  for (size_t i = 0; i < declared.values.size(); ++i) {
    if (declared.IsIndex(i)) continue;
    ASSIGN_OR_RETURN(binding.variables[i], FindGlobal(model, declared, declared.values[i]));
    binding.carried.push_back(binding.variables[i]);
  }
  for (const BoundsDeclaration& signal : declared.bounds) {
    RETURN_IF_ERROR(BindSignal(model, declared, signal, binding));
  }
  return binding;
}

}  // namespace

Interval RoundedOut(Interval signal) { return {std::floor(signal.low), std::ceil(signal.high)}; }

absl::StatusOr<Interface> Interface::Bind(const model::Model& model,
                                          std::vector<ActionDeclaration> declarations) {
  Interface interface(model);
  interface.declarations_ = std::move(declarations);
  for (int i = 0; i < std::ssize(interface.declarations_); ++i) {
    RETURN_IF_ERROR(interface.BindChannels(i));
    ASSIGN_OR_RETURN(interface.bindings_.emplace_back(),
                     BindingOf(model, interface.declarations_[i]));
    for (const Bounds& signal : interface.bounds({i})) {
      if (signal.reads != 0) interface.read_clocks_.push_back(signal.reads);
      interface.has_clock_signals_ |= signal.reads != 0 || signal.sets != 0;
    }
  }
  SortUnique(interface.read_clocks_);
  for (int channel = 0; channel < std::ssize(model.channels); ++channel) {
    if (interface.DirectionOf(channel)) interface.channels_.push_back(channel);
  }
  return interface;
}

absl::Status Interface::BindChannels(int declaration) {
  const ActionDeclaration& declared = declarations_[declaration];
  bool found = false;
  for (int channel = 0; channel < std::ssize(model_->channels); ++channel) {
    std::optional<Action> blank = Cover(declared, model_->channels[channel]);
    if (!blank) continue;
    blank->declaration = declaration;
    if (!blanks_[channel].empty() && (IsInput(*blank) || IsInput(Blank(channel)))) {
      return text::InvalidAt(declared.place, "the channel '", model_->channels[channel].name,
                             "' is declared already, at ",
                             declarations_[Blank(channel).declaration].place);
    }
    blanks_[channel].push_back(*blank);
    channel_of_blank_[*blank] = channel;
    found = true;
  }
  return found ? absl::OkStatus()
               : text::InvalidAt(declared.place, WhyNoChannel(*model_, declared));
}

std::optional<Direction> Interface::DirectionOf(int channel) const {
  if (channel == semantics::kNoChannel || blanks_[channel].empty()) return std::nullopt;
  return declarations_[Blank(channel).declaration].direction;
}

bool Interface::HasSender(int channel) const {
  const auto sends = [&](const model::Edge& edge) {
    // The drawing of a hybrid model has only its labels.
    if (edge.direction == model::Direction::kInternal) {
      return edge.sync_text == model_->channels[channel].name;
    }
    return edge.direction == model::Direction::kSend &&
           std::ranges::binary_search(edge.channels, channel);
  };
  return std::ranges::any_of(model_->processes, [&](const model::Process& process) {
    return std::ranges::any_of(process.edges, sends);
  });
}

std::optional<int> Interface::ChannelOf(const Action& action) const {
  Action blank = {action.declaration, action.values};
  for (size_t i = 0; i < blank.values.size(); ++i) {
    if (variables(action)[i] != kIndex) blank.values[i] = 0;
  }
  const auto found = channel_of_blank_.find(blank);
  if (found == channel_of_blank_.end()) return std::nullopt;
  return found->second;
}

void Interface::ForEachAction(int channel, const semantics::Discrete& after,
                              absl::FunctionRef<void(const Action&)> visit) const {
  for (Action action : blanks_[channel]) {
    for (size_t i = 0; i < action.values.size(); ++i) {
      const int variable = variables(action)[i];
      if (variable != kIndex) action.values[i] = after[variable];
    }
    bool empty = false;
    for (const auto [low, high, reads, sets] : bounds(action)) {
      action.signals.push_back(reads != 0 ? Interval() : Between(after[low], after[high]));
      empty = empty || action.signals.back().low > action.signals.back().high;
    }
    if (!empty) visit(action);
  }
}

bool Interface::Carries(const semantics::Discrete& after, const Action& action) const {
  for (size_t i = 0; i < action.values.size(); ++i) {
    const int variable = variables(action)[i];
    if (variable != kIndex && after[variable] != action.values[i]) return false;
  }
  for (size_t i = 0; i < action.signals.size(); ++i) {
    const auto [low, high, reads, sets] = bounds(action)[i];
    if (reads == 0 && !Meets(Between(after[low], after[high]), action.signals[i], action))
      return false;
  }
  return true;
}

bool Interface::Admits(const Action& offered, const Action& action) const {
  if (offered.declaration != action.declaration || offered.values != action.values ||
      offered.signals.size() != action.signals.size()) {
    return false;
  }
  for (size_t i = 0; i < action.signals.size(); ++i) {
    if (bounds(action)[i].reads == 0 && !Meets(offered.signals[i], action.signals[i], action)) {
      return false;
    }
  }
  return true;
}

// An input is known exactly. An output is a measurement, and gets the benefit of the doubt.
bool Interface::Meets(Interval allowed, Interval signal, const Action& action) const {
  if (!IsInput(action)) signal = RoundedOut(signal);
  return std::max(allowed.low, signal.low) <= std::min(allowed.high, signal.high);
}

void Interface::Narrow(semantics::Discrete& after, const Action& action) const {
  for (size_t i = 0; i < action.signals.size(); ++i) {
    const auto [low, high, reads, sets] = bounds(action)[i];
    if (reads != 0) continue;
    const Interval round = RoundedOut(action.signals[i]);
    after[low] = static_cast<int32_t>(std::max<double>(after[low], round.low));
    after[high] = static_cast<int32_t>(std::min<double>(after[high], round.high));
  }
}

}  // namespace lockstep::online
