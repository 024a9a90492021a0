// Files, messages and limits.
#include "tester/models/timed/uppaal/reader.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"

namespace lockstep::uppaal {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string ErrorIn(const std::string& text) {
  return std::string(ReadModel(text, "m").status().message());
}

std::string WithEdge(const std::string& labels, const std::string& declarations = "") {
  return absl::StrCat("clock x, y; int level; chan go; urgent chan now; double d; ", declarations,
                      " process P() { state a; init a; trans a -> a { ", labels, " }; } system P;");
}

std::string Repeated(const std::string& text, int count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

void ExpectError(const std::string& text, const std::string& part,
                 absl::StatusCode code = absl::StatusCode::kInvalidArgument) {
  const absl::Status status = ReadModel(text, "m").status();
  EXPECT_TRUE(absl::StartsWith(status.message(), "m:") && absl::StrContains(status.message(), part))
      << "wanted: " << part << "\n   got: " << status;
  EXPECT_EQ(status.code(), code) << status;
}

// In Latin-1.
constexpr char kXml[] =
    "<?xml version='1.0' encoding='ISO-8859-1'?>\n<nta>\n"
    "<declaration>// gr\xFC\xDF\xE9 "
    "\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5\xE5"
    "\xE5\n"
    R"(int level = 1 &lt;&#60; <![CDATA[ 3 & 7 ]]>;</declaration>
<template><name> Lamp </name>
<location id="id0"><name>off</name></location><location id="id1"/><init ref="id0"/>
<transition><source ref="id0"/><target ref="id1"/><label kind="select">// none</label>
<label kind="guard">true &amp;&amp;
  level &lt; 3</label></transition></template>
<system>system Lamp;</system></nta>)";

std::string Utf8(const std::string& latin1) {
  std::string text;
  for (const unsigned char c : absl::StrReplaceAll(latin1, {{"ISO-8859-1", "UTF-8"}})) {
    if (c >= 0x80) text += static_cast<char>(0xC0 | (c >> 6));
    text += static_cast<char>(c < 0x80 ? c : 0x80 | (c & 0x3F));
  }
  return text;
}

std::string Utf16(const std::string& latin1, bool big_endian) {
  std::string text = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : absl::StrReplaceAll(latin1, {{"ISO-8859-1", "UTF-16"}})) {
    text += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  }
  return text;
}

std::vector<std::string> WaysToSave(const std::string& latin1) {
  const std::string crlf = absl::StrReplaceAll(latin1, {{"\n", "\r\n"}});
  return {latin1,
          crlf,
          absl::StrReplaceAll(latin1, {{"\n", "\r"}}),
          Utf8(latin1),
          "\xEF\xBB\xBF" + Utf8(crlf),
          Utf16(crlf, false),
          Utf16(latin1, true),
          Utf16(latin1, false).substr(2),
          Utf16(crlf, true).substr(2)};
}

TEST(ReaderTest, EveryEncodingGivesTheSameModel) {
  for (const std::string& bytes : WaysToSave(kXml)) {
    const model::Model model = ReadModel(bytes).value();
    EXPECT_EQ(model.variables.at(0).initial, 0);
    EXPECT_EQ(model.DescribeEdge(0, 0), "Lamp: off -> _id1");
    EXPECT_EQ(model.processes[0].edges[0].guard_text, "true && level < 3");
    EXPECT_EQ(model.processes[0].edges[0].line, 7);
  }
}

TEST(ReaderTest, ErrorsReadLikeACompilersInEveryEncoding) {
  for (const std::string& bytes :
       WaysToSave(absl::StrReplaceAll(kXml, {{"  level &lt;", "  1 &lt; levle +"}}))) {
    EXPECT_EQ(ErrorIn(bytes),
              "m:9: in template Lamp, edge off -> _id1, guard: unknown name 'levle'; did you mean "
              "'level'?\n"
              "    1 < levle + 3\n"
              "        ^");
  }
  for (const std::string& bytes : WaysToSave("// \xE9t\xE9\nint a\n\nint b;")) {
    EXPECT_EQ(ErrorIn(bytes), "m:2: expected ';' before 'int'\n    int a\n         ^");
  }
}

TEST(ReaderTest, TheDeclaredEncodingHolds) {
  const std::string bytes = absl::StrReplaceAll(
      kXml, {{"ISO-8859-1", "windows-1252"}, {"  level &lt; 3", "/* \xE9\x80 */ levle"}});
  EXPECT_TRUE(absl::StrContains(ErrorIn(bytes), "\n    /* é€ */ levle\n             ^"))
      << ErrorIn(bytes);
}

