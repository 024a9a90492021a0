// What declarations and expressions mean, seen through the values and tables that they give.
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tester/models/timed/uppaal/reader.h"

namespace lockstep::uppaal {
namespace {

// The value of `expression`, or the error.
std::string ValueOf(const std::string& expression, const std::string& declarations = "",
                    const ReadOptions& options = {}) {
  const auto model =
      ReadModel(absl::StrCat(declarations, " int[-2147483648, 2147483647] result = ", expression,
                             "; process P() { state a; init a; } system P;"),
                "m", options);
  return model.ok() ? absl::StrCat(model->variables.back().initial)
                    : std::string(model.status().message());
}

// The C++ compiler is the oracle. With constants the reader folds; with variables the machine runs.
#define EXPECT_AS_IN_C(expression)                                                       \
  for (const char* type : {"const int", "int"}) {                                        \
    EXPECT_EQ(ValueOf(#expression, absl::StrCat(type, " a = 7, b = -3, c = 2, z = 0;")), \
              absl::StrCat(+(expression)))                                               \
        << #expression;                                                                  \
  }

#pragma GCC diagnostic ignored "-Wparentheses"

TEST(LanguageTest, OperatorsWorkAsInC) {
  const auto [a, b, c, z] = std::tuple(7, -3, 2, 0);
  EXPECT_AS_IN_C(a - b - c * a + -b)
  EXPECT_AS_IN_C(a / b * 10 + a % b + b / c + b % c)
  EXPECT_AS_IN_C(a << c + 1 >> 1)
  EXPECT_AS_IN_C(b >> 1)
  EXPECT_AS_IN_C(a & b | c ^ a & 5)
  EXPECT_AS_IN_C(a > b == c >= 2 != b <= -4)
  EXPECT_AS_IN_C(a & 3 == 3)
  EXPECT_AS_IN_C(a || z && z)
  EXPECT_AS_IN_C((a && b) + (z || c) + !a + !z)
  EXPECT_AS_IN_C(z != 0 && a / z > 1 || b < 0)
  EXPECT_AS_IN_C(z ? a : b < 0 ? c : a)
}

TEST(LanguageTest, OperatorsThatCLacks) {
  EXPECT_EQ(ValueOf("2 ** 3 ** 2 + 1"), "65");
  EXPECT_EQ(ValueOf("1 + 5 <? 4 >? 2"), "4");
  EXPECT_EQ(ValueOf("(2 xor 3) * 100 + (0 xor 3) * 10 + (0 imply 0)"), "11");
  EXPECT_EQ(ValueOf("5 == true"), "0");
  EXPECT_EQ(ValueOf("abs(n) + abs(4) + INT8_MAX", "int8_t n = -3;"), "134");
  EXPECT_EQ(ValueOf("sum (i : T) i * i + 1", "typedef int[1,3] T;"), "17");
  EXPECT_EQ(ValueOf("forall (i : int[1,3]) exists (j : int[0,3]) i + j == 3"), "1");
  EXPECT_EQ(ValueOf("exists (i : scalar[3]) i == 3"), "0");
  EXPECT_EQ(ValueOf("sum (i : int[2147483646, 2147483647]) 1"), "2");
}

TEST(LanguageTest, WordOperatorsHaveTwoPrecedencesAndAWarning) {
  for (const char* expression : {"not 0 == 2", "not 1 && 0"}) {
    EXPECT_EQ(ValueOf(expression), "0");
    EXPECT_EQ(ValueOf(expression, "", {.old_precedence = true}), "1");
  }
  EXPECT_EQ(ValueOf("1 || 0 and 0"), "1");
  EXPECT_EQ(ValueOf("1 || 0 and 0", "", {.old_precedence = true}), "0");
  const auto warnings = [](const std::string& expression) {
    return ReadModel("bool a, b, c = " + expression +
                     "; process P() { state s; init s; } system P;")
        .value()
        .warnings.size();
  };
  EXPECT_EQ(warnings("not a == b"), 1);
  EXPECT_EQ(warnings("not (a == b) and a && b or b imply a || b"), 0);
}

TEST(LanguageTest, Statements) {
  const auto run = [](const std::string& body) {
    return ValueOf("f()", "int f() { int n, i; " + body + " return n; }");
  };
  EXPECT_EQ(run("for (i = 0; i < 9; i++) { if (i == 2) continue; if (i == 5) break; n += i; }"),
            "8");
  EXPECT_EQ(run("for (j : int[1,3]) for (k : int[1,9]) { if (k > j) break; n = n * 2 + 1; }"),
            "63");
  EXPECT_EQ(run("do n++; while (false); while (n < 5) n *= 3;"), "9");
  EXPECT_EQ(run("i = 3; while (i-->0) n += 2;"), "6");
  EXPECT_EQ(run("if (n) if (i) n = 1; else n = 2;"), "0");
  EXPECT_EQ(run("for (;;) if (++n == 4) return -n;"), "-4");
  EXPECT_EQ(run("n = i++ * 10; n += --i; (n > 0 ? n : i) = 6; ++n += i;"), "7");
  EXPECT_EQ(run("n = i = 3; n <<= 2; n |= 1; n ^= 2; n %= 8; n -= 1; n /= 2; n &= 3;"), "3");
  EXPECT_EQ(
      run("for (j : int[0,2]) { int fresh; const int k = 2; int a[k]; n += ++fresh + ++a[1]; }"),
      "6");
  EXPECT_EQ(run("{ bool b = 5; int n = 9; i = b; } n += i;"), "1");
}

TEST(LanguageTest, AggregatesAreValuesUnlessPassedByReference) {
  const std::string declarations = R"(
      typedef struct { int x; int ys[2]; double ignored; } S;
      typedef struct { int x; bool b; } Pair;
      const int table[int[1,2]][2] = {{1, 2}, {3, 100000}};
      Pair make(int x) { Pair p = {x, true}; return p; }
      int digits(Pair a, Pair b) { return 10 * a.x + b.x; }
      void by_value(S s) { s.ys[1] = 9; }
      void by_reference(S &s, int &n) { s.ys[0] = 8; n++; }
      int passing() { S s = {1, {2, 3}, 0.5}; S t = s; by_value(s); by_reference(s, s.x);
                      return 1000 * s.x + 100 * s.ys[0] + 10 * s.ys[1] + t.ys[0]; })";
  EXPECT_EQ(ValueOf("passing()", declarations), "2832");
  EXPECT_EQ(ValueOf("digits(make(1), make(2))", declarations), "12");
  EXPECT_EQ(ValueOf("(make(1) == make(1)) * 10 + (make(1) != make(1))", declarations), "10");
  EXPECT_EQ(ValueOf("table[2][1] + table[1][0]", declarations), "100001");
}

TEST(LanguageTest, AConstantReferenceSeesLaterWrites) {
  const std::string declarations = R"(
      int after(const int &seen, int &changed) { changed = 5; return seen; }
      int aliased() { int n = 1; return after(n, n); }
      int computed() { int n = 1; return after(n + 1, n); }
      int converted() { int n; bool b = true; return after(b, n); }
      int digits(const int &a, const int &b) { return 10 * a + b; }
      bool large(const int &n) { return n > 40000; }
      int small(const int[0,3] &n) { return n; })";
  EXPECT_EQ(ValueOf("aliased()", declarations), "5");
  EXPECT_EQ(ValueOf("computed()", declarations), "2");
  EXPECT_EQ(ValueOf("converted()", declarations), "1");
  EXPECT_EQ(ValueOf("digits(1, digits(0, 2))", declarations), "12");
  EXPECT_EQ(ValueOf("large(100000)", declarations), "1");
  EXPECT_TRUE(absl::StrContains(ValueOf("small(4)", declarations), "4 is out of range [0,3]"));
}

TEST(LanguageTest, AnAggregateIsReadBeforeLaterOperandsRun) {
  const std::string declarations = R"(
      typedef struct { int x; } S;
      S bump(S &s) { s.x++; return s; }
      int digits(S a, S b) { return 10 * a.x + b.x; }
      int first(int a[1], int ignored) { return a[0]; }
      int called() { S s = {1}; return digits(s, bump(s)); }
      int assigned() { int a[1] = {1}; return first(a, a[0] = 2); }
      bool compared() { S s = {1}; return s == bump(s); })";
  EXPECT_EQ(ValueOf("called()", declarations), "12");
  EXPECT_EQ(ValueOf("assigned()", declarations), "1");
  EXPECT_EQ(ValueOf("compared()", declarations), "0");
}

