#include "tester/run/formats.h"

#include <algorithm>
#include <array>

#include "tester/models/hybrid/spaceex/reader.h"
#include "tester/models/statechart/input/file_kind.h"
#include "tester/run/profile/profile.h"
#include "vclock/base/errors.h"

namespace lockstep::run {
namespace {

absl::StatusOr<Setup> BindActions(spec::Spec spec, model::Model read) {
  auto model = std::make_unique<model::Model>(std::move(read));
  ASSIGN_OR_RETURN(auto interface, online::Interface::Bind(*model, spec.actions));
  return Setup{std::move(spec), std::move(model), std::move(interface)};
}

template <auto kReadWithQueries>
absl::StatusOr<Setup> ReadTimed(spec::Spec spec) {
  if (!spec.config.empty()) {
    return Invalid(spec.path, ": config is for SpaceEx models, and ", spec.model, " is none");
  }
  std::vector<std::string> conditions;
  if (spec.profile) conditions = profile::Profile::Queries(*spec.profile);
  ASSIGN_OR_RETURN(model::Model model, kReadWithQueries(spec, conditions, QueryUse::kProfile));
  ASSIGN_OR_RETURN(Setup setup, BindActions(std::move(spec), std::move(model)));
  const auto& environment = setup.spec.environment;
  ASSIGN_OR_RETURN(setup.partition, environment
                                        ? online::NamePartition(setup.interface, *environment,
                                                                setup.spec.environment_place)
                                        : online::InferPartition(setup.interface));
  return setup;
}

absl::StatusOr<model::Model> ReadUppaal(spec::Spec& spec, const std::vector<std::string>& queries,
                                        QueryUse /*use*/) {
  return uppaal::ReadModelFile(spec.model,
                               {.queries = queries, .old_precedence = spec.old_precedence});
}

absl::StatusOr<Setup> ReadSpaceEx(spec::Spec spec) {
  ASSIGN_OR_RETURN(hybrid::Network network, spaceex::ReadModelFile(spec.model, spec.config));
  ASSIGN_OR_RETURN(auto system,
                   hybrid::SplitNetwork::Bind(std::move(network), spec.actions,
                                              spec.environment.value_or(std::vector<std::string>()),
                                              spec.environment_place));
  ASSIGN_OR_RETURN(Setup setup, BindActions(std::move(spec), system.network.drawing));
  setup.partition = {system.environment};
  setup.files = {system.network.config};
  setup.automata = std::make_shared<hybrid::SplitNetwork>(std::move(system));
  return setup;
}

absl::StatusOr<model::Model> ReadSpaceExAlone(const ModelFile& file) {
  ASSIGN_OR_RETURN(hybrid::Network network, spaceex::ReadModelFile(file.path, file.config));
  ASSIGN_OR_RETURN(hybrid::SplitNetwork system, hybrid::SplitNetwork::Bind(std::move(network)));
  return std::move(system.network.drawing);
}

std::unique_ptr<online::Tracker> TrackSpaceEx(const Setup& setup, const online::Settings& settings,
                                              hybrid::Values values) {
  const auto& system = *static_cast<const hybrid::SplitNetwork*>(setup.automata.get());
  return hybrid::MakeTracker(system, setup.interface, settings, values);
}

// The first that recognises a file has it.
constexpr std::array kFormats = {
    ModelFormat{.name = "a SpaceEx model",
                .recognises = spaceex::IsModelFile,
                .read_for_test = ReadSpaceEx,
                .read_alone = ReadSpaceExAlone,
                .make_tracker = TrackSpaceEx},
    ModelFormat{.name = "a design of statecharts",
                .recognises = statechart::IsDesignFile,
                .read_for_test = ReadTimed<ReadStatecharts>,
                .read_alone = ReadStatechartsAlone,
                .read_with_queries = ReadStatecharts,
                .words = kStatechartWords},
    ModelFormat{
        .name = "a UPPAAL model",
        .recognises = [](const std::string&) { return true; },
        .read_for_test = ReadTimed<ReadUppaal>,
        .read_alone =
            [](const ModelFile& file) { return uppaal::ReadModelFile(file.path, file.reading); },
        .read_with_queries = ReadUppaal},
};

}  // namespace

constexpr ModelFormat kNoModel = {
    .name = "a network without a monitor",
    .read_for_test = [](spec::Spec spec) { return BindActions(std::move(spec), {}); }};

const ModelFormat& FormatOf(const std::string& path, const std::string& config) {
  if (!config.empty()) return kFormats.front();
  return *std::ranges::find_if(kFormats, [&](const auto& row) { return row.recognises(path); });
}

absl::Status NeedsTimedAutomata(const Setup& setup, const std::string& feature) {
  if (setup.format->is_timed()) return absl::OkStatus();
  return Invalid(setup.has_model() ? setup.spec.model : setup.spec.path, ": ", feature,
                 " needs timed automata, and this is ", setup.format->name);
}

}  // namespace lockstep::run
