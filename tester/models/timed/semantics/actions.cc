#include "tester/models/timed/semantics/actions.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lockstep::semantics {

template <typename Int>
void ActionFinder<Int>::Offers::Clear() {
  active.clear();
  receiving.clear();
  constraints.clear();
}

template <typename Int>
ActionFinder<Int>::ActionFinder(const model::Model& model, const std::vector<ChannelRole>& roles,
                                Evaluator<Int>& evaluator)
    : model_(model), roles_(roles), evaluator_(evaluator), sent_in_round_(model.channels.size()) {
  for (int channel = 0; channel < std::ssize(roles); ++channel) {
    if (roles[channel] == ChannelRole::kOpenInput) open_inputs_.push_back(channel);
  }
  for (const model::Process& process : model.processes) {
    std::vector<Outgoing>& by_location = outgoing_.emplace_back();
    for (const model::Location& location : process.locations) {
      Outgoing& outgoing = by_location.emplace_back();
      outgoing.committed = location.kind == model::Location::Kind::kCommitted;
      for (const int index : location.edges) {
        const model::Edge& edge = process.edges[index];
        const bool receives = edge.direction == model::Direction::kReceive;
        const EdgeSummary summary = Summarize(edge, index);
        (receives ? outgoing.receiving : outgoing.active).push_back(summary);
        has_urgent_channels_ |= summary.may_be_urgent;
      }
    }
  }
}

template <typename Int>
auto ActionFinder<Int>::Summarize(const model::Edge& edge, int index) const -> EdgeSummary {
  EdgeSummary summary = {.edge = index,
                         .selections = SelectionCount(edge),
                         .internal = edge.direction == model::Direction::kInternal,
                         .may_be_hidden = edge.channels.empty()};
  if (edge.channels.size() == 1) summary.channel = edge.channels[0];
  for (const int channel : edge.channels) {
    (roles_[channel] == ChannelRole::kHidden ? summary.may_be_hidden : summary.may_be_observable) =
        true;
    summary.may_be_urgent |= model_.channels[channel].urgent;
  }
  return summary;
}

template <typename Int>
bool ActionFinder<Int>::Wanted(const ActionFilter& filter, int channel) const {
  if (filter.kind == ActionFilter::Kind::kAll) return true;
  if (filter.kind == ActionFilter::Kind::kChannel) return channel == filter.channel;
  const bool hidden = channel == kNoChannel || roles_[channel] == ChannelRole::kHidden;
  return hidden == (filter.kind == ActionFilter::Kind::kInternal);
}

template <typename Int>
bool ActionFinder<Int>::MayBeWanted(const EdgeSummary& summary, int process) const {
  switch (filter_->kind) {
    case ActionFilter::Kind::kInternal:
      return summary.may_be_hidden;
    case ActionFilter::Kind::kObservable:
      return summary.may_be_observable;
    case ActionFilter::Kind::kChannel:
      if (summary.channel != kNoChannel || summary.internal)
        return summary.channel == filter_->channel;
      return std::ranges::binary_search(model_.processes[process].edges[summary.edge].channels,
                                        filter_->channel);
    default:
      return true;
  }
}

template <typename Int>
void ActionFinder<Int>::AddOffers(const State<Int>& state, int process, const EdgeSummary& summary,
                                  Offers& offers, std::vector<Offer>& list) {
  const auto allowed = [&](const Constraint<Int>& constraint) {
    return state.zone.Allows(constraint.left, constraint.right, constraint.bound);
  };
  for (int selection = 0; selection < summary.selections && evaluator_.ok(); ++selection) {
    const Move move = {process, summary.edge, selection};
    const size_t first = offers.constraints.size();
    int channel = kNoChannel;
    if (evaluator_.Guard(state.discrete, state.zone, move, offers.constraints, channel) &&
        std::ranges::all_of(std::span(offers.constraints).subspan(first), allowed)) {
      list.push_back({move, channel, OutgoingOf(state, process).committed, first,
                      offers.constraints.size() - first});
    }
  }
}

template <typename Int>
void ActionFinder<Int>::CollectActive() {
  for (int process = 0; process < std::ssize(outgoing_); ++process) {
    if (Contains(filter_->frozen, process)) continue;
    const Outgoing& outgoing = OutgoingOf(*state_, process);
    for (const EdgeSummary& summary : outgoing.active) {
      if (summary.internal && must_leave_committed_ && !outgoing.committed) continue;
      if (MayBeWanted(summary, process))
        AddOffers(*state_, process, summary, offers_, offers_.active);
    }
  }
  std::erase_if(offers_.active, [&](const Offer& offer) {
    return !Wanted(*filter_, offer.channel) ||
           (offer.channel != kNoChannel && roles_[offer.channel] == ChannelRole::kOpenInput);
  });
}

// Looks only at the edges that someone may send to.
template <typename Int>
void ActionFinder<Int>::CollectReceiving() {
  ++round_;
  bool any_sent = false;
  const auto mark = [&](int channel) {
    if (channel == kNoChannel || !Wanted(*filter_, channel)) return;
    sent_in_round_[channel] = round_;
    any_sent = true;
  };
  for (const Offer& offer : offers_.active) mark(offer.channel);
  std::ranges::for_each(open_inputs_, mark);
  for (int process = 0; any_sent && process < std::ssize(outgoing_); ++process) {
    if (Contains(filter_->frozen, process)) continue;
    for (const EdgeSummary& summary : OutgoingOf(*state_, process).receiving) {
      if (summary.channel == kNoChannel ? MayBeWanted(summary, process)
                                        : sent_in_round_[summary.channel] == round_) {
        AddOffers(*state_, process, summary, offers_, offers_.receiving);
      }
    }
  }
}

