// Draws the next input and its time from the usage profile.
//
// An output cancels the plan. The new one is drawn on the condition that no input has come so far,
// so outputs that change nothing for the user change nothing in the distribution either.
#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "tester/online/inputs/offers.h"
#include "tester/run/profile/belief.h"
#include "tester/run/profile/draws.h"
#include "tester/run/profile/planner.h"

namespace lockstep::profile {
namespace {

using online::Action;
using online::Window;
using Tables = std::vector<const Table*>;
using Assignments = std::vector<semantics::Assignment>;

constexpr Duration kNever = Duration::max() - Duration(1);
constexpr int kMostRedraws = 64;

// Each of these comes from the first table that has it.
const std::vector<spec::ActionWeight>& WeightsIn(const Tables& tables) {
  static const std::vector<spec::ActionWeight> kNone;
  for (const Table* table : tables) {
    if (!table->weights.empty()) return table->weights;
  }
  return kNone;
}

const spec::ValueWeights* ValuesIn(const Tables& tables, const std::string& name) {
  for (const Table* table : tables) {
    for (const spec::ValueWeights& values : table->values) {
      if (values.name.text == name) return &values;
    }
  }
  return nullptr;
}

const spec::Delay& DelayIn(const Tables& tables, const std::string& label,
                           const spec::Delay& usual) {
  for (const Table* table : tables) {
    if (const spec::ActionDelay* entry = EntryFor(table->delays, label)) return entry->delay;
  }
  return usual;
}

double WeightOf(const spec::ValueWeights& weights, double value) {
  for (const auto& [values, weight] : weights.pieces) {
    if (values.low <= value && value <= values.high) return weight / (values.high - values.low + 1);
  }
  return 0;
}

std::vector<double> Chances(const spec::Delay& delay, const std::vector<Window>& delays) {
  return Map(delays, [&](Window window) { return ChanceWithin(delay, window); });
}

double TotalChance(const spec::Delay& delay, const std::vector<Window>& delays) {
  return absl::c_accumulate(Chances(delay, delays), 0.0);
}

// The inputs of one scenario, in those of its states where the same tables hold.
struct Menu {
  double weight = 0;
  int environment = 0;
  Tables tables;
  FiringsByLabel firings;
};

struct Option {
  double weight = 0;
  int environment = 0;
  online::Offer offer;
  const spec::Delay* delay = nullptr;
  InputTurn* turn = nullptr;
  std::vector<online::Window> delays;  // Those that are still possible.
};

class User final : public online::Planner {
 public:
  User(online::OfferView& tracker, const online::Settings& settings, Belief& belief,
       Situation& situation)
      : tracker_(tracker),
        interface_(tracker.interface()),
        belief_(belief),
        situation_(situation),
        end_(settings.duration),
        random_(settings.seed),
        offers_(tracker, settings, random_) {
    may_abstain_ = true;
    belief_.NoteDrawn(0);
  }

  std::optional<online::Event> Plan(Duration now) override {
    AgeTurns(turns_, now);
    const std::vector<Menu> menus = Menus();
    std::vector<Option> options;
    for (const bool demanded : {false, true}) {
      for (const Menu& menu : menus) {
        Extend(options, OptionsOf(menu, {now, tracker_.horizon()}, demanded));
      }
      if (!options.empty() || !tracker_.deadline() || tracker_.OthersOwe()) break;
    }
    Option* const option = Draw(options, now);
    if (option == nullptr) return std::nullopt;
    had_a_chance_ = true;
    withheld_.reset();
    belief_.NoteDrawn(option->environment);

    online::Offer& offer = option->offer;
    const Duration delay = DrawDelay(*option);
    const Duration last = std::min(offer.times.windows().back().last, end_ - Duration(1));
    if (delay > last - option->turn->start) return std::nullopt;
    const Duration time = option->turn->start + delay;
    lateness_ = time == now ? offer.lateness : Duration::zero();
    return online::Event{time, std::move(offer.input), online::Order::kProgramFirst,
                         std::move(offer.envelopes)};
  }

  void NoteInput(Duration time) override {
    last_input_ = time;
    turns_.clear();
  }

