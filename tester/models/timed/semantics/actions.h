// Finds the actions whose guards hold in a state: who synchronises with whom, and where in the
// zone. Internal to this folder.
#ifndef TESTER_MODELS_TIMED_SEMANTICS_ACTIONS_H_
#define TESTER_MODELS_TIMED_SEMANTICS_ACTIONS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/semantics/evaluator.h"
#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::semantics {

// A broadcast multiplies the choices of its receivers, so a short model can ask for any number.
inline constexpr int64_t kMaxActions = 1 << 22;

template <typename Int>
class ActionFinder {
 public:
  // The zone is the part where all the guards hold. It is scratch, which the visitor may change.
  using Visitor = absl::FunctionRef<void(const Transition&, zone::Zone<Int>&)>;

  // There is one role for each channel.
  ActionFinder(const model::Model& model, const std::vector<ChannelRole>& roles,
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

  bool Wanted(const ActionFilter& filter, int channel) const {
    if (filter.kind == ActionFilter::Kind::kAll) return true;
    if (filter.kind == ActionFilter::Kind::kChannel) return channel == filter.channel;
    const bool hidden = channel == kNoChannel || roles_[channel] == ChannelRole::kHidden;
    return hidden == (filter.kind == ActionFilter::Kind::kInternal);
  }

  bool IsOpenInput(int channel) const {
    return channel != kNoChannel && roles_[channel] == ChannelRole::kOpenInput;
  }

  // Obeys committed locations, but not priorities. Stops at the evaluator's first error.
  void Find(const State<Int>& state, const ActionFilter& filter, Visitor visit) {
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

  // Whether a synchronisation on an urgent channel is enabled, with a sender that is not relaxed.
  // Its visitor may call this during Find.
  bool UrgentActionEnabled(const State<Int>& state, const ProcessSet* relaxed) {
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

 private:
  // An edge with chosen values, whose guard may hold.
  struct Offer {
    Move move;
    int channel = kNoChannel;
    bool committed = false;
    size_t first_constraint = 0;
    size_t constraint_count = 0;
  };

  // What is known of an edge in advance, in one place, since most edges are passed over.
  struct EdgeSummary {
    int edge = 0;
    int selections = 1;        // Combinations of values.
    int channel = kNoChannel;  // If it can only be this one.
    bool internal = false;
    bool may_be_hidden = false;
    bool may_be_observable = false;
    bool may_be_urgent = false;
  };

  struct Outgoing {
    bool committed = false;
    std::vector<EdgeSummary> active;  // Internal and sending edges.
    std::vector<EdgeSummary> receiving;
  };

  struct Offers {
    std::vector<Offer> active;
    std::vector<Offer> receiving;  // In process order.
    Constraints<Int> constraints;

    void Clear() {
      active.clear();
      receiving.clear();
      constraints.clear();
    }
  };

  const Outgoing& OutgoingOf(const State<Int>& state, int process) const {
    return outgoing_[process][LocationOf(model_, state.discrete, process)];
  }
  std::span<const Constraint<Int>> GuardOf(const Offer& offer) const {
    return std::span(offers_.constraints).subspan(offer.first_constraint, offer.constraint_count);
  }

  EdgeSummary Summarize(const model::Edge& edge, int index) const {
    const bool internal = edge.direction == model::Direction::kInternal;
    EdgeSummary summary = {
        .edge = index, .internal = internal, .may_be_hidden = edge.channels.empty()};
    for (const model::Selection& one : edge.selections)
      summary.selections *= static_cast<int>(one.range.size());
    if (edge.channels.size() == 1) summary.channel = edge.channels[0];
    for (const int channel : edge.channels) {
      (roles_[channel] == ChannelRole::kHidden ? summary.may_be_hidden
                                               : summary.may_be_observable) = true;
      summary.may_be_urgent |= model_.channels[channel].urgent;
    }
    return summary;
  }

  bool MayBeWanted(const EdgeSummary& summary, int process) const {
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

  void AddOffers(const State<Int>& state, int process, const EdgeSummary& summary, Offers& offers,
                 std::vector<Offer>& list) {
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

  void CollectActive() {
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
      return !Wanted(*filter_, offer.channel) || IsOpenInput(offer.channel);
    });
  }

  // Looks only at the edges that someone may send to.
  void CollectReceiving() {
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

  // Visits the actions that an internal edge or a sender starts. An outside sender is null.
  void Start(int channel, const Offer* sender) {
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

  // Each process among `receivers` takes one of its edges, or stays out where none is enabled.
  void Broadcast(std::span<const Offer> receivers, const zone::Zone<Int>& zone, bool committed) {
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

  // Visits `transition_`, on the part of `zone` where the guards of up to two more offers hold.
  void Yield(const zone::Zone<Int>& zone, const Offer* first, const Offer* second, bool committed) {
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

  const model::Model& model_;
  const std::vector<ChannelRole>& roles_;
  Evaluator<Int>& evaluator_;
  std::vector<std::vector<Outgoing>> outgoing_;
  std::vector<int> open_inputs_;
  bool has_urgent_channels_ = false;

  // Of the current call of Find.
  const State<Int>* state_ = nullptr;
  const ActionFilter* filter_ = nullptr;
  const Visitor* visit_ = nullptr;
  bool must_leave_committed_ = false;
  int64_t action_count_ = 0;
  Offers offers_;
  uint64_t round_ = 0;
  std::vector<uint64_t> sent_in_round_;  // For each channel.
  Transition transition_;
  zone::Zone<Int> zone_;

  Offers urgent_offers_;
};

}  // namespace lockstep::semantics

#endif  // TESTER_MODELS_TIMED_SEMANTICS_ACTIONS_H_