TEST(LanguageTest, AChannelKindReachesTheElementsOfANamedArray) {
  const model::Model model = ReadModel(R"(typedef urgent chan C[2][2]; broadcast C all; C pair;
      process P() { state a; init a; } system P;)")
                                 .value();
  ASSERT_EQ(model.channels.size(), 8);
  for (size_t i = 0; i < model.channels.size(); ++i) {
    EXPECT_TRUE(model.channels[i].urgent);
    EXPECT_EQ(model.channels[i].broadcast, i < 4);
  }
}

TEST(LanguageTest, InvalidEvaluationsNeverWrap) {
  const std::vector<std::vector<std::string>> cases = {
      {"2147483647 + 1", "", "does not fit in 32 bits"},
      {"-2147483648 / -1", "", "does not fit in 32 bits"},
      {"1 << 31", "", "does not fit in 32 bits"},
      {"1 << -1", "", "shift by the negative amount -1"},
      {"1 % 0", "", "division by zero"},
      {"a[0]", "int a[int[1,3]];", "index 0 is out of range [1,3]"},
      {"f(4)", "int f(int[0,3] n) { return n; }", "value 4 is out of range [0,3]"},
      {"f()", "int f() { return 32768; }", "value 32768 is out of range"},
      {"f()", "int f() { int[0,1] n; n = 2; n = 0; return n; }", "out of range [0,1] for n"},
      {"f()", "void g(int &r) { r = 5; } int f() { int[0,1] n; g(n); return n; }", "[0,1] for n"},
      {"f()", "int f() { if (false) return 1; }", "ends without a result"},
      {"f()", "int f() { assert(1 > 2); return 1; }", "the assertion fails"},
  };
  for (const auto& test : cases) {
    EXPECT_TRUE(absl::StrContains(ValueOf(test[0], test[1]), test[2])) << ValueOf(test[0], test[1]);
  }
}