 private:
  std::vector<Menu> Menus() {
    enabled_.clear();
    std::map<std::pair<Tables, int>, std::vector<Assignments>> free_values;
    std::vector<Menu> menus;
    for (const Scenario& scenario : belief_.scenarios()) {
      std::map<Tables, FiringsByLabel> by_tables;
      for (const online::State& state : scenario.states) {
        // Most states of statecharts lie inside a step, where they take no input.
        if (interface_.model().outline && IsCommitted(interface_.model(), state)) continue;
        const Tables tables = situation_.Holding(situation_.profile().usage, state.discrete);
        for (const int channel : interface_.channels()) {
          if (!interface_.IsGivenByTester(interface_.Blank(channel))) continue;
          std::vector<Assignments>& tries = free_values[{tables, channel}];
          if (tries.empty()) tries = FreeValues(tables, channel);
          for (const Assignments& values : tries) {
            for (Firing& firing : belief_.Firings(state, channel, values)) {
              enabled_[{scenario.environment, firing.label}].push_back(firing.enabled);
              by_tables[tables][firing.label].emplace(firing.branches, firing);
            }
          }
        }
      }
      for (auto& [tables, firings] : by_tables) {
        menus.push_back({scenario.weight / static_cast<double>(by_tables.size()),
                         scenario.environment, tables, std::move(firings)});
      }
    }
    return menus;
  }

  // Values that the model leaves to the tester are too many to list. So there is one try for each
  // that the table names, and one that is drawn from the rest.
  std::vector<Assignments> FreeValues(const Tables& tables, int channel) {
    Action input = interface_.Blank(channel);
    const online::ActionDeclaration& declared = interface_.declarations()[input.declaration];
    input.signals.assign(declared.bounds.size(), {-HUGE_VAL, HUGE_VAL});
    if (belief_.FreeValuesOf(input).empty()) return {{}};
    std::vector<Assignments> tries;
    std::vector<std::vector<int64_t>> named;
    for (const spec::ActionWeight& entry : WeightsIn(tables)) {
      if (!absl::EndsWith(entry.actions.text, ")")) continue;
      const auto action = online::ParseLabel(interface_.declarations(), entry.actions.text);
      if (!action.ok() || interface_.ChannelOf(*action) != channel) continue;
      tries.push_back(belief_.FreeValuesOf(*action));
      named.push_back(action->values);
    }
    for (int redraw = 0; redraw < kMostRedraws; ++redraw) {
      for (size_t i = 0; i < input.values.size(); ++i) {
        if (declared.IsIndex(i)) continue;
        const model::Range range =
            interface_.model().variables[interface_.variables(input)[i]].range;
        input.values[i] =
            std::llround(DrawValue(ValuesIn(tables, declared.values[i]),
                                   {1.0 * range.lower, 1.0 * range.upper}, 1, random_));
      }
      if (std::ranges::count(named, input.values) == 0) break;
    }
    tries.push_back(belief_.FreeValuesOf(input));
    return tries;
  }

  // By the weights of its values, except those that have been drawn already.
  double ShareOf(const Tables& tables, const Action& input) const {
    const std::span<const int> free = tracker_.free_variables();
    double share = 1;
    for (size_t i = 0; i < input.values.size(); ++i) {
      const spec::ValueWeights* weights =
          ValuesIn(tables, interface_.declarations()[input.declaration].values[i]);
      if (weights != nullptr && !std::ranges::binary_search(free, interface_.variables(input)[i])) {
        share *= WeightOf(*weights, static_cast<double>(input.values[i]));
      }
    }
    return share;
  }

