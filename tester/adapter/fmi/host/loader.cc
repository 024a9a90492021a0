#include "tester/adapter/fmi/host/loader.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tester/text/xml_file.h"
#include "vclock/base/files.h"
#include "vclock/base/status_macros.h"

namespace lockstep::fmi {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSeed = "{seed}";

absl::Status Misuse(const spec::FmuVariable& named, const std::string& why) {
  return absl::InvalidArgumentError(absl::StrCat(named.place, ": '", named.name, "' ", why));
}

absl::Status OfFmu(const spec::Fmu& fmu, const absl::Status& status) {
  return absl::InvalidArgumentError(absl::StrCat(fmu.file, ": the FMU ", status.message()));
}

double NumberOf(const spec::FmuParameter& parameter, uint64_t seed) {
  return parameter.text ? static_cast<double>(seed) : parameter.number;
}

}  // namespace

absl::Status Loader::Open(Unpacked& fmu) {
  const std::string& file = fmu.spec.file;
  const absl::Status unpacked =
      Unpack(file, fmu.folder, [&] { heartbeat_.Beat(Heartbeat::Stage::kUnpacking); });
  if (!unpacked.ok()) return text::InvalidAt(file, unpacked.message());
  const absl::StatusOr<std::string> bytes =
      vclock::ReadStart(fmu.folder / "modelDescription.xml", text::kMaxXmlBytes + 1);
  if (!bytes.ok()) {
    return absl::InvalidArgumentError(
        file + ": this is no FMU, since it has no modelDescription.xml outside its folders");
  }
  ASSIGN_OR_RETURN(fmu.description, ParseDescription(*bytes, file + "/modelDescription.xml"));
  return absl::OkStatus();
}

absl::StatusOr<Variable> Loader::Find(const spec::FmuVariable& named) const {
  const Unpacked& fmu = fmus_[named.fmu];
  const auto found = fmu.description.variables.find(named.name);
  if (found == fmu.description.variables.end()) {
    const std::vector<std::string> names = text::KeysOf(fmu.description.variables);
    return absl::InvalidArgumentError(absl::StrCat(named.place, ": the FMU ", fmu.spec.name,
                                                   " has no variable '", named.name, "'",
                                                   text::Suggestion(named.name, names)));
  }
  if (found->second.unusable.empty()) return found->second;
  return Misuse(named, "is " + found->second.unusable + ", and Lockstep uses only plain scalars");
}

absl::StatusOr<Variable> Loader::FindNumber(const spec::FmuVariable& named) const {
  absl::StatusOr<Variable> variable = Find(named);
  if (!variable.ok() || variable->IsNumber()) return variable;
  return Misuse(named, "is a string, which can only be among the parameters");
}

absl::Status Loader::CheckParameter(const spec::FmuParameter& parameter) const {
  const spec::FmuVariable& named = parameter.variable;
  ASSIGN_OR_RETURN(const Variable variable, Find(named));
  if (!variable.set_at_start) {
    return Misuse(named, "has no start value to change; its causality is " + variable.causality);
  }
  if (!variable.IsNumber()) {
    return parameter.text ? absl::OkStatus() : Misuse(named, "is a string, so it needs quotes");
  }
  if (parameter.text.value_or(kSeed) != kSeed) {
    return Misuse(named, R"(is a number, so the only string that it takes is "{seed}")");
  }
  const double number = NumberOf(parameter, setup_.seed);
  if (variable.Fit(number) == number) return absl::OkStatus();
  return Misuse(named, absl::StrCat("is of the type ", kTypeNames[static_cast<int>(variable.type)],
                                    ", which cannot hold ", number));
}