TEST(ReaderTest, ACommentMayBeInAnotherEncodingThanTheDeclaredOne) {
  for (const char* encoding : {"UTF-8", "US-ASCII", "none"}) {
    EXPECT_EQ(ErrorIn(absl::StrReplaceAll(kXml, {{"ISO-8859-1", encoding}})), "") << encoding;
  }
}

TEST(ReaderTest, ANoBreakSpaceIsABlank) { EXPECT_EQ(ErrorIn(WithEdge("guard\xC2\xA0x > 1;")), ""); }

TEST(ReaderTest, BrokenXml) {
  for (const auto& [change, message] : std::vector<std::pair<Cases, std::string>>{
           {{{"</template>", ""}}, "m:10: malformed XML"},
           {{{"nta>", "html>"}}, "m:2: not a UPPAAL model"},
           {{{"<target ref=\"id1\"/>", ""}}, "m:7: in template Lamp: <target ref"},
           {{{"<target ref=\"id1\"", "<target ref=\"id7\""}},
            "m:7: in template Lamp: unknown location 'id7'"},
           {{{"<init ref=\"id0\"/>", ""}}, "there is no initial location"},
           {{{"system Lamp;", ""}}, "m:10: the model has no system line"},
           {{{"system Lamp;", "system lamp;"}}, "did you mean 'Lamp'?"},
           {{{"\"select\">// none", "\"guard\">true"}}, "a second label of this kind"},
       }) {
    ExpectError(absl::StrReplaceAll(kXml, change), message);
  }
}

TEST(ReaderTest, EntitiesAreNeverExpanded) {
  ExpectError(absl::StrReplaceAll(kXml, {{"<nta>", "<!DOCTYPE nta [<!ENTITY e '1'>]><nta>"},
                                         {"level = 1", "level = &e;"}}),
              "expected an expression, but found '&'");
}

TEST(ReaderTest, MistakesInLabels) {
  for (const auto& [labels, message] : Cases{
           {"guard level = 1;", "must have no side effects, but it may change 'level'"},
           {"guard bump();", "must have no side effects, but it may change 'level'"},
           {"guard x;", "expected an integer or a bool, but this is a clock"},
           {"guard not x > 1;", "write not (x > 1)"},
           {"guard 1 + (x > 1);", "a clock constraint cannot be used as a value"},
           {"guard x' == 0;", "only be set in an invariant"},
           {"sync level!;", "expected a channel, but this is an integer"},
           {"sync go;", "expected '!' or '?'"},
           {"select i : int[0,1]; assign i = 1;", "cannot be changed"},
           {"assign bump(1);", "takes 0 argument(s), not 1"},
           {"assign level[0] = 1;", "only an array has elements"},
           {"assign level = 1; guard true;", "labels go in the order"},
       }) {
    ExpectError(WithEdge(labels, "bool bump() { return ++level; }"), message);
  }
}

TEST(ReaderTest, MistakesInDeclarations) {
  for (const auto& [declarations, message] : Cases{
           {"int level;", "'level' is already declared"},
           {"int a[level];", "must be a constant, but it reads the variable 'level'"},
           {"void f(int n) { int a[n]; }", "in function f: this must be a constant"},
           {"int[0,3] n = 4;", "the initial value 4 is out of range [0,3] for n"},
           {"typedef int A[2]; urgent A a;", "only a channel can be urgent or broadcast"},
           {"int[3,0] n;", "the range [3,0] is empty"},
           {"int a[2] = {1, 2, 3};", "expected 2 values, but there are 3"},
           {"clokc z;", "unknown type 'clokc'; did you mean 'clock'?"},
           {"int f() { return f(); }", "cannot call itself"},
           {"void f() { break; }", "not inside a loop"},
           {"void f(int &n) {} void g() { f(1); }", "must be a variable"},
           {"struct { int size; } s; int n = s.sise;", "did you mean 'size'?"},
           {"int n = 4294967296;", "does not fit in 32 bits"},
           {"/* open", "this comment never ends"},
           {"int gr\xC3\xB6sse;", "unexpected byte 0xc3"},
       }) {
    ExpectError(WithEdge("", declarations), message);
  }
  ExpectError("", "no system line");
  ExpectError("process P(int &n) { state a; init a; } system P;",
              "parameter 'n' of P needs an argument");
}

