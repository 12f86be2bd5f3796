#include "plan/plan.h"

#include <fmt/format.h>

#include <atomic>
#include <climits>
#include <random>

#include "edit/marker_block.h"
#include "install/project_change.h"
#include "install/snapshot.h"
#include "scratch_folder.h"
#include "support.h"
#include "transaction/transaction.h"

namespace ccgs::plan {
namespace {

constexpr const char* kConfig = ".codex/config.toml";
constexpr const char* kHooks = ".codex/hooks.json";

/// Each release changes some files in all four modes, and drops or adds one.
WantedPack release(const std::string& name, std::size_t number) {
  WantedPack pack{.version = fmt::format("1.{}.0", number), .layout = "loose"};
  const auto add = [&](const std::string& path, bundle::Mode mode, const std::string& bytes) {
    pack.files.emplace(RelPath(path), WantedFile{mode, File(bytes, bytes.starts_with("#!"))});
  };
  const std::string text = fmt::format("release {}\none\ntwo\nthree\nfour\n", number);
  add(fmt::format(".agents/skills/{}/SKILL.md", name), bundle::Mode::whole_file, text);
  add(fmt::format(".agents/skills/{}-{}/SKILL.md", name, number % 2), bundle::Mode::whole_file, "comes and goes\n");
  add(fmt::format(".codex/{}.sh", name), bundle::Mode::whole_file, "#!/bin/sh\n");
  add(".codex/common.md", bundle::Mode::whole_file, "both packs have this\n");
  add("AGENTS.md", bundle::Mode::marker_block, edit::marker_block(name, text));
  add(kConfig, bundle::Mode::entries,
      fmt::format("[features]\nshared = false\n\n[mcp_servers.{}]\ncommand = \"serve-{}\"\n", name, number));
  add(kHooks, bundle::Mode::entries,
      R"({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": ")" + name + std::to_string(number) +
          "\"}]}]}}\n");
  add(".codex/memory.md", bundle::Mode::seed, text);
  add(fmt::format("design/{}.md", name), bundle::Mode::seed, text);
  return pack;
}

PlanRequest exporting(const std::string& name, std::size_t number, Policy policy = {}) {
  return {.wanted = {{name, release(name, number)}}, .policy = policy};
}

PlanRequest uninstalling(const std::string& name) { return {.leaving = {name}}; }

/// One whole run. `serial` names its backup folder.
Diagnostics run(const ScratchFolder& project, PlanRequest request, int serial = 0,
                const std::function<void()>& before_write = {}) {
  request.backup_folder = RelPath(kBackupsFolder) / std::to_string(serial);
  request.services = install::plan_services(project.path());
  transaction::RootRules rules = install::project_rules();
  rules.before_write = before_write;
  Diagnostics diagnostics;
  diagnostics.attempt([&] {
    transaction::Transaction transaction(project.path(), {.rules = rules}, diagnostics);
    transaction.recover(request.backup_folder);
    const bundle::InstallManifest installed = install::read_manifest(project.path());
    const Snapshot actual = install::take_snapshot(project.path(), paths_of(request, installed));
    const Plan plan = make_plan(request, installed, actual, diagnostics);
    if (!diagnostics.has_errors()) {
      transaction.prepare(plan.changes);
      transaction.commit();
    }
  });
  return diagnostics;
}

/// Each piece of the user's work is a unique word in angle brackets.
Listing users_project() {
  return {{"AGENTS.md", "# Ours\r\n\r\n<mine-agents>"},
          {kConfig, "# <mine-comment>\nmodel = \"<mine-model>\"\n"},
          {kHooks, R"({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "<mine-hook>"}]}]}})"},
          {".codex/a.sh", "<mine-in-the-way>\n"},
          {"CLAUDE.md", "<mine-claude>\n"}};
}

struct Job {
  const char* name;
  bool starts_installed;
  PlanRequest request;
};

std::ostream& operator<<(std::ostream& out, const Job& job) { return out << job.name; }

class FailingWrites : public ::testing::TestWithParam<Job> {
 protected:
  void SetUp() override {
    const ScratchFolder project(users_project());
    if (GetParam().starts_installed) {
      ASSERT_FALSE(run(project, exporting("a", 0, {.merge = true, .force = true})).has_errors());
      Listing edited = project.list();
      edited[".agents/skills/a/SKILL.md"] += "<mine-merged>\n";
      edited["AGENTS.md"] = replace_all(edited["AGENTS.md"], "release 0", "<mine-conflicting>");
      project.put(edited);
    }
    before_ = project.list();
    std::atomic<int> count = 0;
    ASSERT_FALSE(run(project, GetParam().request, 1, [&] { ++count; }).has_errors());
    writes_ = count;
    after_ = project.list();
    ASSERT_GT(writes_, 10);
    ASSERT_NE(before_, after_);
  }

  /// Fails the writes numbered `first` to `last`.
  static Diagnostics run_failing(const ScratchFolder& project, int first, int last) {
    std::atomic<int> count = 0;
    return run(project, GetParam().request, 1, [&] {
      if (const int number = count++; number >= first && number <= last) {
        throw Failure({.code = "cannot-write"});
      }
    });
  }

  void expect_next_run_finishes(const ScratchFolder& project) const {
    EXPECT_FALSE(run(project, GetParam().request, 1).has_errors());
    EXPECT_EQ(project.list(), after_);
  }