// Visits `transition_`, on the part of `zone` where the guards of up to two more offers hold.
template <typename Int>
void ActionFinder<Int>::Yield(const zone::Zone<Int>& zone, const Offer* first, const Offer* second,
                              bool committed) {
  if (++action_count_ > kMaxActions) {
    evaluator_.Fail(absl::OutOfRangeError(absl::StrCat(model_.file, ": too large: more than ",
                                                       kMaxActions, " actions from one state")));
  }
  if ((must_leave_committed_ && !committed) || !evaluator_.ok()) return;
  zone_ = zone;
  for (const Offer* offer : {first, second}) {
    if (offer != nullptr && !ConstrainAll(zone_, GuardOf(*offer))) return;
  }
  (*visit_)(transition_, zone_);
}

// Each process among `receivers` takes one of its edges, or stays out where none is enabled.
template <typename Int>
void ActionFinder<Int>::Broadcast(std::span<const Offer> receivers, const zone::Zone<Int>& zone,
                                  bool committed) {
  if (receivers.empty()) Yield(zone, nullptr, nullptr, committed);
  if (receivers.empty() || !evaluator_.ok()) return;
  size_t count = 1;
  while (count < receivers.size() && receivers[count].move.process == receivers[0].move.process)
    ++count;
  const std::span<const Offer> own = receivers.first(count);
  std::vector<zone::Zone<Int>> deaf;
  if (std::ranges::all_of(own, &Offer::constraint_count)) deaf.push_back(zone);
  for (const Offer& offer : own) {
    transition_.moves.push_back(offer.move);
    if (offer.constraint_count == 0) {
      Broadcast(receivers.subspan(count), zone, committed || offer.committed);
    } else if (zone::Zone<Int> enabled = zone; ConstrainAll(enabled, GuardOf(offer))) {
      Broadcast(receivers.subspan(count), enabled, committed || offer.committed);
      zone::SubtractFromAll(enabled, deaf);
    }
    transition_.moves.pop_back();
  }
  for (const zone::Zone<Int>& piece : deaf) Broadcast(receivers.subspan(count), piece, committed);
}

// Visits the actions that an internal edge or a sender starts. An outside sender is null.
template <typename Int>
void ActionFinder<Int>::Start(int channel, const Offer* sender) {
  transition_.channel = channel;
  transition_.moves.clear();
  if (sender != nullptr) transition_.moves.push_back(sender->move);
  const bool committed = sender != nullptr && sender->committed;
  const auto listens = [&](const Offer& offer) {
    return offer.channel == channel &&
           (sender == nullptr || offer.move.process != sender->move.process);
  };
  if (channel != kNoChannel && model_.channels[channel].broadcast) {
    std::vector<Offer> receivers;
    std::ranges::copy_if(offers_.receiving, std::back_inserter(receivers), listens);
    zone::Zone<Int> zone = state_->zone;
    if (sender == nullptr || ConstrainAll(zone, GuardOf(*sender)))
      Broadcast(receivers, zone, committed);
  } else if (channel == kNoChannel || roles_[channel] == ChannelRole::kOpenOutput) {
    Yield(state_->zone, sender, nullptr, committed);
  } else {
    for (const Offer& receiver : offers_.receiving) {
      if (!listens(receiver)) continue;
      transition_.moves.push_back(receiver.move);
      Yield(state_->zone, sender, &receiver, committed || receiver.committed);
      transition_.moves.pop_back();
    }
  }
}

template <typename Int>
void ActionFinder<Int>::Find(const State<Int>& state, const ActionFilter& filter, Visitor visit) {
  state_ = &state;
  filter_ = &filter;
  visit_ = &visit;
  action_count_ = 0;
  must_leave_committed_ = false;
  for (int process = 0; process < std::ssize(outgoing_); ++process) {
    must_leave_committed_ |=
        OutgoingOf(state, process).committed && !Contains(filter.relaxed, process);
  }
  offers_.Clear();
  CollectActive();
  CollectReceiving();
  for (const Offer& offer : offers_.active) {
    if (evaluator_.ok()) Start(offer.channel, &offer);
  }
  for (const int channel : open_inputs_) {
    if (evaluator_.ok() && Wanted(filter, channel)) Start(channel, nullptr);
  }
}

template <typename Int>
bool ActionFinder<Int>::UrgentActionEnabled(const State<Int>& state, const ProcessSet* relaxed) {
  if (!has_urgent_channels_) return false;
  Offers& offers = urgent_offers_;
  offers.Clear();
  const auto collect = [&](int process, const std::vector<EdgeSummary>& edges,
                           std::vector<Offer>& list) {
    for (const EdgeSummary& summary : edges) {
      if (summary.may_be_urgent) AddOffers(state, process, summary, offers, list);
    }
  };
  for (int process = 0; process < std::ssize(outgoing_); ++process) {
    if (!Contains(relaxed, process))
      collect(process, OutgoingOf(state, process).active, offers.active);
  }
  for (int process = 0; !offers.active.empty() && process < std::ssize(outgoing_); ++process) {
    collect(process, OutgoingOf(state, process).receiving, offers.receiving);
  }
  return std::ranges::any_of(offers.active, [&](const Offer& sender) {
    const model::Channel& channel = model_.channels[sender.channel];
    const ChannelRole role = roles_[sender.channel];
    if (!channel.urgent || role == ChannelRole::kOpenInput) return false;
    return channel.broadcast || role == ChannelRole::kOpenOutput ||
           std::ranges::any_of(offers.receiving, [&](const Offer& receiver) {
             return receiver.channel == sender.channel &&
                    receiver.move.process != sender.move.process;
           });
  });
}

template class ActionFinder<int32_t>;
template class ActionFinder<int64_t>;

}  // namespace lockstep::semantics
