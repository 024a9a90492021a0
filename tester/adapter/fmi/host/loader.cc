// Unpacks the FMUs, checks the spec against their descriptions, and only then starts them.
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tester/adapter/fmi/host/master.h"
#include "tester/text/xml_file.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"

namespace lockstep::fmi {
namespace {

constexpr const char* kSeed = "{seed}";
constexpr size_t kMostVariablesCompared = 1000;

absl::Status Misuse(const spec::FmuVariable& named, const auto&... why) {
  return text::InvalidAt(named.place, "'", named.name, "' ", why...);
}

double NumberOf(const spec::FmuParameter& parameter, uint64_t seed) {
  return parameter.text ? static_cast<double>(seed) : parameter.number;
}

absl::Status Open(Unpacked& fmu, Heartbeat& heartbeat) {
  const std::string& file = fmu.spec.file;
  const absl::Status unpacked =
      Unpack(file, fmu.folder, [&] { heartbeat.Beat(Heartbeat::Stage::kUnpacking); });
  if (!unpacked.ok()) return text::InvalidAt(file, unpacked.message());
  const absl::StatusOr<std::string> bytes =
      vclock::ReadStart(fmu.folder / "modelDescription.xml", text::kMaxXmlBytes + 1);
  if (!bytes.ok()) {
    return text::InvalidAt(
        file, "this is no FMU, since it has no modelDescription.xml outside its folders");
  }
  ASSIGN_OR_RETURN(fmu.description, ParseDescription(*bytes, file + "/modelDescription.xml"));
  return absl::OkStatus();
}

absl::StatusOr<Variable> Find(const Unpacked& fmu, const spec::FmuVariable& named) {
  const std::map<std::string, Variable>& variables = fmu.description.variables;
  const auto found = variables.find(named.name);
  if (found == variables.end()) {
    return text::InvalidAt(named.place, "the FMU ", fmu.spec.name, " has no variable '", named.name,
                           "'", text::Suggestion(named.name, KeysOf(variables)));
  }
  if (found->second.unusable.empty()) return found->second;
  return Misuse(named, "is " + found->second.unusable + ", and Lockstep uses only plain scalars");
}

absl::StatusOr<Variable> FindNumber(const Unpacked& fmu, const spec::FmuVariable& named) {
  absl::StatusOr<Variable> variable = Find(fmu, named);
  if (!variable.ok() || variable->IsNumber()) return variable;
  return Misuse(named, "is a string, which can only be among the parameters");
}

absl::Status CheckParameter(const Unpacked& fmu, const spec::FmuParameter& parameter,
                            uint64_t seed) {
  const spec::FmuVariable& named = parameter.variable;
  ASSIGN_OR_RETURN(const Variable variable, Find(fmu, named));
  if (!variable.set_at_start) {
    return Misuse(named, "has no start value to change; its causality is " + variable.causality);
  }
  if (!variable.IsNumber()) {
    return parameter.text ? absl::OkStatus() : Misuse(named, "is a string, so it needs quotes");
  }
  if (parameter.text.value_or(kSeed) != kSeed) {
    return Misuse(named, R"(is a number, so the only string that it takes is "{seed}")");
  }
  const double number = NumberOf(parameter, seed);
  if (variable.Fit(number) == number) return absl::OkStatus();
  return Misuse(named, "is of the type ", kTypeNames[static_cast<int>(variable.type)],
                ", which cannot hold ", number);
}

absl::Status BindSource(size_t action, const spec::Coupling& coupling,
                        std::vector<Unpacked>& fmus) {
  Unpacked& fmu = fmus[coupling.trigger->variable.fmu];
  EventSource source = {action, coupling.is_output, coupling.Steers(), *coupling.trigger};
  if (!source.is_sample()) {
    ASSIGN_OR_RETURN(source.watched, FindNumber(fmu, source.trigger.variable));
    if (source.watched.type == Type::kFloat32 && source.watched.Fit(source.trigger.threshold)) {
      source.trigger.threshold = static_cast<float>(source.trigger.threshold);
    }
  }
  for (const spec::Transfer& get : coupling.gets) {
    ASSIGN_OR_RETURN(source.readings.emplace_back(),
                     FindNumber(fmus[get.variable.fmu], get.variable));
  }
  fmu.sources.push_back(std::move(source));
  return absl::OkStatus();
}

absl::StatusOr<Target> BindTarget(const Unpacked& fmu, const spec::FmuVariable& named) {
  ASSIGN_OR_RETURN(const Variable variable, FindNumber(fmu, named));
  if (variable.set_in_the_run) return Target{named.fmu, variable};
  return Misuse(named, "is neither an input nor a tunable parameter, so no action can set it; ",
                "its causality is ", variable.causality);
}

absl::Status SetParameters(const Unpacked& fmu, uint64_t seed, Instance& instance, bool inputs) {
  for (const spec::FmuParameter& parameter : fmu.spec.parameters) {
    const Variable& variable = fmu.description.variables.at(parameter.variable.name);
    if ((variable.causality == "input") != inputs) continue;
    const std::string text =
        absl::StrReplaceAll(parameter.text.value_or(""), {{kSeed, absl::StrCat(seed)}});
    const absl::Status status = variable.IsNumber()
                                    ? instance.Set(variable, NumberOf(parameter, seed))
                                    : instance.SetText(variable, text);
    if (status.ok()) continue;
    return absl::AbortedError(absl::StrCat(status.message(), " for '", variable.name, "'"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Instance>> Initialise(const Unpacked& fmu, uint64_t seed,
                                                     Heartbeat& heartbeat) {
  heartbeat.Beat(Heartbeat::Stage::kInitialising);
  std::unique_ptr<Instance> instance = fmu.description.version == 2 ? MakeFmi2(fmu) : MakeFmi3(fmu);
  if (absl::Status made = instance->Instantiate(); !made.ok()) {
    LogLastRemark();
    return made;
  }
  RETURN_IF_ERROR(SetParameters(fmu, seed, *instance, false));
  RETURN_IF_ERROR(instance->BeginInitialisation());
  RETURN_IF_ERROR(SetParameters(fmu, seed, *instance, true));
  RETURN_IF_ERROR(instance->EndInitialisation());
  return instance;
}

// Takes a step and rolls it back. Returns the bits of the outputs after it, so that NaN equals
// itself, or nothing if a call fails.
std::optional<std::vector<uint64_t>> TrialStep(const Unpacked& fmu, Instance& instance) {
  if (!instance.Step(Duration::zero(), fmu.stepping.step).ok()) return std::nullopt;
  std::vector<uint64_t> bits;
  for (const auto& [name, variable] : fmu.description.variables) {
    if (!variable.IsNumber() || variable.causality != "output" || !variable.clocks.empty())
      continue;
    const absl::StatusOr<double> value = instance.Get(variable);
    if (!value.ok()) return std::nullopt;
    bits.push_back(std::bit_cast<uint64_t>(*value));
    if (bits.size() == kMostVariablesCompared) break;
  }
  return instance.Restore().ok() ? std::optional(bits) : std::nullopt;
}

// An FMU whose step comes out differently after a rollback is started anew, to do without.
absl::Status Start(Unpacked& fmu, const HostSetup& setup, Heartbeat& heartbeat,
                   std::deque<FmuStepper>& steppers) {
  heartbeat.Beat(Heartbeat::Stage::kLoading);
  RETURN_IF_ERROR(LoadLibrary(fmu));
  ASSIGN_OR_RETURN(std::unique_ptr<Instance> instance, Initialise(fmu, setup.seed, heartbeat));
  if (fmu.stepping.rolls_back) {
    heartbeat.Beat(Heartbeat::Stage::kState);
    const auto once = instance->Save().ok() ? TrialStep(fmu, *instance) : std::nullopt;
    if (!once || once != TrialStep(fmu, *instance)) {
      instance.reset();
      fmu.spec.rollback = false;
      RETURN_IF_ERROR(ChooseStepping(fmu, false, setup));
      fmu.remark = "does not repeat a step after a rollback";
      ASSIGN_OR_RETURN(instance, Initialise(fmu, setup.seed, heartbeat));
    }
  }
  return steppers.emplace_back(fmu, std::move(instance), heartbeat).Start();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Master>> Load(const HostSetup& setup,
                                             const std::filesystem::path& folder,
                                             Heartbeat& heartbeat, std::vector<Unpacked>& fmus) {
  const spec::Cosimulation& cosimulation = setup.cosimulation;
  for (const spec::Fmu& spec : cosimulation.fmus) {
    heartbeat.fmu = fmus.size();
    fmus.push_back(
        {spec, folder / absl::StrCat(fmus.size()), cosimulation.under_test == fmus.size()});
    RETURN_IF_ERROR(Open(fmus.back(), heartbeat));
    for (const spec::FmuParameter& parameter : spec.parameters) {
      RETURN_IF_ERROR(CheckParameter(fmus.back(), parameter, setup.seed));
    }
  }
  for (const Bracket& bracket : setup.fineness.brackets)
    fmus[bracket.fmu].brackets.push_back(bracket);
  std::vector<std::vector<Target>> targets(cosimulation.couplings.size());
  for (size_t action = 0; action < targets.size(); ++action) {
    const spec::Coupling& coupling = cosimulation.couplings[action];
    if (coupling.trigger) RETURN_IF_ERROR(BindSource(action, coupling, fmus));
    for (const spec::Transfer& set : coupling.sets) {
      ASSIGN_OR_RETURN(targets[action].emplace_back(),
                       BindTarget(fmus[set.variable.fmu], set.variable));
    }
  }
  const auto may_return_early = [](const Unpacked& fmu) {
    const bool rolls_back = fmu.description.saves_state && fmu.spec.rollback;
    return fmu.description.returns_early && !rolls_back && !fmu.sources.empty();
  };
  const bool alone = std::ranges::count_if(fmus, may_return_early) <= 1;
  for (Unpacked& fmu : fmus) RETURN_IF_ERROR(ChooseStepping(fmu, alone, setup));
  if (!setup.folder.empty() && chdir(setup.folder.c_str()) != 0) {
    return absl::ErrnoToStatus(errno, setup.folder);
  }

  std::deque<FmuStepper> steppers;
  for (Unpacked& fmu : fmus) {
    heartbeat.fmu = steppers.size();
    const absl::Status started = Start(fmu, setup, heartbeat, steppers);
    if (!started.ok()) return text::InvalidAt(fmu.spec.file, "the FMU ", started.message());
  }
  return std::make_unique<Master>(std::move(steppers), std::move(targets), heartbeat);
}

}  // namespace lockstep::fmi