  // If an input is `demanded`, the weights have left none, and they are ignored.
  std::vector<Option> OptionsOf(const Menu& menu, Window range, bool demanded) {
    struct Kind {
      double weight = 0;
      double shares = 0;
      std::vector<Option> options;
    };
    std::map<std::string, Kind> kinds;
    const std::vector<spec::ActionWeight>& weights = WeightsIn(menu.tables);
    for (const auto& [label, firings] : menu.firings) {
      Action input = firings.begin()->second.enabled.action;
      const spec::ActionWeight* entry = demanded ? nullptr : EntryFor(weights, label);
      const double weight =
          entry != nullptr ? entry->weight : (demanded || weights.empty() ? 1 : 0);
      double share = 0;
      for (const auto& [branches, firing] : firings) share = std::min(share + firing.chance, 1.0);
      share *= ShareOf(menu.tables, input);
      if (demanded || (entry != nullptr && entry->actions.text == label)) share = 1;
      if (weight * share == 0) continue;

      const std::vector<online::Interval> envelopes = input.signals;
      for (size_t i = 0; i < envelopes.size(); ++i) {
        const auto& signal = interface_.declarations()[input.declaration].bounds[i];
        input.signals[i].low = input.signals[i].high =
            DrawValue(ValuesIn(menu.tables, signal.name), envelopes[i], signal.steps, random_);
      }
      Option option = {share, menu.environment,
                       offers_.For(input, range, enabled_[{menu.environment, label}])};
      if (option.offer.times.empty()) {
        if (!option.offer.refusals.empty()) withheld_ = input;
        continue;
      }
      option.offer.envelopes = envelopes;
      Schedule(option, menu.tables, range);
      Kind& kind = kinds[entry != nullptr ? entry->actions.text : NameIn(label)];
      kind.weight = weight;
      kind.shares += share;
      kind.options.push_back(std::move(option));
    }
    double total = 0;
    for (const auto& [name, kind] : kinds) total += kind.weight;
    std::vector<Option> options;
    for (auto& [name, kind] : kinds) {
      for (Option& option : kind.options) {
        option.weight *= menu.weight * kind.weight / total / kind.shares;
        if (option.weight > 0 || demanded) options.push_back(std::move(option));
      }
    }
    return options;
  }

  void Schedule(Option& option, const Tables& tables, Window range) {
    const Action& input = option.offer.input;
    std::string name = LabelOf(interface_, input);
    option.delay = &DelayIn(tables, name, situation_.profile().usual_delay);
    if (!belief_.FreeValuesOf(input).empty()) name = name.substr(0, name.find('('));
    InputTurn& turn =
        turns_.try_emplace({name, *option.delay}, InputTurn{range.first}).first->second;
    turn.absent_since.reset();
    option.turn = &turn;
    for (const Window window : option.offer.times.windows()) {
      option.delays.push_back({window.first - turn.start, window.last - turn.start});
      turn.chances.Add(option.delays.back());
    }
    // The user does not hurry to come before an output.
    if (offers_.OutlastsTheView(option.offer, range)) option.delays.back().last = kNever;
  }

  // An input whose turn began earlier counts only as far as it would not have come by now.
  Option* Draw(std::vector<Option>& options, Duration now) {
    if (options.empty()) return nullptr;
    std::vector<double> weights;
    for (const Option& option : options) {
      online::WindowSet past = option.turn->chances;
      past.KeepWithin({{}, now - option.turn->start - Duration(1)});
      const double spent = TotalChance(*option.delay, past.windows());
      const double ahead = TotalChance(*option.delay, option.delays);
      weights.push_back(option.weight * (spent > 0 ? ahead / (ahead + spent) : 1));
    }
    const std::optional<size_t> drawn = DrawWeighted(weights, random_);
    return &options[drawn ? *drawn : random_.Below(options.size())];
  }

  Duration DrawDelay(const Option& option) {
    const spec::Delay& delay = *option.delay;
    if (const auto window = DrawWeighted(Chances(delay, option.delays), random_)) {
      return DrawWithin(delay, option.delays[*window], random_);
    }
    // No delay that the profile has is possible, so the nearest to its middle has to do.
    const Duration wanted =
        delay.quantiles.empty() ? delay.mean : delay.quantiles[delay.quantiles.size() / 2];
    Duration nearest = option.delays.front().first;
    for (const Window window : option.delays) {
      const Duration near = std::clamp(wanted, window.first, window.last);
      if (std::chrono::abs(near - wanted) < std::chrono::abs(nearest - wanted)) nearest = near;
    }
    return nearest;
  }

  online::OfferView& tracker_;
  const online::Interface& interface_;
  Belief& belief_;
  Situation& situation_;
  Duration end_;
  vclock::Random random_;
  online::Offers offers_;
  // By environment and label.
  std::map<std::pair<int, std::string>, std::vector<online::EnabledAction>> enabled_;
  std::map<std::pair<std::string, spec::Delay>, InputTurn> turns_;
};

}  // namespace

std::unique_ptr<online::Planner> MakeUser(online::OfferView& tracker,
                                          const online::Settings& settings, Belief& belief,
                                          Situation& situation) {
  return std::make_unique<User>(tracker, settings, belief, situation);
}

}  // namespace lockstep::profile