  Listing before_;
  Listing after_;
  int writes_ = 0;
};

TEST_P(FailingWrites, OneFailureIsUndoneAndTheNextRunFinishes) {
  for (int step = 0; step < writes_; ++step) {
    SCOPED_TRACE(step);
    const ScratchFolder project(before_);
    const Diagnostics diagnostics = run_failing(project, step, step);
    EXPECT_THAT(codes_of(diagnostics), Contains("cannot-write"));
    if (diagnostics.has_errors()) {
      EXPECT_EQ(project.list(), before_);
    }
    expect_next_run_finishes(project);
  }
}

TEST_P(FailingWrites, ADiskThatStaysFullIsFinishedByTheNextRun) {
  for (int step = 0; step < writes_; ++step) {
    SCOPED_TRACE(step);
    const ScratchFolder project(before_);
    EXPECT_THAT(codes_of(run_failing(project, step, INT_MAX)), Contains("cannot-write"));
    expect_next_run_finishes(project);
  }
}

INSTANTIATE_TEST_SUITE_P(Plan, FailingWrites,
                         ::testing::Values(Job{"export", false, exporting("a", 0, {.merge = true, .force = true})},
                                           Job{"update", true, exporting("a", 1, {.merge = true, .force = true})},
                                           Job{"uninstall", true, uninstalling("a")}),
                         ::testing::PrintToStringParamName());

Strings users_words(const std::string& text) {
  Strings words;
  for (std::size_t at = text.find("<mine-"); at != std::string::npos; at = text.find("<mine-", at + 1)) {
    words.push_back(text.substr(at, text.find('>', at) + 1 - at));
  }
  return words;
}

/// A user who edits a project and runs commands on it at random.
class RandomUser {
 public:
  RandomUser(unsigned seed, std::set<std::string>& met)
      : random_(seed), project_(seed % 2 == 0 ? users_project() : Listing()), met_(met) {}

  void act() {
    ++serial_;
    const std::string pack = below(2) == 0 ? "a" : "b";
    if (const std::size_t choice = below(10); choice < 5) {
      edit(pack);
    } else if (choice < 9) {
      check(exporting(pack, below(3), {.merge = below(2) == 0, .force = below(3) == 0, .clean = below(8) == 0}));
    } else {
      check(uninstalling(pack));
    }
  }

 private:
  // Not a distribution, whose numbers differ between standard libraries.
  std::size_t below(std::size_t limit) { return random_() % limit; }

  void edit(const std::string& pack) {
    const WantedPack wanted = release(pack, below(2));
    const auto chosen = std::next(wanted.files.begin(), static_cast<std::ptrdiff_t>(below(wanted.files.size())));
    const std::string path = chosen->first.str();
    const std::string word = fmt::format("<mine-{}>", serial_);
    std::string text = project_.list()[path];
    if (below(8) == 0) {
      os::remove_tree(project_ / path);
      return;
    }
    if (path == kHooks || (path == kConfig && below(2) == 0)) {
      const std::string_view key = path == kHooks ? R"("command": ")" : R"(command = ")";
      const std::size_t at = text.rfind(key);
      if (at == std::string::npos) {
        return;
      }
      text.insert(at + key.size(), word);
    } else {
      const std::size_t line_end = text.find('\n', below(text.size() + 1));
      text.insert(line_end == std::string::npos ? 0 : line_end + 1, "# " + word + "\n");
    }
    project_.put({{path, text}});
  }

  void check(const PlanRequest& request) {
    SCOPED_TRACE(fmt::format("step {}", serial_));
    const Listing before = project_.list();
    const Diagnostics diagnostics = run(project_, request, serial_);
    const Listing after = project_.list();
    for (const std::string& code : codes_of(diagnostics)) {
      met_.insert(code);
    }
    if (diagnostics.has_errors()) {
      EXPECT_EQ(after, before) << "a refusal wrote something";
      return;
    }
    for (const auto& [path, text] : before) {
      expect_kept(request, path, text, after);
    }
    EXPECT_FALSE(run(project_, request, ++serial_).has_errors());
    EXPECT_EQ(project_.list(), after) << "a second run changed something";
  }

  void expect_kept(const PlanRequest& request, const std::string& path, const std::string& text, const Listing& after) {
    const auto backup = after.find(fmt::format("{}/{}/{}", kBackupsFolder, serial_, path));
    if (backup != after.end()) {
      met_.insert("backup");
      EXPECT_EQ(backup->second, text) << path;
      EXPECT_TRUE(request.policy.force || request.policy.clean || (request.wanted.empty() && path == "AGENTS.md"))
          << path << " was replaced without leave";
      return;
    }
    for (const std::string& word : users_words(text)) {
      EXPECT_THAT(after.contains(path) ? after.at(path) : "", HasSubstr(word)) << path << " was:\n" << text;
    }
  }

  std::mt19937 random_;
  ScratchFolder project_;
  std::set<std::string>& met_;
  int serial_ = 0;
};

TEST(Plan, RandomSequencesLoseNothing) {
  std::set<std::string> met;
  for (unsigned seed = 0; seed < 24 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RandomUser user(seed, met);
    for (int step = 0; step < 40 && !HasFailure(); ++step) {
      user.act();
    }
  }
  EXPECT_THAT(met, IsSupersetOf({"backup", "both-changed", "edit-kept", "entry-clash", "in-the-way", "merge-conflict",
                                 "needs-merge"}));
}

}  // namespace
}  // namespace ccgs::plan
