#include "tester/models/statechart/input/read_design.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/input/assembly.h"
#include "tester/models/statechart/input/system_file.h"
#include "tester/models/statechart/scxml/reader.h"
#include "tester/models/statechart/xmi/reader.h"
#include "tester/text/xml_file.h"
#include "vclock/base/files.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart {
namespace {

absl::Status AddScxml(const std::string& path, const std::string& bytes, ChartCatalogue& catalogue,
                      Design& design) {
  Design with_it = design;
  RETURN_IF_ERROR(ReadScxml(path, bytes, with_it));
  Chart& chart = with_it.charts.back();
  const std::string name = catalogue.Offer(chart.name);
  if (!catalogue.wanted.empty() && std::ranges::count(catalogue.wanted, name) == 0) {
    return absl::OkStatus();
  }
  if (name != chart.name)
    with_it.warnings.push_back(WarningAt(chart.place, Renamed(chart.name, name)));
  chart.name = name;
  design = std::move(with_it);
  return absl::OkStatus();
}

absl::Status AddCharts(const Text& file, XmiReader& xmi, ChartCatalogue& catalogue,
                       Design& design) {
  const std::string& path = file.text;
  // A file that is too large may be a project, which has its own advice.
  const absl::StatusOr<std::string> bytes = vclock::ReadStart(path, text::kMaxXmlBytes + 1);
  if (!bytes.ok()) {
    return file.place.empty() ? bytes.status() : ErrorAt(file.place, bytes.status().message());
  }
  if (std::ranges::count(design.files, path) == 0) design.files.push_back(path);
  const FileKind kind = KindOfFile(path, *bytes);
  if (kind == FileKind::kSystem) return ErrorAt(file.place, "a system file cannot list another");
  if (kind == FileKind::kProject) return ErrorAt(path, HowToExport(path, *bytes));
  if (absl::StartsWith(*bytes, "PK\x03\x04")) {
    return ErrorAt(path, "this is a ZIP archive; unpack it, or export the model as XMI");
  }
  if (kind == FileKind::kOther) {
    return ErrorAt(path, "this is not XMI or SCXML, nor a system file whose name ends in .toml");
  }
  if (kind == FileKind::kScxml) return AddScxml(path, *bytes, catalogue, design);
  absl::StatusOr<text::XmlFile> parsed = text::XmlFile::Parse(*bytes, path);
  return parsed.ok() ? xmi.AddCharts(*std::move(parsed)) : parsed.status();
}

}  // namespace

absl::StatusOr<Design> ReadDesign(const std::string& path, std::optional<vclock::Duration> unit) {
  ASSIGN_OR_RETURN(SystemFile system, KindOfFile(path, "") == FileKind::kSystem
                                          ? ReadSystemFile(path)
                                          : SystemFile{.charts = {{path}}});
  if (!system.unit) system.unit = unit;
  Design design = {.files = {path}};
  ChartCatalogue catalogue;
  for (const Text& machine : system.machines) catalogue.wanted.push_back(machine.text);
  XmiReader xmi(catalogue, design);
  for (const Text& file : system.charts) {
    RETURN_IF_ERROR(AddCharts(file, xmi, catalogue, design));
  }
  RETURN_IF_ERROR(xmi.AddObjects());
  for (const Text& machine : system.machines) {
    if (FindNamed(design.charts, machine.text) != kNone) continue;
    return ErrorAt(machine.place, NoSuch("chart", machine.text, catalogue.offered));
  }
  RETURN_IF_ERROR(Assemble(system, catalogue, design));
  return design;
}

}  // namespace lockstep::statechart