TEST(LanguageTest, KeywordsOfOtherPlacesAreNames) {
  EXPECT_EQ(ValueOf("switch + sum + abs + exp + E + select + guard + meta + int8_t",
                    "const int switch = 1, sum = 1, abs = 1, exp = 1, E = 1, select = 1, guard = "
                    "1, meta = 1, int8_t = 1;"),
            "9");
}

TEST(LanguageTest, InstantiationNamesAndBindsEverything) {
  const model::Model model = ReadModel(R"(
      typedef int[1,2] id_t;
      chan c[id_t][2]; struct { int hits[id_t]; } shared;
      void bump(int &n) { n++; }
      process P(chan &out, int &count, int copy, const bool flag) {
        clock x; state a; init a;
        trans a -> a { sync out!; assign bump(count), x = 0; }, -> a { select i : id_t; sync c[i][copy % 2]?; }; }
      Q(const id_t i, const bool flag) = P(c[i][0], shared.hits[i], 2 * i + 1, flag);
      R = Q(1, true);
      system Q, R;)")
                                 .value();
  std::vector<std::string> names;
  for (const model::Process& process : model.processes) names.push_back(process.name);
  EXPECT_EQ(absl::StrJoin(names, " "), "Q(1,0) Q(1,1) Q(2,0) Q(2,1) R");
  EXPECT_EQ(model.variables[*model.FindVariable("Q(2, 0).copy")].initial, 5);
  EXPECT_EQ(model.Users(*model.FindChannel("c[2][0]"), model::Direction::kSend),
            (std::vector{2, 3}));
  EXPECT_EQ(model.FindChannelArray("c[2]"), (std::vector{2, 3}));
  const model::Process& process = model.processes[2];
  EXPECT_EQ(process.edges[0].footprint.writes, std::vector{*model.FindVariable("shared.hits[2]")});
  EXPECT_EQ(model.clocks[process.edges[0].footprint.clocks.at(0)].name, "Q(2,0).x");
  EXPECT_EQ(process.edges[1].channels, (std::vector{1, 3}));
}

