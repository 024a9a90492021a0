// Reads [[fmu]], and the keys that tie actions to FMUs.
#include <cmath>
#include <filesystem>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "tester/spec/cosimulation.h"
#include "tester/spec/readers.h"
#include "vclock/base/duration_text.h"

namespace lockstep::spec {
namespace {

using online::ActionDeclaration;
using vclock::Duration;

constexpr size_t kMostFmus = 64;
constexpr Duration kLongestPeriod = std::chrono::hours(24 * 365);

struct Leaf {
  PlacedText key;
  const toml::node* value = nullptr;
};

std::optional<double> NumberIn(const toml::node& node) {
  if (node.is_boolean()) return node.as_boolean()->get() ? 1 : 0;
  const std::optional<double> number = node.is_number() ? node.value<double>() : std::nullopt;
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<double> NumberIn(const std::string& text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  double number = 0;
  if (absl::SimpleAtod(text, &number) && std::isfinite(number)) return number;
  return std::nullopt;
}

class CosimulationReader {
 public:
  CosimulationReader(TableReader& reader, Spec& spec) : reader_(reader), spec_(spec) {}

  void Read(const toml::table& root) {
    for (const toml::table* table : reader_.Tables(root, "fmu", "fmu")) ReadFmu(*table);
    if (const toml::table* sut = root.get_as<toml::table>("sut")) ReadUnderTest(root, *sut);
    for (const char* key : {"input", "output"}) {
      for (const toml::table* table : reader_.Tables(root, key, key)) {
        // After an error, the tables and the actions may not be in step.
        if (!reader_.error().ok()) return;
        ReadCoupling(*table, spec_.actions[read_.couplings.size()]);
      }
    }
    if (!read_.fmus.empty()) spec_.cosimulation = std::make_shared<Cosimulation>(std::move(read_));
  }

 private:
  std::optional<Duration> Length(const toml::table& table, const std::string& key,
                                 Duration least = Duration(1)) {
    const std::optional<PlacedText> text = reader_.Text(table, key);
    if (!text) return std::nullopt;
    const Duration length = reader_.Checked(*text, vclock::ParseDuration(text->text));
    if (length < least) reader_.Refuse(text->place, key + " must be above 0");
    if (length > kLongestPeriod) reader_.Refuse(text->place, key + " is a year at most");
    return length;
  }

  // TOML reads `room.door = 1` as a table in a table, and `"room.door" = 1` as one key.
  std::vector<Leaf> Leaves(const toml::table& table, const std::string& key, const char* example) {
    const toml::table& top = reader_.Table(table, key, absl::StrCat("a table, such as ", example));
    std::vector<Leaf> leaves;
    for (std::vector<Leaf> open = {{{}, &top}}; !open.empty();) {
      const Leaf parent = std::move(open.back());
      open.pop_back();
      for (const auto& [name, value] : *parent.value->as_table()) {
        std::string path = parent.key.text + std::string(name.str());
        if (value.is_table()) path += ".";
        (value.is_table() ? open : leaves)
            .push_back({{path, reader_.Place(name.source())}, &value});
      }
    }
    return leaves;
  }

  void ReadFmu(const toml::table& table) {
    reader_.AllowKeys(table, "of [[fmu]]",
                      {"file", "name", "step", "parameters", "resolution", "fixed_step", "rollback",
                       "patience", "env"});
    Fmu fmu = {.place = reader_.Place(table.source())};
    if (read_.fmus.size() == kMostFmus) return reader_.Refuse(fmu.place, "there are over 64 FMUs");
    const std::optional<std::string> file = reader_.Path(table, "file");
    if (!file) return reader_.Refuse(fmu.place, R"(this table needs file = "NAME.fmu")");
    fmu.file = *file;
    const PlacedText stem = {std::filesystem::path(*file).stem(), reader_.Place(table, "file")};
    const PlacedText name = reader_.Text(table, "name").value_or(stem);
    fmu.name = name.text;
    if (!RE2::FullMatch(fmu.name, R"([^\s.=<>!*/]+)")) {
      reader_.Refuse(name.place, "'", fmu.name, "' cannot name an FMU; give it one word ",
                     R"(with no dot, as in name = "room")");
    } else if (std::ranges::count(read_.fmus, fmu.name, &Fmu::name) > 0) {
      reader_.Refuse(name.place, "two FMUs are named '" + fmu.name + "'");
    }
    fmu.step = Length(table, "step");
    fmu.resolution = Length(table, "resolution").value_or(fmu.resolution);
    fmu.patience = Length(table, "patience").value_or(fmu.patience);
    fmu.fixed_step = reader_.Flag(table, "fixed_step").value_or(fmu.fixed_step);
    fmu.rollback = reader_.Flag(table, "rollback").value_or(fmu.rollback);
    for (const auto& [key, value] : Leaves(table, "parameters", "{ volume = 30.0 }")) {
      FmuParameter parameter = {{read_.fmus.size(), key.text, key.place}};
      if (value->is_string()) {
        parameter.text = reader_.WithoutNul({value->as_string()->get(), key.place});
      } else if (const std::optional<double> number = NumberIn(*value)) {
        parameter.number = *number;
      } else {
        reader_.Refuse(key.place, key.text + " must be a finite number, true, false or a string");
      }
      fmu.parameters.push_back(std::move(parameter));
    }
    for (const auto& [key, value] : Leaves(table, "env", R"({ MODE = "fast" })")) {
      if (!value->is_string() || key.text.empty() || absl::StrContains(key.text, '=')) {
        return reader_.Refuse(key.place, R"(env has names and strings, as in { MODE = "fast" })");
      }
      fmu.environment.push_back(
          reader_.WithoutNul({key.text + "=" + value->as_string()->get(), key.place}));
    }
    read_.fmus.push_back(std::move(fmu));
  }

  size_t FindFmu(const std::string& name, const std::string& place, const std::string& advice) {
    const auto found = std::ranges::find(read_.fmus, name, &Fmu::name);
    if (found != read_.fmus.end()) return found - read_.fmus.begin();
    const std::string names = absl::StrJoin(text::NamesOf(read_.fmus), ", ");
    reader_.Refuse(place, "no [[fmu]] is named '", name, "'; the spec has ",
                   names.empty() ? "none" : names + advice);
    return 0;
  }

  void ReadUnderTest(const toml::table& root, const toml::table& sut) {
    const std::optional<PlacedText> name = reader_.Text(sut, "fmu");
    if (!name) return;
    read_.under_test = FindFmu(name->text, name->place, "");
    if (sut.size() > 1 || root.contains("connection")) {
      reader_.Refuse(name->place,
                     "an FMU under test takes the program's place, so [sut] can have no other key, "
                     "and there can be no [[connection]]");
    }
  }

  FmuVariable ReadVariable(const std::string& text, const std::string& place) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('.', 1));
    return {FindFmu(parts.first, place, ", and a variable is written FMU.NAME"), parts.second,
            place};
  }

