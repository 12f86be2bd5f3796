#include "source/own_copy.h"

#include <fmt/core.h>

#include <algorithm>

#include "bundle/hook_call.h"
#include "edit/marker_block.h"
#include "model/imports.h"
#include "model/part.h"
#include "os/environment.h"
#include "os/text_merge.h"
#include "source/git_source.h"
#include "source/history.h"
#include "source/profile.h"
#include "util/glob.h"
#include "util/hash.h"
#include "util/unicode.h"
#include "util/version.h"

namespace ccgs::source {
namespace {

using Hashes = std::map<std::string, std::string>;

/// All that Claude Code reads as configuration: `.claude/`, each `CLAUDE.md` and `.mcp.json`.
std::vector<RelPath> claude_paths(os::SourceTree& tree, bool with_memories) {
  std::vector<RelPath> paths;
  std::vector<RelPath> folders = {RelPath()};
  while (!folders.empty()) {
    const RelPath folder = std::move(folders.back());
    folders.pop_back();
    const bool is_inside = folder.str() == ".claude" || folder.is_under(RelPath(".claude"));
    // A folder that is closed to us holds nothing that a pack could take.
    for (const auto& entry :
         unless_it_fails([&] { return tree.list(folder); }).value_or(std::vector<os::SourceTree::Entry>())) {
      const bool is_top = has_item({".claude", ".mcp.json"}, entry.path.str());
      if (entry.problem || (!is_top && bundle::varies_by_person(entry.path, with_memories))) {
        continue;
      }
      if (entry.is_folder && (is_inside || is_top || (!entry.target && !tree.is_output(entry.path)))) {
        folders.push_back(entry.path);
      } else if (!entry.is_folder && (is_inside || is_top || entry.path.name() == "CLAUDE.md")) {
        paths.push_back(entry.path);
      }
    }
  }
  std::ranges::sort(paths);
  return paths;
}

/// Line ends make no edit.
std::string content_hash(const File& file) {
  constexpr std::size_t kDigits = 16;
  return sha256_hex(clean_text(file.bytes())).substr(0, kDigits);
}

/// It reads a copy of the tree, so that the files do not count as a part of the pack.
Hashes hashes_in(os::SourceTree tree, const model::Settings& settings) {
  Hashes hashes;
  for (const RelPath& path : claude_paths(tree, false)) {
    // A seed follows the project's copy in another way.
    if (!any_glob_matches(settings.seeds, path)) {
      hashes[path.str()] = content_hash(tree.read(path));
    }
  }
  return hashes;
}

/// What git ignores must not reach the files that a run commits.
os::SourceTree tracked_tree(const os::Path& project) {
  os::SourceTree tree(os::real_path(project));
  tree.hide_ignored({std::make_shared<os::GitIgnores>(os::real_path(project))});
  return tree;
}

model::Settings profile_of(os::SourceTree tree) {
  Diagnostics unheard;  // loading reports those of the source, and a project's are no concern
  return profile_settings(tree, unheard);
}

bool is_page_of_asset(std::string_view path) {
  return path.starts_with(".claude/skills/")
             ? path.ends_with("/SKILL.md")
             : path.starts_with(".claude/agents/") || path.starts_with(".claude/commands/");
}

class EditCarrier {
 public:
  EditCarrier(Source& source, model::Settings& settings, const SourceOptions& options)
      : source_(source),
        settings_(settings),
        options_(options),
        project_(options.projects.front()),
        tree_(tracked_tree(project_)),
        mine_(hashes_in(tree_, settings)),
        now_(hashes_in(source.tree, settings)) {}

  CarriedEdits carry() {
    CarriedEdits carried{.base = find_base(), .sums = source_sums(tree_, true, settings_.hook_scripts == "in-place")};
    Hashes paths = mine_;
    paths.insert(carried.base.hashes.begin(), carried.base.hashes.end());
    for (const std::string& path : keys_of(paths)) {
      if (carry_file(RelPath(path), carried.base)) {
        carried.paths.push_back(path);
      }
    }
    carried.solutions = solutions_;
    return carried;
  }

 private:
  /// The source as it was at an earlier commit, if it is a repository.
  Source* earlier(const std::string& commit) {
    if (!earlier_ && source_.checkout && !commit.empty()) {
      earlier_ = commit == source_.checkout->commit ? open_local_source(source_.checkout->folder.string())
                                                    : open_source(source_.address + "#" + commit);
    }
    return earlier_ ? &*earlier_ : nullptr;
  }

