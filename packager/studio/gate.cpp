#include "studio/gate.h"

#include <fmt/core.h>

#include <algorithm>

#include "calls/patch.h"
#include "studio/receipts.h"

namespace ccgs::studio {
namespace {

/// The path names the project, wherever the session started. A link may lead there.
std::optional<std::pair<std::string, std::string>> story_at(const std::string& path) {
  const auto parts = split_story_path(path);
  return parts || !to_lower(path).ends_with(".md")
             ? parts
             : split_story_path(unless_it_fails([&] { return os::real_path(path).generic_string(); }).value_or(""));
}

bool has_new_closure(const Game& game, const std::string& story, const std::string& earlier) {
  const std::string closure = last_closure(game, story);
  return closure != earlier && Receipt(game, closure).text("story") == story;
}

class CallForecast : public calls::CallWalk {
 public:
  using CallWalk::CallWalk;

  Forecast found;

 protected:
  void on_path(std::string_view written, bool /*changes*/) override {
    if (const auto parts = split_story_path(locate(written))) {
      found.folders.insert(parts->first);
    }
  }

  void on_program(calls::Words /*written*/, const calls::CommandText& posix) override {
    const calls::Words words = posix.words;
    if (posix.program == "git") {
      const auto has_any = [&](std::initializer_list<std::string_view> wanted) {
        return std::ranges::any_of(words, [&](const std::string& word) { return has_item(wanted, word); });
      };
      found.takes_files_from_git = found.takes_files_from_git || (has_any({"stash"}) && has_any({"pop", "apply"})) ||
                                   has_any({"--squash", "--autostash", "--no-commit"}) ||
                                   (has_any({"restore"}) && contains_any(posix.plain, {" --source", " -s "})) ||
                                   (has_any({"checkout"}) && has_any({"--"}));
    }
    found.folders.insert(folder());
    // From 1.2, CCGS has a script for this.
    const auto verb = std::ranges::find(words, "set-field");
    if (verb != words.begin() && words.end() - verb > 3 && verb[-1].ends_with("md-section.sh") &&
        to_lower(verb[2]) == "status" && is_closed(verb[3])) {
      const std::string path = locate(verb[1]);
      judge_edit(path, path, "Status: Complete");
    }
  }

  void on_patch(std::string_view patch) override {
    for (const calls::FilePatch& file : calls::parse_patch(patch)) {
      const std::string from = locate(file.path);
      const std::string to = file.moved_to.empty() ? from : locate(file.moved_to);
      if (file.change == calls::Change::remove || !(to_lower(to).ends_with(".md") || to.ends_with(kSprintFile))) {
        continue;
      }
      // One patch may change a file twice.
      const std::string before = file.change == calls::Change::add ? ""
                                 : drafts_.contains(from)          ? drafts_[from]
                                                                   : on_disk(from);
      drafts_[to] = calls::apply_hunks(before, file.hunks).text;
      judge_edit(from, to, drafts_[to]);
    }
  }

 private:
  static std::string on_disk(const std::string& path) {
    // A patch of a file that cannot be read fails by itself.
    return saved_text(unless_it_fails([&] { return os::read_file(path).bytes(); }).value_or(""));
  }

  void judge_edit(const std::string& from, const std::string& to, const std::string& text) {
    if (to.ends_with("/" + std::string(kSprintFile))) {
      const std::string root = to.substr(0, to.size() - kSprintFile.size());
      const Game game(root, root);
      const Strings known = open_but_done(game, on_disk(to));
      for (const std::string& story : open_but_done(game, text)) {
        if (!has_item(known, story)) {
          found.closings.push_back({root, story, true});
        }
      }
    } else if (const auto parts = story_at(to);
               parts && is_closed(status_of(text)) && !(story_at(from) && is_closed(status_of(on_disk(from))))) {
      found.closings.push_back({parts->first, parts->second});
    }
  }