absl::Status Loader::BindSource(size_t action) {
  const spec::Coupling& coupling = setup_.cosimulation.couplings[action];
  if (!coupling.trigger) return absl::OkStatus();
  EventSource source = {action, coupling.is_output, coupling.Steers(), *coupling.trigger};
  if (source.trigger.kind != spec::FmuTrigger::Kind::kEvery) {
    ASSIGN_OR_RETURN(source.watched, FindNumber(source.trigger.variable));
    if (source.watched.type == Type::kFloat32 && source.watched.Fit(source.trigger.threshold)) {
      source.trigger.threshold = static_cast<float>(source.trigger.threshold);
    }
  }
  for (const spec::Transfer& get : coupling.gets) {
    ASSIGN_OR_RETURN(source.readings.emplace_back(), FindNumber(get.variable));
  }
  fmus_[coupling.trigger->variable.fmu].sources.push_back(std::move(source));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Target>> Loader::BindTargets(size_t action) const {
  std::vector<Target> targets;
  for (const spec::Transfer& set : setup_.cosimulation.couplings[action].sets) {
    ASSIGN_OR_RETURN(const Variable variable, FindNumber(set.variable));
    if (!variable.set_in_the_run) {
      return Misuse(set.variable,
                    "is neither an input nor a tunable parameter, so no action can set it; its "
                    "causality is " +
                        variable.causality);
    }
    targets.push_back({set.variable.fmu, variable});
  }
  return targets;
}

absl::Status Loader::ChooseSteppingOf(Unpacked& fmu, bool alone) const {
  ASSIGN_OR_RETURN(fmu.stepping,
                   ChooseStepping(fmu.spec, fmu.description, fmu.sources, alone, setup_));
  const std::optional<size_t> tested = setup_.cosimulation.under_test;
  fmu.stepping.under_test = tested && &fmus_[*tested] == &fmu;
  return absl::OkStatus();
}

absl::Status Loader::SetParameters(const Unpacked& fmu, Instance& instance, bool inputs) const {
  for (const spec::FmuParameter& parameter : fmu.spec.parameters) {
    const Variable& variable = fmu.description.variables.at(parameter.variable.name);
    if ((variable.causality == "input") != inputs) continue;
    const absl::Status status =
        variable.IsNumber()
            ? instance.Set(variable, NumberOf(parameter, setup_.seed))
            : instance.SetText(variable, absl::StrReplaceAll(parameter.text.value_or(""),
                                                             {{kSeed, absl::StrCat(setup_.seed)}}));
    if (status.ok()) continue;
    return absl::AbortedError(absl::StrCat(status.message(), " for '", variable.name, "'"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Instance>> Loader::Initialise(const Unpacked& fmu) {
  heartbeat_.Beat(Heartbeat::Stage::kInitialising);
  const Stepping& stepping = fmu.stepping;
  Usage usage = {fmu.spec.name, stepping.grain, stepping.grain == stepping.step,
                 stepping.rolls_back, stepping.returns_early};
  const auto is_clocked = [](const Variable& variable) { return !variable.clocks.empty(); };
  for (const EventSource& source : fmu.sources) {
    if (is_clocked(source.watched)) usage.clocked.push_back(source.watched);
    std::ranges::copy_if(source.readings, std::back_inserter(usage.clocked), is_clocked);
  }
  const auto instantiate = fmu.description.version == 2 ? InstantiateFmi2 : InstantiateFmi3;
  absl::StatusOr<std::unique_ptr<Instance>> made = instantiate(fmu.library, fmu.description, usage);
  if (!made.ok()) {
    LogLastRemark();
    return made;
  }
  Instance& instance = **made;
  RETURN_IF_ERROR(SetParameters(fmu, instance, false));
  RETURN_IF_ERROR(instance.BeginInitialisation());
  RETURN_IF_ERROR(SetParameters(fmu, instance, true));
  RETURN_IF_ERROR(instance.EndInitialisation());
  return made;
}

absl::StatusOr<std::unique_ptr<Instance>> Loader::Start(Unpacked& fmu) {
  heartbeat_.Beat(Heartbeat::Stage::kLoading);
  ASSIGN_OR_RETURN(fmu.library, Library::Load(fmu.folder, fmu.description));
  absl::StatusOr<std::unique_ptr<Instance>> instance = Initialise(fmu);
  if (!instance.ok() || !fmu.stepping.rolls_back) return instance;

  heartbeat_.Beat(Heartbeat::Stage::kState);
  if (RollbackWorks(**instance, fmu.description, fmu.stepping.step)) return instance;
  instance->reset();
  fmu.spec.rollback = false;
  RETURN_IF_ERROR(ChooseSteppingOf(fmu, false));
  fmu.stepping.remark = "does not repeat a step after a rollback";
  return Initialise(fmu);
}

absl::StatusOr<std::unique_ptr<Master>> Loader::Load() {
  for (const spec::Fmu& spec : setup_.cosimulation.fmus) {
    heartbeat_.fmu = fmus_.size();
    fmus_.push_back({spec, folder_ / absl::StrCat(fmus_.size())});
    RETURN_IF_ERROR(Open(fmus_.back()));
    for (const spec::FmuParameter& parameter : spec.parameters) {
      RETURN_IF_ERROR(CheckParameter(parameter));
    }
  }
  std::vector<std::vector<Target>> targets;
  for (size_t action = 0; action < setup_.cosimulation.couplings.size(); ++action) {
    RETURN_IF_ERROR(BindSource(action));
    ASSIGN_OR_RETURN(targets.emplace_back(), BindTargets(action));
  }
  const auto may_return_early = [](const Unpacked& fmu) {
    const bool rolls_back = fmu.description.saves_state && fmu.spec.rollback;
    return fmu.description.returns_early && !rolls_back && !fmu.sources.empty();
  };
  const bool alone = std::ranges::count_if(fmus_, may_return_early) <= 1;
  for (Unpacked& fmu : fmus_) RETURN_IF_ERROR(ChooseSteppingOf(fmu, alone));
  if (!setup_.folder.empty() && chdir(setup_.folder.c_str()) != 0) {
    return absl::ErrnoToStatus(errno, setup_.folder);
  }

  std::deque<Runner> runners;
  for (Unpacked& fmu : fmus_) {
    heartbeat_.fmu = runners.size();
    absl::StatusOr<std::unique_ptr<Instance>> instance = Start(fmu);
    if (!instance.ok()) return OfFmu(fmu.spec, instance.status());
    std::vector<Bracket> brackets = setup_.fineness.brackets;
    std::erase_if(brackets, [&](const Bracket& one) { return one.fmu != runners.size(); });
    Runner& runner = runners.emplace_back(*std::move(instance), fmu.stepping, fmu.sources,
                                          fmu.description.time, std::move(brackets), heartbeat_);
    if (const absl::Status started = runner.Start(); !started.ok()) return OfFmu(fmu.spec, started);
  }
  return std::make_unique<Master>(std::move(runners), std::move(targets), heartbeat_);
}

std::vector<Stepping> Loader::steppings() const {
  std::vector<Stepping> steppings;
  for (const Unpacked& fmu : fmus_) steppings.push_back(fmu.stepping);
  return steppings;
}

}  // namespace lockstep::fmi
