#include "transaction/transaction.h"

#include <atomic>
#include <climits>

#include "scratch_folder.h"
#include "support.h"
#include "util/hash.h"

namespace ccgs::transaction {
namespace {

FileChange write(const char* path, const std::string& bytes) {
  return {RelPath(path), File(bytes, bytes.starts_with("#!"))};
}
FileChange removal(const char* path) { return {RelPath(path)}; }

Listing old_state() {
  return {{"a.md", "old"},       {"mine.md", "mine"},        {"old/gone.md", "gone"}, {"kept/b.md", "old b"},
          {"to-folder", "file"}, {"to-file/deep/x", "deep"}, {"kept/gone.md", "gone"}};
}

FileChanges update() {
  return {
      .files = {write("a.md", "new"), write("kept/b.md", "new b"), write("kept/c.md", "c"), write("fresh/one/x", "x"),
                write("fresh/y", "y"), write("to-folder/z", "z"), write("to-file", "flat"), removal("old/gone.md"),
                removal("kept/gone.md"), removal("to-folder"), removal("to-file/deep/x")},
      .make_folders = {RelPath("empty")},
      .prune_folders = {RelPath("old"), RelPath("kept"), RelPath("to-file")}};
}

Listing new_state() {
  return {{"a.md", "new"},  {"mine.md", "mine"},  {"kept/b.md", "new b"}, {"kept/c.md", "c"}, {"fresh/one/x", "x"},
          {"fresh/y", "y"}, {"to-folder/z", "z"}, {"to-file", "flat"},    {"empty", "/"}};
}

RootRules no_claude() {
  return {.forbidden = [](std::string_view path) { return path == ".claude" || path.ends_with("claude.md"); }};
}

Diagnostics run(const os::Path& root, const FileChanges& changes, const RootRules& rules = no_claude()) {
  Diagnostics diagnostics;
  diagnostics.attempt([&] {
    Transaction transaction(root, {.rules = rules}, diagnostics);
    transaction.recover(RelPath("backup"));
    transaction.prepare(changes);
    transaction.commit();
  });
  return diagnostics;
}

/// Fails write number `once`, and each from `dead` on, which to the disk is the same as being killed there.
struct Faults {
  int once = -1;
  int dead = INT_MAX;
  std::atomic<int> count = 0;

