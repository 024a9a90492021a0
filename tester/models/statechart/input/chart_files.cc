#include "tester/models/statechart/input/chart_files.h"

#include <algorithm>
#include <string>
#include <utility>

#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/input/file_kind.h"
#include "tester/models/statechart/scxml/reader.h"
#include "tester/models/statechart/xmi/reader.h"
#include "tester/text/xml_file.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"

namespace lockstep::statechart {
namespace {

absl::Status AddScxml(const text::XmlFile& file, xmi::ChartCatalogue& catalogue, Design& design) {
  Design with_it = design;
  RETURN_IF_ERROR(ReadScxml(file, with_it));
  Chart& chart = with_it.charts.back();
  const std::string own = std::exchange(chart.name, catalogue.Offer(chart.name));
  if (chart.name != own) {
    with_it.warnings.push_back(WarningAt(chart.place, xmi::Renamed(own, chart.name)));
  }
  if (catalogue.wanted.empty() || std::ranges::count(catalogue.wanted, chart.name) > 0) {
    design = std::move(with_it);
  }
  return absl::OkStatus();
}

absl::Status AddCharts(const Text& file, xmi::Reader& uml, xmi::ChartCatalogue& catalogue,
                       Design& design) {
  const std::string& path = file.text;
  // A file that is too large may be a project, which has its own advice.
  const absl::StatusOr<std::string> bytes = vclock::ReadStart(path, text::kMaxXmlBytes + 1);
  if (!bytes.ok()) {
    return file.place.empty() ? bytes.status() : ErrorAt(file.place, bytes.status().message());
  }
  if (std::ranges::count(design.files, path) == 0) design.files.push_back(path);
  const absl::StatusOr<FileKind> kind = KindOfFile(path, *bytes);
  if (!kind.ok()) return ErrorAt(path, kind.status().message());
  if (*kind == FileKind::kSystem) return ErrorAt(file.place, "a system file cannot list another");
  if (bytes->starts_with("PK\x03\x04")) {
    return ErrorAt(path, "this is a ZIP archive; unpack it, or export the model as XMI");
  }
  if (*kind == FileKind::kOther) {
    return ErrorAt(path, "this is not XMI or SCXML, nor a system file whose name ends in .toml");
  }
  ASSIGN_OR_RETURN(text::XmlFile parsed, text::XmlFile::Parse(*bytes, path));
  if (*kind == FileKind::kScxml) return AddScxml(parsed, catalogue, design);
  return uml.AddCharts(std::move(parsed));
}

}  // namespace

absl::Status ReadChartFiles(const std::vector<Text>& files, const std::vector<Text>& wanted,
                            Design& design) {
  xmi::ChartCatalogue catalogue = {.wanted = Map(wanted, &Text::text)};
  xmi::Reader uml(catalogue, design);
  for (const Text& file : files) RETURN_IF_ERROR(AddCharts(file, uml, catalogue, design));
  RETURN_IF_ERROR(uml.AddObjects());
  for (const Text& name : wanted) {
    if (FindNamed(design.charts, name.text) != kNone) continue;
    return ErrorAt(name.place, NoSuch("chart", name.text, catalogue.offered));
  }
  return absl::OkStatus();
}

}  // namespace lockstep::statechart
