#include "util/version.h"

#include <gtest/gtest.h>
#include "util/text.h"

namespace ccgs {
namespace {

TEST(Versions, AreOrderedAsSemanticVersioningSays) {
  const Strings rising = {"0.0.0",
                          "0.9.0",
                          "1.0.0-1",
                          "1.0.0-alpha",
                          "1.0.0-alpha.1",
                          "1.0.0-alpha.beta",
                          "1.0.0-beta.2",
                          "1.0.0-beta.11",
                          "1.0.0-rc9",
                          "1.0.0-rc10",
                          "1.0.0",
                          "1.0.1",
                          "1.9",
                          "v1.10.0",
                          "2-beta",
                          "2",
                          "2026-03-01",
                          "2026-11-01",
                          "99999999999999999999999.0"};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j) {
      EXPECT_TRUE(compare_versions(rising[i], rising[j]) == (i <=> j)) << rising[i] << " and " << rising[j];
    }
  }
}

TEST(Versions, IgnoreSpellingAndBuildData) {
  for (const char* same : {"1", "v1.0", "1.00.0", "1.0.0+build-7"}) {
    EXPECT_TRUE(std::is_eq(compare_versions(same, "1.0.0"))) << same;
  }
}

}  // namespace
}  // namespace ccgs
