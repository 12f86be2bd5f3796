#include "archive/archive.h"

#include "archive/gzip.h"
#include "archive/inventory.h"
#include "os/disk.h"
#include "support.h"

namespace ccgs::archive {
namespace {

FileTree sample() { return tree_of({{"README.md", "A sample.\n"}, {"bin/run.sh", "#!/bin/sh\n"}, {"docs/é.md", ""}}); }

std::string refusal(std::string_view bytes, const Limits& limits = {}) {
  return failure_of([&] { return unpack(bytes, "a", limits); }).code.str();
}

class EachFormat : public testing::TestWithParam<Format> {};
INSTANTIATE_TEST_SUITE_P(Archive, EachFormat, testing::Values(Format::tar_gz, Format::tar_zst, Format::zip));

TEST_P(EachFormat, KeepsNamesBytesAndExecuteBits) {
  FileTree tree = sample();
  tree.emplace(RelPath(std::string(200, 'd') + "/日本語 " + std::string(200, 'n')), File(std::string("\0\xff", 2)));
  tree.emplace(RelPath("large"), File(std::string(1'500'000, 'x')));
  EXPECT_TRUE(unpack(pack(tree, GetParam(), 0), "a") == tree);
}

TEST_P(EachFormat, HoldsTheTimeThatItIsGiven) {
  const std::string usual = pack(sample(), GetParam(), 1'700'000'000);
  EXPECT_TRUE(pack(sample(), GetParam(), 1'700'000'000) == usual);
  EXPECT_TRUE(pack(sample(), GetParam(), 1'700'000'002) != usual);
}

TEST_P(EachFormat, OpensTheStoredSample) {
  const std::string name = CCGS_FIXTURES "/formats/archive." + std::string(extension(GetParam()));
  EXPECT_EQ(unpack(os::read_file(name).bytes(), name), sample());
  EXPECT_EQ(format_of_name(name), GetParam());
  EXPECT_EQ(parse_format(to_upper(extension(GetParam()))), GetParam());
}

TEST_P(EachFormat, RefusesAnArchiveCutShort) {
  const std::string bytes = pack(sample(), GetParam(), 0);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_EQ(refusal(bytes.substr(0, size)), "bad-archive") << size << " of " << bytes.size();
  }
}

TEST_P(EachFormat, TellsAnArchiveCutShortFromAWholeOne) {
  const std::string bytes = pack(sample(), GetParam(), 0);
  EXPECT_FALSE(is_cut_short(bytes));
  EXPECT_FALSE(is_cut_short(bytes + "more"));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_TRUE(is_cut_short(bytes.substr(0, size))) << size << " of " << bytes.size();
  }
}

TEST_P(EachFormat, RefusesWhatSwellsTooMuch) {
  const std::string bytes = pack(tree_of({{"zeros", std::string(1'000'000, '\0')}}), GetParam(), 0);
  EXPECT_EQ(refusal(bytes, {.bytes_at_any_ratio = 999'999}), "too-large");
  EXPECT_EQ(refusal(bytes, {.bytes_at_any_ratio = 1'000'000}), "");
}

TEST_P(EachFormat, OpensItsOwnArchiveOfZeros) {
  const FileTree zeros = tree_of({{"zeros", std::string(33U << 20U, '\0')}});
  EXPECT_EQ(refusal(pack(zeros, GetParam(), 0)), "");
}

TEST_P(EachFormat, HoldsToEachLimit) {
  const std::string bytes = pack(sample(), GetParam(), 0);
  EXPECT_EQ(refusal(bytes, {.entries = 5, .bytes = 20, .name_bytes = 10}), "");
  EXPECT_EQ(refusal(bytes, {.entries = 4}), "too-large");
  EXPECT_EQ(refusal(bytes, {.bytes = 19}), "too-large");
  EXPECT_EQ(refusal(bytes, {.name_bytes = 9}), "too-large");
  const std::string swollen = pack(tree_of({{"zeros", std::string(1'000'000, '\0')}}), GetParam(), 0);
  EXPECT_EQ(refusal(swollen, {.entries = 1, .bytes = 1000}), "too-large");
}

TEST(Archive, RefusesAWrongGzipChecksum) {
  std::string bytes = pack(sample(), Format::tar_gz, 0);
  bytes[bytes.size() - 8] ^= 1;
  EXPECT_EQ(refusal(bytes), "bad-archive");
}

TEST(Archive, RefusesASecondLayerOfGzip) { EXPECT_EQ(refusal(gzip(pack(sample(), Format::tar_gz, 0))), "bad-archive"); }

TEST(Archive, RefusesATarThatStopsBetweenEntries) {
  const std::string tar = gunzip(pack(sample(), Format::tar_gz, 0), Limits().bytes).bytes;
  EXPECT_EQ(refusal(gzip(tar)), "");
  EXPECT_EQ(refusal(gzip(tar.substr(0, 1024))), "bad-archive");
}

TEST(Archive, DoesNotPackWhatItWouldNotUnpack) {
  EXPECT_EQ(failure_of([] { return pack(tree_of({{"a", ""}, {"A", ""}}), Format::zip, 0); }).code.str(),
            "unsafe-archive");
}

TEST(Inventory, RefusesNamesThatLeaveTheRootOrCollide) {
  const std::vector<Strings> cases = {{"../a"},       {"/a"},       {"a/../../b"}, {"a\\b"},
                                      {"C:a"},        {""},         {"a", "./a"},  {"a", "A"},
                                      {"d/a", "D/b"}, {"a", "a/b"}, {"a/b", "a"},  {"\u00e9", "e\u0301"}};
  for (const Strings& names : cases) {
    Inventory inventory("a", Limits());
    const Diagnostic refused = failure_of([&] {
      for (const std::string& name : names) {
        inventory.add_file(name);
      }
    });
    EXPECT_EQ(refused.code.str(), "unsafe-archive") << join(names, " ");
  }
}

}  // namespace
}  // namespace ccgs::archive