  // Reads "NAME", "NAME * 10" or "NAME / 10", and returns the name.
  std::string ReadScaled(const Leaf& leaf, Transfer& transfer) {
    const std::string text = leaf.value->value_or(std::string());
    std::string name;
    std::string sign;
    std::string digits;
    if (!RE2::FullMatch(text, R"( *(.*?) *([*/]) *([-+]?[\d.][\w.+-]*) *)", &name, &sign,
                        &digits)) {
      return text;
    }
    const double number = NumberIn(digits).value_or(0);
    if (number == 0) reader_.Refuse(leaf.key.place, "'" + digits + "' must be a number, and not 0");
    (sign == "*" ? transfer.times : transfer.over) = number;
    return name;
  }

  size_t FindCarried(const ActionDeclaration& declared, const std::string& name,
                     const std::string& place) {
    const std::vector<std::string> names = declared.CarriedNames();
    const size_t position = std::ranges::find(names, name) - names.begin();
    if (position == names.size()) {
      reader_.Refuse(place, "'", name, "' is not a value or a signal of this action; ", "it has ",
                     names.empty() ? "none" : absl::StrJoin(names, ", "));
    }
    return position;
  }

  FmuTrigger ReadCondition(const PlacedText& when) {
    using Kind = FmuTrigger::Kind;
    static const std::map<std::string, Kind> kComparisons = {
        {"==", Kind::kEqual},   {"!=", Kind::kUnequal}, {">", Kind::kAbove},
        {">=", Kind::kAtLeast}, {"<", Kind::kBelow},    {"<=", Kind::kAtMost}};
    std::string name;
    std::string sign;
    std::string digits;
    if (RE2::FullMatch(when.text, " *(.*?) +changes *", &name)) {
      return {Kind::kChanges, ReadVariable(name, when.place)};
    }
    if (RE2::FullMatch(when.text, " *([^=!<>]*?) *([=!<>]=|[<>]) *([^ ]+) *", &name, &sign,
                       &digits) &&
        NumberIn(digits)) {
      return {kComparisons.at(sign), ReadVariable(name, when.place), *NumberIn(digits)};
    }
    reader_.Refuse(when.place, "'", when.text, R"(' is not like "room.air >= 8", )",
                   R"("room.door == true" or "room.mode changes")");
    return {};
  }