// Passes `given`, which declares g, to a template's parameter.
std::string Passing(const std::string& given, const std::string& parameter) {
  return absl::StrCat(given, "; process P(", parameter,
                      ") { state a; init a; } Q = P(g); system Q;");
}

void ExpectWarning(const std::string& text, const std::string& part) {
  const model::Model model = ReadModel(text).value();
  ASSERT_EQ(model.warnings.size(), 1) << text;
  EXPECT_TRUE(absl::StrContains(model.warnings[0], part)) << model.warnings[0];
}

TEST(ReaderTest, AChannelOfAnotherKindThanItsParameterWarns) {
  ExpectWarning(Passing("chan g", "broadcast chan &p"), "is 'broadcast chan', but this is 'chan'");
  ExpectWarning(Passing("broadcast chan g[2]", "urgent broadcast chan &p[2]"),
                "is 'urgent broadcast chan', but this is 'broadcast chan'");
  ExpectWarning(Passing("struct { chan c; } g", "struct { urgent chan c; } &p"),
                "is 'urgent chan'");
  ExpectWarning(Passing("broadcast chan g", "urgent chan &p"), "'broadcast chan', and stays so");
  EXPECT_TRUE(ReadModel(Passing("urgent chan g", "urgent chan &p")).value().warnings.empty());
}

TEST(ReaderTest, AChannelThatAllowsLessThanItsParameterIsRefused) {
  ExpectError(Passing("broadcast chan g", "chan &p"), "is 'chan', but this is 'broadcast chan'");
  ExpectError(Passing("urgent chan g[2]", "broadcast chan &p[2]"), "but this is 'urgent chan'");
}

TEST(ReaderTest, QualifiersHoldThroughTypedefs) {
  for (const char* declaration :
       {"typedef clock T; hybrid T h[2];", "typedef clock T[2]; hybrid T h;",
        "typedef clock T; typedef hybrid T U; U h[2];"}) {
    EXPECT_EQ(ReadModel(WithEdge("assign h[1] = 0;", declaration)).value().clocks.size(), 3);
    ExpectError(WithEdge("guard h[1] > 2;", declaration), "hybrid clock",
                absl::StatusCode::kUnimplemented);
  }
  ExpectError(WithEdge("", "hybrid int h;"), "only a clock can be hybrid");
  ExpectError(WithEdge("", "typedef struct { clock c; } T; hybrid T h;"), "only a clock can be");
  ExpectError(WithEdge("", "typedef const int T; T limit;"), "a constant needs a value");
  ExpectError(WithEdge("assign s = t;", "typedef struct { const int id; } T; T s = {1}, t = {2};"),
              "a field of it is const");
}

TEST(ReaderTest, AReferenceWarnsOfRangesThatDoNotApply) {
  ExpectWarning(Passing("int g", "int[0,3] &p"), "the parameter's [0,3] is not checked");
  ExpectWarning(Passing("int[0,4] g[2]", "int[0,3] &p[2]"), "keeps its range [0,4]");
  ExpectWarning(Passing("int g[int[1,3]]", "int &p[3]"), "indices [1,3] become [0,2]");
  ExpectWarning(Passing("int g; void f(int[0,3] &n) {} void h() { f(g); }", "int &p"),
                "is not checked");
  EXPECT_TRUE(ReadModel(Passing("int[1,2] g = 1", "int[0,3] &p")).value().warnings.empty());
}

TEST(ReaderTest, HooksAreIgnoredWithAWarning) {
  for (const char* hook : {"__ON_CONSTRUCT__", "__ON_DESTRUCT__", "__ON_BEGIN__", "__ON_END__"}) {
    ExpectWarning(absl::StrCat("void ", hook, "() {} process P() { state a; init a; } system P;"),
                  absl::StrCat(hook, " runs only where"));
  }
}