  RootRules rules() {
    return {.before_write = [this] {
      if (const int number = count++; number == once || number >= dead) {
        throw Failure({.code = "cannot-write"});
      }
    }};
  }
};

/// Leaves `folder` as a kill directly after the commit point does.
void crash_after_commit(const ScratchFolder& folder, const FileChanges& changes) {
  run(folder.path(), changes, {.before_write = [&] {
        if (os::status(folder / journal_path().str()).kind == os::Kind::file) {
          throw Failure({.code = "cannot-write"});
        }
      }});
  ASSERT_TRUE(is_unfinished(folder.path()));
}

int writes_in_update() {
  Faults none;
  run(ScratchFolder(old_state()).path(), update(), none.rules());
  return none.count;
}

TEST(Transaction, WritesRemovesAndSwapsFilesWithFolders) {
  const ScratchFolder folder(old_state());
  EXPECT_THAT(codes_of(run(folder.path(), update())), IsEmpty());
  EXPECT_EQ(folder.list(), new_state());
}

TEST(Transaction, IsUndoneAtOnceWhenAnyOneWriteFails) {
  for (int step = 0, steps = writes_in_update(); step < steps; ++step) {
    SCOPED_TRACE(step);
    const ScratchFolder folder(old_state());
    Faults faults{.once = step};
    const Diagnostics diagnostics = run(folder.path(), update(), faults.rules());
    EXPECT_THAT(codes_of(diagnostics), ElementsAre("cannot-write"));
    if (diagnostics.has_errors()) {
      EXPECT_EQ(folder.list(), old_state());
    } else {
      run(folder.path(), {});
      EXPECT_EQ(folder.list(), new_state());
    }
  }
}

TEST(Transaction, RecoversFromAKillAtAnyStep) {
  for (int step = 0, steps = writes_in_update(); step < steps; ++step) {
    SCOPED_TRACE(step);
    const ScratchFolder folder(old_state());
    Faults faults{.dead = step};
    run(folder.path(), update(), faults.rules());
    Listing left = folder.list();
    EXPECT_THAT(left["a.md"], AnyOf("old", "new"));
    EXPECT_FALSE(run(folder.path(), {}).has_errors());
    EXPECT_EQ(folder.list(), left.contains(journal_path().str()) || left["a.md"] == "new" ? new_state() : old_state());
  }
}

TEST(Transaction, RecoversFromAKillWhileUndoing) {
  const auto is_undone = [](int step) {
    Faults faults{.once = step};
    return run(ScratchFolder(old_state()).path(), update(), faults.rules()).has_errors();
  };
  int last_move = writes_in_update();
  while (last_move > 0 && !is_undone(last_move)) {
    --last_move;
  }
  for (int step = last_move + 1;; ++step) {
    SCOPED_TRACE(step);
    const ScratchFolder folder(old_state());
    Faults faults{.once = last_move, .dead = step};
    run(folder.path(), update(), faults.rules());
    run(folder.path(), {});
    EXPECT_THAT(folder.list(), AnyOf(old_state(), new_state()));
    if (faults.count <= step) {
      break;
    }
  }
}

TEST(Transaction, SavesEditsMadeAfterAKillEvenIfRecoveryIsKilledToo) {
  Listing expected = new_state();
  expected.insert({{"backup/a.md", "earlier"},
                   {"backup/a.md.2", "edit 1"},
                   {"backup/old/gone.md", "edit 2"},
                   {"backup/fresh/y", "edit 3"},
                   {"backup/to-file/new", "edit 4"},
                   {"backup/to-file/deep", "/"},
                   {"fresh/mine", "stays"}});
  for (int step = 0;; ++step) {
    SCOPED_TRACE(step);
    const ScratchFolder folder(old_state());
    crash_after_commit(folder, update());
    os::remove_tree(folder / "kept");
    folder.put({{"backup/a.md", "earlier"},
                {"a.md", "edit 1"},
                {"old/gone.md", "edit 2"},
                {"fresh/y", "edit 3"},
                {"to-file/new", "edit 4"},
                {"fresh/mine", "stays"}});
    Faults faults{.dead = step};
    const Diagnostics first = run(folder.path(), {}, faults.rules());
    EXPECT_FALSE(run(folder.path(), {}).has_errors());
    EXPECT_EQ(folder.list(), expected);
    if (faults.count <= step) {
      EXPECT_THAT(codes_of(first), Contains("edit-saved").Times(4));
      break;
    }
  }
}

TEST(Transaction, RefusesWhatChangedSinceItWasPlannedOrPrepared) {
  const ScratchFolder folder(old_state());
  for (const std::string& seen : {sha256_hex("other"), std::string()}) {
    EXPECT_THAT(codes_of(run(folder.path(), {{{RelPath("a.md"), File("new"), seen}}})),
                ElementsAre("changed-meanwhile"));
  }
  {
    Diagnostics diagnostics;
    Transaction transaction(folder.path(), {}, diagnostics);
    transaction.prepare(update());
    folder.put({{"kept/b.md", "edited"}});
    EXPECT_EQ(failure_of([&] { transaction.commit(); }).code.str(), "changed-meanwhile");
  }
  Listing expected = old_state();
  expected["kept/b.md"] = "edited";
  EXPECT_EQ(folder.list(), expected);
}

TEST(Transaction, LeavesNoTraceWithoutACommit) {
  const ScratchFolder folder;
  Diagnostics diagnostics;
  Transaction(folder / "new/root", {}, diagnostics).prepare({{write("a/b", "b")}});
  EXPECT_THAT(folder.list(), IsEmpty());
}

TEST(Transaction, WaitsForAnotherRunAndThenRefuses) {
  const ScratchFolder folder;
  Diagnostics diagnostics;
  std::optional<Transaction> first(std::in_place, folder.path(), TransactionOptions(), diagnostics);
  EXPECT_EQ(failure_of([&] { return Transaction(folder.path(), {.patience = {}}, diagnostics); }).code.str(), "busy");
  const Transaction second(folder.path(),
                           {.on_wait =
                                [&](const Diagnostic& note) {
                                  diagnostics.add(note);
                                  first.reset();
                                }},
                           diagnostics);
  EXPECT_THAT(codes_of(diagnostics), ElementsAre("waiting"));
  EXPECT_THAT(folder.list(), IsEmpty());
}

TEST(Transaction, KeepsPermissionsOrSetsExactOnes) {
  const ScopedUmask umask(0027);
  const ScratchFolder folder({{"plain", "1"}, {"script", "#!1"}});
  run(folder.path(), {{write("plain", "#!2"), write("script", "2"), write("d/new", "2")}});
  EXPECT_EQ(folder.mode("plain"), 0750U);
  EXPECT_EQ(folder.mode("script"), 0640U);
  EXPECT_EQ(folder.mode("d"), 0750U);
  run(folder.path(), {{write("plain", "3"), write("e/new", "#!3")}}, {.exact_modes = true});
  EXPECT_EQ(folder.mode("plain"), 0644U);
  EXPECT_EQ(folder.mode("e"), 0755U);
  EXPECT_EQ(folder.mode("e/new"), 0755U);
}

TEST(Transaction, NeverLeavesTheRootOrReachesAForbiddenPath) {
  const Listing before = {{"outside/x", "x"},
                          {"root/out", "-> ../outside"},
                          {"root/.claude/s/x", "x"},
                          {"root/in", "-> .claude/s"},
                          {"root/AGENTS.md", "-> CLAUDE.md"},
                          {"root/CLAUDE.md", "c"},
                          {"root/loose", "-> ../nothing"}};
  const ScratchFolder folder(before);
  for (const FileChange& change :
       {write("out/y", ""), removal("out/x"), write("in/y", ""), removal("in/x"), write("AGENTS.md", ""),
        write(".Claude/y", ""), write("loose", ""), write("a/.GIT/x", ""), write(".ccgs-pack-work/journal.json", "")}) {
    EXPECT_THAT(codes_of(run(folder / "root", {{write("fine", ""), change}})), ElementsAre("unsafe-path"))
        << change.path;
  }
  EXPECT_EQ(folder.list(), before);
}

TEST(Transaction, WritesThroughALinkInsideTheRootAndRemovesOnlyTheLink) {
  const ScratchFolder folder(
      {{"real/a", "1"}, {"real/b", "b"}, {"folder", "-> real"}, {"a", "-> real/a"}, {"b", "-> real/b"}});
  run(folder.path(), {{write("a", "2"), write("folder/c", "c"), {RelPath("b"), std::nullopt, sha256_hex("b")}}});
  EXPECT_EQ(folder.list(),
            (Listing{{"real/a", "2"}, {"real/b", "b"}, {"real/c", "c"}, {"folder", "-> real"}, {"a", "-> real/a"}}));
  for (const FileChanges& changes :
       {FileChanges{{write("a", "3"), write("real/a", "4")}}, FileChanges{{write("n", ""), write("n/m", "")}},
        FileChanges{{removal("folder"), write("folder/d", "")}}}) {
    EXPECT_THAT(codes_of(run(folder.path(), changes)), ElementsAre("conflicting-changes"));
  }
}

TEST(Transaction, RefusesWhatIsInTheWay) {
  const ScratchFolder folder(old_state());
  for (const FileChange& change : {write("a.md/x", ""), write("kept", ""), removal("kept")}) {
    EXPECT_THAT(codes_of(run(folder.path(), {{change}})), ElementsAre("in-the-way")) << change.path;
  }
  EXPECT_THAT(codes_of(run(folder / "a.md", {})), ElementsAre("in-the-way"));
  EXPECT_EQ(folder.list(), old_state());
}

TEST(Transaction, FinishesAJournalOfFormat1) {
  const ScratchFolder folder(
      {{".ccgs-pack-work/journal.json", os::read_file(CCGS_FIXTURES "/formats/journal-1.json").bytes()},
       {".ccgs-pack-work/new-0", "new"},
       {".ccgs-pack-work/new-1/x", "x"},
       {"a.md", "old"},
       {"old/gone.md", "gone"}});
  EXPECT_THAT(codes_of(run(folder.path(), {})), ElementsAre("recovered"));
  EXPECT_EQ(folder.list(), (Listing{{"a.md", "new"}, {"fresh/x", "x"}}));
}

TEST(Transaction, TouchesNothingForAJournalItCannotTrust) {
  const auto placing = [](const std::string& path) {
    return R"({"format":1,"remove":[],"prune":[],"place":[{"path":"ok","before":""},{"path":")" + path +
           R"(","before":""}]})";
  };
  const Listing codes = {{"{", "bad-journal"},
                         {"[]", "bad-journal"},
                         {R"({"format":1})", "bad-journal"},
                         {R"({"format":2})", "newer-format"},
                         {placing("../x"), "bad-journal"},
                         {placing("out/x"), "unsafe-path"},
                         {placing(".git/hooks"), "unsafe-path"},
                         {placing("docs"), "unsafe-path"}};
  for (const auto& [journal, code] : codes) {
    const Listing before = {{"root/.ccgs-pack-work/journal.json", journal},
                            {"root/.ccgs-pack-work/new-0", "ok"},
                            {"root/.ccgs-pack-work/new-1/CLAUDE.md", "x"},
                            {"root/out", "-> .."}};
    const ScratchFolder folder(before);
    EXPECT_THAT(codes_of(run(folder / "root", {})), ElementsAre(code)) << journal;
    EXPECT_EQ(folder.list(), before);
  }
}

TEST(Transaction, FollowsNoLinkInItsWorkFolder) {
  const ScratchFolder folder({{"outside/x", "x"}, {"root/.ccgs-pack-work", "-> ../outside"}});
  EXPECT_THAT(codes_of(run(folder / "root", {})), ElementsAre("in-the-way"));
  const ScratchFolder crashed;
  crash_after_commit(crashed, {{write("a", "a")}});
  crashed.put({{staged_path(0).str(), "-> " + (folder / "outside").string()}});
  EXPECT_THAT(codes_of(run(crashed.path(), {})), ElementsAre("bad-journal"));
}

}  // namespace
}  // namespace ccgs::transaction