TEST(LanguageTest, AResetIsCertainOnlyOnEveryPath) {
  const model::Model model = ReadModel(R"(clock x, y, z; bool b;
      void f(clock &c) { c = 0; if (b) return; z = 0; }
      process P() { state a; init a; trans a -> a { assign f(x), b ? (y = 1) : 0; }; } system P;)")
                                 .value();
  std::string certain;
  for (const model::ClockReset& reset : model.processes[0].edges[0].footprint.resets) {
    absl::StrAppend(&certain, model.clocks[reset.clock].name, reset.certain ? "!" : "?");
  }
  EXPECT_EQ(certain, "x!z?y?");
}

TEST(LanguageTest, Version3Syntax) {
  const model::Model model = ReadModel(R"(const N 3, M N + 1; int u, v; clock x;
      process P(int a, b; const k) { state s { x =< M, x =< k }; init s;
        trans s -> s { guard x => 1, a == 0; assign b := k; }; }
      Q := P(u, v, N); system Q;)")
                                 .value();
  EXPECT_EQ(model.variables.size(), 2);
  EXPECT_EQ(model.processes[0].edges[0].footprint.writes, std::vector{1});
  EXPECT_EQ(model.processes[0].locations[0].footprint.tests.at(0).bound.upper, 4);
}

TEST(LanguageTest, AVersion3ConstantMayStartWithAName) {
  EXPECT_EQ(
      ValueOf(
          "M * 100 + R * 10 + E + t",
          "const N 5, K[2] {1, 2}; const M N; const R N % 3; const E K[0]; const int8_t t = 2;"),
      "523");
}

TEST(LanguageTest, AnyVersion3SyntaxMakesReferencesWithAWarning) {
  const auto read = [](const std::string& first_line, const std::string& guard) {
    return ReadModel(
        absl::StrCat(first_line,
                     "\nint n; process P(int v, int copy) { state a; init a; trans a -> a { guard ",
                     guard, "; assign v = copy; }; }\nQ = P(n, 1); system Q;"),
        "m");
  };
  for (const auto& [first_line, guard, place] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"const N 1;", "n => 0", "m:1:"},
           {"process Unused(int i, j) { state a; init a; }", "true", "m:1:"},
           {"", "n => 0", "m:2:"},
           {"", "n =< 0", "m:2:"},
           {"", "n < 1, n < 2", "m:2:"},
       }) {
    const model::Model model = read(first_line, guard).value();
    EXPECT_EQ(model.processes[0].edges[0].footprint.writes, std::vector{0});
    ASSERT_EQ(model.warnings.size(), 1);
    EXPECT_TRUE(absl::StartsWith(model.warnings[0], place + " warning: this is UPPAAL 3 syntax"))
        << model.warnings[0];
  }
  EXPECT_TRUE(absl::StrContains(read("", "true").status().message(), "parameter as 'int &v'"));
}

TEST(LanguageTest, AVariableWhoseRangeLacksZeroStartsNearItWithAWarning) {
  const model::Model model =
      ReadModel("int[2,5] n; process P() { state a; init a; } system P;").value();
  EXPECT_EQ(model.variables[0].initial, 2);
  EXPECT_EQ(model.warnings.size(), 1);
}

}  // namespace
}  // namespace lockstep::uppaal