TEST(ReaderTest, WhatIsOutOfScopeIsRefusedByName) {
  for (const auto& [text, feature] : Cases{
           {WithEdge("", "import \"lib.so\" { int f(); };"), "external libraries"},
           {WithEdge("", "dynamic Child();"), "dynamic processes"},
           {WithEdge("", "void f() { switch (level) { } }"), "switch statements"},
           {WithEdge("", "struct { int n; clock c; } s;"), "a struct that mixes"},
           {WithEdge("guard d > 1;"), "depends on a double"},
           {WithEdge("guard x < 2.5;"), "depends on a double"},
           {WithEdge("assign level = fint(d);"), "depends on a double"},
           {WithEdge("assign f();", "void f() { if (d > 1) level++; }"), "depends on a double"},
           {WithEdge("guard f();", "bool f() { return x > 1; }"), "testing a clock outside"},
           {WithEdge("guard x < 1 || y > 2;"), "a choice between clock constraints"},
           {WithEdge("guard x != 1;"), "a choice between clock constraints"},
           {WithEdge("guard x + y < 1;"), "a sum of clocks"},
           {WithEdge("guard 2 * x < 1;"), "arithmetic on a clock"},
           {WithEdge("assign x = y;"), "setting a clock from a clock"},
           {WithEdge("guard x > 1; sync now!;"), "urgent channel"},
           {"clock x; process P() { state a { x' == 2 }; init a; } system P;",
            "differential equations"},
           {"clock x; process P() { state a { x' == -x }; init a; } system P;",
            "differential equations"},
       }) {
    ExpectError(text, feature, absl::StatusCode::kUnimplemented);
  }
}

TEST(ReaderTest, DoublesThatDecideNothingAreIgnored) {
  const auto model = ReadModel(WithEdge("assign d = f(d) + sin(M_PI * x) + level++;",
                                        "double f(double v) { return v > 0 ? v : -v; }"));
  ASSERT_TRUE(model.ok()) << model.status();
  EXPECT_EQ(model->processes[0].edges[0].footprint.writes, std::vector{0});
  EXPECT_EQ(model->warnings.size(), 1);
}

TEST(ReaderTest, QueriesFailOneByOne) {
  const Cases cases = {
      {"E<> P.a", ""},
      {"A<> P.a", "liveness"},
      {"P.a --> P.a", "leads-to"},
      {"Pr[#<=10](<> P.a)", "statistical"},
      {"control: A[] true", "strategy"},
      {"sup: x", "sup, inf"},
      {"E<> a", "did you mean 'P.a'?"},
      {"E<> P.A", "P has no location or variable 'A'; did you mean 'a'?"},
      {"A[] not dedlock", "did you mean 'deadlock'?"},
      {"E<> level++", "side effects"},
      {"level > 0", "a query starts with E<> or A[]"},
      {"A[] level > 0", ""},
  };
  ReadOptions options;
  for (const auto& [query, message] : cases) options.queries.push_back(query);
  const model::Model model = ReadModel(WithEdge(""), "m", options).value();
  for (size_t i = 0; i < cases.size(); ++i) {
    const absl::Status& status = model.queries.at(i).status;
    EXPECT_EQ(status.ok(), cases[i].second.empty()) << status;
    EXPECT_TRUE(absl::StrContains(status.message(), cases[i].second)) << status;
  }
}

TEST(ReaderTest, Limits) {
  std::string chain = "int f0() { return 1; }";
  for (int i = 1; i < 1000; ++i)
    absl::StrAppend(&chain, "int f", i, "() { return f", i - 1, "(); }");
  for (const auto& [text, message] : Cases{
           {std::string((16 << 20) + 1, ' '), "more than 16 MiB"},
           {std::string(2'000'001, ';'), "more than 2000000 words"},
           {WithEdge("guard " + Repeated("(", 9999) + ";"), "more than 250 levels"},
           {WithEdge("guard " + Repeated("!", 9999) + "1;"), "more than 250 levels"},
           {WithEdge("guard 1" + Repeated("+level", 9999) + ";"), "more than 250 levels"},
           {WithEdge("", "void f()" + Repeated("{", 9999)), "more than 250 levels"},
           {WithEdge("", Repeated("struct {", 9999)), "more than 250 levels"},
           {WithEdge("", "int a" + Repeated("[1]", 9999) + ";"), "more than 250 levels"},
           {WithEdge("", chain), "more than 2000 levels"},
           {WithEdge("", "int " + Repeated("n", 256) + ";"), "at most 255 characters"},
           {WithEdge("", "int a[2000000000][2000000000];"), "more than 100000 elements"},
           {WithEdge("", "clock a[999];"), "more than 1000 clocks"},
           {WithEdge("select i : int, j : int;"), "choices on one edge"},
           {"process P(int[0,1000] i) { state a; init a; } system P;", "more than 1000 processes"},
       }) {
    ExpectError(text, message);
  }
  EXPECT_EQ(ErrorIn(WithEdge("guard true" + Repeated(" && level < 9", 5000) + ";")), "");
}

}  // namespace
}  // namespace lockstep::uppaal