  bundle::CopyBase find_base() {
    const std::string version = profile_of(tree_).source_version;
    bundle::InstalledPack installed = options_.installed.value_or(bundle::InstalledPack());
    // A copy that lost a file can look older than it is.
    if (!installed.lock.copy.hashes.empty() && std::is_lteq(compare_versions(version, installed.lock.copy.version))) {
      return installed.lock.copy;
    }
    if (const std::string commit = installed.lock.copy.hashes.empty() ? installed.origin["commit"] : "";
        earlier(commit) != nullptr && profile_of(earlier_->tree).source_version == version) {
      return {version, commit, hashes_in(earlier_->tree, settings_)};
    }
    earlier_.reset();
    // With no profile nothing shows a version. A first install is then taken to be of the one that the project copied.
    if (version == settings_.source_version && (!version.empty() || !options_.installed || mine_ == now_)) {
      return base_in_history(version);
    }
    throw other_version(
        version.empty()
            ? "this copy of the pack differs from the source, and nothing shows which of the two has changed"
            : fmt::format(
                  "this copy of {} is version {} and the source is {}, so your edits cannot be told from its age",
                  settings_.identity.display_name, version, settings_.source_version));
  }

  /// Many commits have one version, and a copy of an earlier one must not undo the later ones.
  bundle::CopyBase base_in_history(const std::string& version) {
    Hashes paths = mine_;
    paths.insert(now_.begin(), now_.end());
    const std::string commit = mine_ == now_ ? "" : likelier_commit(source_, project_, keys_of(paths));
    if (commit.empty()) {
      return {version, source_.checkout ? source_.checkout->commit : "", now_};
    }
    if (Source* old = earlier(commit)) {
      return {version, commit, hashes_in(old->tree, settings_)};
    }
    throw other_version(fmt::format(
        "this copy is of the source's earlier commit {}, and a folder has only its present files to compare it with",
        commit.substr(0, 12)));
  }

  [[nodiscard]] Failure other_version(std::string message) const {
    const std::string folder = os::typed_word(project_.string());
    Strings notes = {"To take the source without your edits, add `--set source.carry_edits=false`."};
    if (options_.installed) {
      notes = {"If you have moved this copy to a newer version, run `ccgs-pack update`.",
               "To take the source without your edits, run `ccgs-pack update --set source.carry_edits=false`."};
    }
    return Failure({.code = "other-version",
                    .place = {os::real_path(project_ / ".claude").string()},
                    .message = std::move(message),
                    .hint = fmt::format("to convert your own copy, with its edits, run `ccgs-pack {0} {1} --into {1}`",
                                        options_.layout == bundle::Layout::loose ? "export" : "install", folder),
                    .notes = notes});
  }

  /// Says whether the project's version of the file makes a difference.
  bool carry_file(const RelPath& path, const bundle::CopyBase& base) {
    const auto hash_in = [&](const Hashes& hashes) { return hashes.contains(path.str()) ? hashes.at(path.str()) : ""; };
    const std::string mine = hash_in(mine_);
    const std::string was = hash_in(base.hashes);
    const std::string now = hash_in(now_);
    if (mine == was || mine == now) {
      return false;
    }
    if (mine.empty()) {
      const bool is_deleted = os::is_missing(project_ / path.str());  // and not only ignored
      settings_.exclude.insert(settings_.exclude.end(), is_deleted ? 1 : 0, glob_for(path.str()));
      return is_deleted;
    }
    const File file = tree_.read(path);
    source_.tree.overlay(path, now == was || now.empty() ? file : merged(path, file, base));
    return true;
  }

  File merged(const RelPath& path, const File& file, const bundle::CopyBase& base) {
    const File theirs = source_.tree.read(path);
    if (!is_text(file.bytes()) || !is_text(theirs.bytes())) {
      return file;
    }
    Source* old = earlier(base.commit);
    const File before = old != nullptr && old->tree.has_file(path) ? old->tree.read(path) : File();
    const Diagnostic conflict{.code = "merge-conflict",
                              .place = {(os::real_path(project_) / path.str()).string()},
                              .message = "your edit and the source's new version change the same part",
                              .hint = "this file stays as it is"};
    const TextVersions texts{std::string(path.name()), clean_text(before.bytes()), clean_text(file.bytes()),
                             clean_text(theirs.bytes())};
    // The user's file stays as it is, so every clone meets the same conflict, and needs the solution.
    const RelPath kept = RelPath(bundle::kSolutions) / os::conflict_name(texts);
    const auto known = os::read_if_present(project_ / kept.str());
    const std::string text = known ? clean_text(known->bytes()) : os::merge_texts(texts, conflict);
    if (known || os::was_conflict(texts)) {
      solutions_[kept] = File(text);
    }
    return File(text, file.executable());
  }