  std::map<std::string, std::string> drafts_;
};

}  // namespace

std::string Closing::str() const {
  return shown(story, 400) + (is_in_sprint ? fmt::format(" in {}", kSprintFile) : "");
}

Forecast forecast(calls::CallKind kind, std::string_view text, const calls::Places& places, const std::string& folder) {
  CallForecast walk(places, folder);
  succeeds([&] { walk.walk(kind, text); });  // the survey after the call sees what this cannot
  return std::move(walk.found);
}

Survey::Survey(const Game& game) {
  for (const Story& story : read_stories(game)) {
    stories_[story.path] = {story.status, story.is_open() ? last_closure(game, story.path) : ""};
  }
  for (const SprintEntry& entry : sprint_entries(game.text(kSprintFile))) {
    if (const auto known = stories_.find(entry.story); known != stories_.end()) {
      known->second.in_sprint = entry.status.value;
    }
  }
}

Survey::Survey(std::string_view stored) {
  const std::vector<std::string_view> parts = split(stored, '\0');
  for (std::size_t at = 0; at + 3 < parts.size(); at += 4) {
    stories_[std::string(parts[at])] = {std::string(parts[at + 1]), std::string(parts[at + 2]),
                                        std::string(parts[at + 3])};
  }
}

std::string Survey::text() const {
  std::string stored;
  for (const auto& [path, entry] : stories_) {
    for (const std::string* part : {&path, &entry.status, &entry.closure, &entry.in_sprint}) {
      stored += part->substr(0, part->find('\0')) + '\0';
    }
  }
  return stored;
}

void Survey::expect(const Closing& closing) {
  Entry& entry = stories_[closing.story];
  (closing.is_in_sprint ? entry.in_sprint : entry.status) = "Complete";
}

std::vector<Closing> Survey::closings_since(const Survey& before, const Game& game) const {
  // A closed story may be moved, copied with its epic, or renamed. Each one that is gone accounts for a new one.
  std::set<std::string_view> closed_names;
  int gone = 0;
  for (const auto& [path, then] : before.stories_) {
    const bool is_gone = !stories_.contains(path);
    if (is_closed(then.status) || (is_gone && has_new_closure(game, path, then.closure))) {
      closed_names.insert(name_of(path));
      gone += is_gone ? 1 : 0;
    }
  }
  std::optional<Closures> closures;
  const auto was_closed_before = [&](const std::string& path) {
    if (!closures) {
      closures.emplace(game);
    }
    return gone-- > 0 || closed_names.contains(name_of(path)) || closures->has_receipt(path) ||
           closures->is_accepted(path);
  };
  std::vector<Closing> closings;
  for (const auto& [path, now] : stories_) {
    const auto known = before.stories_.find(path);
    const Entry then = known == before.stories_.end() ? Entry() : known->second;
    if (!is_closed(now.status)) {
      if (is_closed(now.in_sprint) && !is_closed(then.in_sprint)) {
        closings.push_back({game.root(), path, true, then.in_sprint.empty() ? "in-progress" : then.in_sprint});
      }
    } else if (known == before.stories_.end() ? !was_closed_before(path)
                                              : !is_closed(then.status) && !has_new_closure(game, path, then.closure)) {
      closings.push_back({game.root(), path, false, then.status.empty() ? "In Progress" : then.status});
    }
  }
  return closings;
}

bool is_committed(const Game& game, const Closing& closing) {
  const std::string path = closing.is_in_sprint ? std::string(kSprintFile) : closing.story;
  const auto text_in = [&](std::string_view commit) {
    return saved_text(ask_git(game, {"cat-file", "blob", fmt::format("{}:./{}", commit, path)}).value_or(""));
  };
  // While git is at a merge, the file is neither side's.
  return text_in("HEAD") == game.text(path) ||
         std::ranges::any_of(Strings{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"}, [&](const std::string& commit) {
           const std::string text = text_in(commit);
           return closing.is_in_sprint ? has_item(open_but_done(game, text), closing.story)
                                       : is_closed(status_of(text));
         });
}

bool reopen(const Game& game, const Closing& closing) {
  const std::string path = closing.is_in_sprint ? std::string(kSprintFile) : closing.story;
  const std::string text = game.bytes(path);
  std::optional<StoryStatus> status = closing.is_in_sprint ? std::nullopt : find_status(text);
  for (const SprintEntry& entry : closing.is_in_sprint ? sprint_entries(text) : std::vector<SprintEntry>()) {
    status = entry.story == closing.story && is_closed(entry.status.value) ? entry.status : status;
  }
  // This runs outside the sandbox, so it follows no link out of the project.
  return status && Game(game.root() + "/", game.root() + "/", Game::Reach::own_files).has(path) &&
         os::status(game.at(path)).kind == os::Kind::file &&
         succeeds([&] { os::replace_file(game.at(path), File(with_status(text, *status, closing.was))); });
}

}  // namespace ccgs::studio
