// For tests: writes small models in the XMI of UML 2, and reads them back as text.
#ifndef TESTER_MODELS_STATECHART_TESTING_FILES_H_
#define TESTER_MODELS_STATECHART_TESTING_FILES_H_

#include <fstream>
#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tester/models/statechart/input/read_design.h"
#include "tester/models/statechart/testing/random_design.h"

namespace lockstep::statechart::files {

inline std::string Write(const std::string& name, const std::string& text) {
  std::string path = ::testing::TempDir() + name;
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

// The error, or else the warnings, the design and its marks. Files are named without their folder.
inline std::string Described(const std::string& path) {
  const absl::StatusOr<Design> design = ReadDesign(path);
  std::string text(design.status().message());
  if (design.ok()) {
    for (const std::string& warning : design->warnings) text += warning + "\n";
    text += DumpDesign(*design);
    for (const Chart& chart : design->charts) {
      for (const Vertex& it : chart.vertices) {
        if (it.valid_end) text += "valid_end " + it.label + "\n";
        if (it.progress) text += "progress " + it.label + "\n";
        if (it.accept) text += "accept " + it.label + "\n";
      }
    }
  }
  return absl::StrReplaceAll(text, {{::testing::TempDir(), ""}});
}

inline std::string Tag(const std::string& role, const std::string& type, const std::string& id,
                       const std::string& inside = "", const std::string& attributes = "") {
  return absl::Substitute("<$0 xmi:type='uml:$1' xmi:id='$2' name='$2' $3>$4</$0>", role, type, id,
                          attributes, inside);
}

inline std::string Packaged(const std::string& type, const std::string& id,
                            const std::string& inside = "", const std::string& attributes = "") {
  return Tag("packagedElement", type, id, inside, attributes);
}

inline std::string State(const std::string& id, const std::string& inside = "",
                         const std::string& attributes = "") {
  return Tag("subvertex", "State", id, inside, attributes);
}

inline std::string Pseudo(const std::string& kind, const std::string& id,
                          const std::string& role = "subvertex") {
  return Tag(role, "Pseudostate", id, "", "kind='" + kind + "'");
}

inline std::string Arrow(const std::string& source, const std::string& target,
                         const std::string& inside = "", const std::string& attributes = "") {
  return absl::Substitute("<transition source='$0' target='$1' $2>$3</transition>", source, target,
                          attributes, inside);
}

inline std::string On(const std::string& event) { return "<trigger name='" + event + "'/>"; }

inline std::string If(const std::string& text) {
  return "<guard><specification xmi:type='uml:OpaqueExpression' body='" + text + "'/></guard>";
}

inline std::string Do(const std::string& text, const std::string& role = "effect") {
  return absl::Substitute("<$0 xmi:type='uml:OpaqueBehavior'><body>$1</body></$0>", role, text);
}

inline std::string Note(const std::string& text) {
  return "<ownedComment><body>" + text + "</body></ownedComment>";
}

// It starts in `first`.
inline std::string Area(const std::string& first, const std::string& inside) {
  return "<region>" + Pseudo("initial", "to" + first) + Arrow("to" + first, first) + inside +
         "</region>";
}

// A machine that starts in the state A, which `inside` need not declare.
inline std::string Machine(const std::string& inside, const std::string& beside = "") {
  return Packaged("StateMachine", "M", Area("A", State("A") + inside) + beside);
}

// A class whose machine has one state, which is named after it: "InPump".
inline std::string Class(const std::string& name, const std::string& inside = "") {
  return Packaged(
      "Class", name,
      Tag("ownedBehavior", "StateMachine", name + "Life", Area("In" + name, State("In" + name))) +
          inside);
}

// `beside` is for applications of stereotypes.
inline std::string Model(const std::string& inside, const std::string& beside = "") {
  return "<xmi:XMI xmlns:xmi='http://www.omg.org/spec/XMI/20131001'><uml:Model xmi:id='model'>" +
         inside + "</uml:Model>" + beside + "</xmi:XMI>";
}

inline std::string Read(const std::string& inside, const std::string& beside = "") {
  return Described(Write("m.uml", Model(inside, beside)));
}

template <typename... Parts>
auto Has(const Parts&... parts) {
  return ::testing::AllOf(::testing::_, ::testing::HasSubstr(parts)...);
}

}  // namespace lockstep::statechart::files

#endif  // TESTER_MODELS_STATECHART_TESTING_FILES_H_