  Source& source_;
  model::Settings& settings_;
  const SourceOptions& options_;
  os::Path project_;
  os::SourceTree tree_;
  Hashes mine_;
  Hashes now_;
  std::optional<Source> earlier_;
  FileTree solutions_;
};

bool may_hold_copy(const os::Path& project) { return os::visible_kind(project / ".claude") == os::Kind::directory; }

bool is_copy_of(os::SourceTree tree, Source source) {
  if (!source.tree.has_folder(RelPath(".claude"))) {
    return false;
  }
  if (const std::string name = profile_of(source.tree).identity.name; !name.empty()) {
    return profile_of(tree).identity.name == name;
  }
  const std::vector<RelPath> pages =
      items_where(claude_paths(source.tree, false), [](const RelPath& path) { return is_page_of_asset(path.str()); });
  const std::vector<RelPath> shared = items_where(pages, [&](const RelPath& path) { return tree.has_file(path); });
  const auto is_equal = [&](const RelPath& path) {
    return content_hash(tree.read(path)) == content_hash(source.tree.read(path));
  };
  return shared.size() * 2 > pages.size() && std::ranges::any_of(shared, is_equal);
}

/// Whether Codex reads this very file, through a link.
bool is_linked_for_codex(os::SourceTree& tree, const RelPath& path) {
  const auto in_skills = path.relative_to(RelPath(".claude/skills"));
  const RelPath twin = in_skills ? RelPath(bundle::kLooseSkills) / *in_skills : path.parent() / "AGENTS.md";
  return tree.has_file(twin) && tree.resolved(twin) == tree.resolved(path);
}

/// Codex follows no import in an AGENTS.md, so the pack has to.
std::string import_lines(const std::string& page) {
  const auto line_of = [&](const model::Mention& mention) {
    return page.substr(mention.begin, mention.end - mention.begin) + "\n";
  };
  const auto is_file = [](const model::Mention& mention) { return model::looks_like_file(mention.target); };
  return join(list_of(items_where(model::find_mentions(page, CodeMap(page)), is_file), line_of), "\n");
}

std::string sum_line(std::string_view sum, const RelPath& path) { return fmt::format("{}  {}\n", sum, path.str()); }

}  // namespace

bool holds_copy(const os::Path& project, const Source& source) {
  return may_hold_copy(project) && is_copy_of(tracked_tree(project), source);
}

bool holds_any_copy(const os::Path& project, const Source& source) {
  return may_hold_copy(project) && is_copy_of(os::SourceTree(os::real_path(project)), source);
}

CarriedEdits carry_edits(Source& source, model::Settings& settings, const SourceOptions& options) {
  return EditCarrier(source, settings, options).carry();
}

std::string source_sums(os::SourceTree& tree, bool is_own, bool runs_hooks_in_place) {
  os::SourceTree copy = tree;  // so that the files do not count as a part of the pack
  std::string sums(is_own ? bundle::kOwnSums : "");
  std::vector<RelPath> paths = claude_paths(copy, is_own);
  paths.emplace_back(kSettingsFile);
  for (const RelPath& path : paths) {
    const bool counts = (is_own || path.is_under(RelPath(".claude"))) && copy.has_file(path);
    if (const auto file = counts ? unless_it_fails([&] { return copy.read(path); }) : std::nullopt) {
      const bool is_live = (runs_hooks_in_place && path.is_under(RelPath(".claude/hooks"))) ||
                           (is_own && is_linked_for_codex(copy, path));
      sums += sum_line(is_live ? std::string(bundle::kAnySum) : sha256_hex(clean_text(file->bytes())), path);
    }
  }
  return sums;
}

void add_sums_of_imports(model::Pack& pack) {
  for (const model::Document& document : pack.documents) {
    if (document.role == model::Role::imported && document.origin.file == document.source.str() &&
        !has_item({"AGENTS.md", "CLAUDE.md"}, document.source.name())) {
      pack.source_sums += sum_line(sha256_hex(clean_text(document.unpatched.bytes())), document.source);
    }
  }
}

void spare_linked_assets(model::Pack& pack, const os::Path& project, bool is_in_place) {
  std::set<RelPath> linked;
  for (const model::Skill& skill : pack.skills) {
    if (os::is_same(project / skill.source.str(),
                    project / bundle::kLooseSkills / skill.source.parent().name() / "SKILL.md")) {
      linked.insert(skill.source);
    }
  }
  model::leave_out(pack, linked, "Codex loads it from .agents/skills, with which it is linked.");
  for (model::Instructions& page : pack.instructions) {
    const RelPath shared = page.folder / "AGENTS.md";
    const auto imported = std::ranges::find(pack.documents, shared, &model::Document::source);
    if (os::is_same(project / page.source.str(), project / shared.str())) {
      page.text.body = import_lines(page.text.body);
    } else if (is_in_place && imported != pack.documents.end() && page.source.parent() == page.folder) {
      page.text.body += "\n" + import_lines(clean_page(imported->file.bytes()));
    }
  }
}

void show_shared_page(os::SourceTree& tree) {
  const RelPath page("CLAUDE.md");
  const RelPath shared("AGENTS.md");
  const std::string text = tree.has_file(page) ? clean_page(tree.read(page).bytes()) : "";
  const auto names_it = [&](const model::Mention& mention) { return RelPath().resolve(mention.target) == shared; };
  if (std::ranges::any_of(model::find_mentions(text, CodeMap(text)), names_it)) {
    tree.overlay(shared, File(tree.has_file(shared) ? edit::without_pack_blocks(tree.read(shared).bytes()) : ""));
  }
}

}  // namespace ccgs::source