  void ReadGets(const toml::table& table, const ActionDeclaration& declared, Coupling& coupling) {
    FmuTrigger& trigger = *coupling.trigger;
    const bool periodic = trigger.kind == FmuTrigger::Kind::kEvery;
    const std::vector<std::string> names = declared.CarriedNames();
    coupling.gets.resize(names.size());
    if (!table.contains("get") && names.size() == 1 && !periodic) {
      coupling.gets[0] = {trigger.variable, 0};
    }
    for (const Leaf& leaf : Leaves(table, "get", R"({ reading = "room.air" })")) {
      Transfer get = {.carried = FindCarried(declared, leaf.key.text, leaf.key.place)};
      if (!leaf.value->is_string()) {
        reader_.Refuse(leaf.key.place, R"(get names a variable in quotes, such as "room.air")");
      }
      get.variable = ReadVariable(ReadScaled(leaf, get), leaf.key.place);
      if (*get.carried < names.size()) coupling.gets[*get.carried] = get;
    }
    if (periodic && names.empty()) {
      return reader_.Refuse(trigger.variable.place, "a sample needs a value or a signal to get");
    }
    if (periodic) trigger.variable.fmu = coupling.gets[0].variable.fmu;
    for (size_t i = 0; i < names.size(); ++i) {
      if (!coupling.gets[i].carried) {
        reader_.Refuse(trigger.variable.place, "say where '", names[i],
                       "' comes from, as in get = { ", names[i], R"( = "FMU.NAME" })");
      } else if (coupling.gets[i].variable.fmu != trigger.variable.fmu) {
        reader_.Refuse(coupling.gets[i].variable.place, "an action can come from one FMU only");
      }
    }
  }

  void ReadTrigger(const toml::table& table, const ActionDeclaration& declared,
                   Coupling& coupling) {
    const auto refuse = [&](const char* why) { reader_.Refuse(declared.place, why); };
    if (const std::optional<PlacedText> when = reader_.Text(table, "when")) {
      if (table.contains("every")) refuse("give when or every, not both");
      coupling.trigger = ReadCondition(*when);
    } else if (const std::optional<Duration> period = Length(table, "every")) {
      coupling.trigger = {.variable = {.place = reader_.Place(table, "every")},
                          .period = *period,
                          .first = Length(table, "first", Duration()).value_or(*period)};
    }
    if (table.contains("first") && !table.contains("every")) refuse("first goes with every");
    if (coupling.trigger) return ReadGets(table, declared, coupling);
    if (table.contains("get")) refuse("get needs when or every, to say when the FMU is read");
  }

  void ReadCoupling(const toml::table& table, ActionDeclaration& declared) {
    Coupling& coupling = read_.couplings.emplace_back();
    coupling.is_output = declared.direction == online::Direction::kOutput;
    ReadTrigger(table, declared, coupling);
    declared.simulated = coupling.trigger.has_value();
    for (const Leaf& leaf : Leaves(table, "set", R"({ room.door = "open" })")) {
      Transfer set = {ReadVariable(leaf.key.text, leaf.key.place)};
      if (leaf.value->is_string()) {
        set.carried = FindCarried(declared, ReadScaled(leaf, set), leaf.key.place);
      } else if (const std::optional<double> number = NumberIn(*leaf.value)) {
        set.constant = *number;
      } else {
        reader_.Refuse(leaf.key.place, "set takes a finite number, true, false, or in quotes the ",
                       "name of a value or a signal");
      }
      coupling.sets.push_back(std::move(set));
    }
    const bool wired = CountKeys(table, {"connection", "send", "send_bytes", "do", "signal",
                                         "match", "match_bytes", "on"}) > 0;
    coupling.reaches_program = wired || !table.contains("set");
    CheckRoute(declared, coupling, wired);
  }

  void CheckRoute(const ActionDeclaration& declared, const Coupling& coupling, bool wired) {
    const auto refuse = [&](const char* why) { reader_.Refuse(declared.place, why); };
    if (coupling.is_output && coupling.trigger && wired) {
      refuse("an output comes either from an FMU or from the program, not both");
    }
    if (!read_.under_test) return;
    if (wired) refuse("an FMU is under test, so there is no program to send to or to match");
    if (coupling.is_output && !coupling.trigger) {
      refuse("an FMU is under test, so this output needs when or every");
    } else if (!coupling.is_output && coupling.reaches_program) {
      refuse(R"(an FMU is under test, so this input needs set = { FMU.NAME = ... })");
    } else if (!coupling.is_output && coupling.trigger &&
               coupling.trigger->variable.fmu == read_.under_test) {
      refuse("what the FMU under test raises is an output, and not an input");
    }
  }

  TableReader& reader_;
  Spec& spec_;
  Cosimulation read_;
};

}  // namespace

void ReadCosimulation(TableReader& reader, const toml::table& root, Spec& spec) {
  CosimulationReader(reader, spec).Read(root);
}

}  // namespace lockstep::spec
