#include "tester/spec/topology.h"

#include <map>

#include "absl/strings/match.h"
#include "gtest/gtest.h"

namespace lockstep::net {
namespace {

using namespace std::chrono_literals;

Hearers Graph(const std::string& text) { return ParseTopology(text, "t.toml").value().hearers; }

TEST(Topology, Shapes) {
  EXPECT_EQ(Graph("nodes = 3"), (Hearers{{1, 2}, {0, 2}, {0, 1}}));
  EXPECT_EQ(Graph("nodes = 3\nshape = 'line'"), (Hearers{{1}, {0, 2}, {1}}));
  EXPECT_EQ(Graph("nodes = 4\nshape = 'ring'"), (Hearers{{1, 3}, {0, 2}, {1, 3}, {0, 2}}));
  EXPECT_EQ(Graph("nodes = 3\nshape = 'star'"), (Hearers{{1, 2}, {0}, {0}}));
  EXPECT_EQ(Graph("nodes = 5\nshape = 'grid'\ncolumns = 2"),
            (Hearers{{1, 2}, {0, 3}, {0, 3, 4}, {1, 2}, {2}}));
  EXPECT_EQ(Graph("nodes = 3\nlinks = [[0, 1], [1, 0]]\none_way_links = [[2, 0]]"),
            (Hearers{{1}, {0}, {0}}));
  EXPECT_EQ(Graph("\xef\xbb\xbfnodes = 2\r\nshape = 'line'"), (Hearers{{1}, {0}}));
}

TEST(Topology, ClocksAreGivenOrSeeded) {
  const Topology topology =
      ParseTopology(
          "nodes = 2\n[clocks]\ndrift = ['20ppm', '-5ppm..5ppm']\noffset = '-3ms'\nboot = '0s..1s'",
          "t.toml")
          .value();
  const std::vector<NodeClock> clocks = PickClocks(topology, 1);
  EXPECT_EQ(clocks[0].drift, 20'000);
  EXPECT_LE(std::abs(clocks[1].drift), 5'000);
  EXPECT_EQ(clocks[1].offset, -3ms);
  EXPECT_NE(clocks[0].boot, clocks[1].boot);
  EXPECT_EQ(PickClocks(topology, 1)[1].drift, clocks[1].drift);
  EXPECT_NE(PickClocks(topology, 2)[1].drift, clocks[1].drift);
}

TEST(Topology, ErrorsNameThePlaceAndTheCause) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "t.toml: say how many nodes"},
           {"nodes = 0", ":1: nodes must be a whole number from 1 to 4096"},
           {"nodes = 2\nnode = 3", ":2: unknown key 'node'"},
           {"version = 2\nfuture = 1", ":1: this Lockstep reads topologies of version 1"},
           {"nodes = 2\nshape = 'torus'", ":2: there is no shape 'torus'"},
           {"nodes = 2\nshape = 'grid'", "columns"},
           {"nodes = 2\nlinks = [\n[0, 2]]", ":3: a link is two different nodes from 0 to 1"},
           {"nodes = 2\nlinks = [0, 1]", ":2: a link is"},
           {"nodes = 2\n[radio]\nloss = 5", ":3: loss must be a number from 0 to 1"},
           {"nodes = 2\n[radio]\nair_time = '0s'", ":3: with no bit_rate"},
           {"nodes = 2\n[clocks]\ndrift = ['1ppm']", ":3: drift has 1 entries for 2 nodes"},
           {"nodes = 2\n[clocks]\ndrift = '2ppm..1ppm'", "low end first"},
           {"nodes = 2\n[clocks]\nboot = '-1s'", ":3: '-1s' is negative"},
           {"nodes = 2\n[clocks]\nbeat = '('", ":3: beat must be a pattern"},
           {"nodes = ", ":1: a topology is TOML"},
       }) {
    const absl::Status status = ParseTopology(text, "t.toml").status();
    EXPECT_TRUE(absl::StrContains(status.message(), message)) << text << "\n" << status;
  }
}

}  // namespace
}  // namespace lockstep::net
