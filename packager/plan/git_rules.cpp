#include "plan/git_rules.h"

#include <algorithm>
#include <map>

#include "edit/marker_block.h"
#include "plan/merge_base.h"
#include "util/unicode.h"

namespace ccgs::plan {
namespace {

/// The lines for each file. In sorted order, a rule for one path comes after the rules for whole kinds of files.
using RuleFiles = std::map<RelPath, std::set<std::string>>;

RelPath top_folder(const RelPath& path) {
  return path.parent().is_root() ? RelPath() : RelPath(split(path.str(), '/').front());
}

bool is_codex_path(const RelPath& path) { return has_item({".codex", ".agents"}, top_folder(path).str()); }

/// Names each path, since a wider rule would also bring in the user's ignored files beside them.
RuleFiles tracking_rules(const std::set<RelPath>& paths) {
  RuleFiles rules;
  for (const RelPath& path : paths) {
    std::set<std::string>& lines = rules[ignore_file_of(path)];
    lines.insert("!" + ignore_pattern(path));
    for (RelPath folder = path.parent(); !folder.parent().is_root(); folder = folder.parent()) {
      lines.insert("!" + ignore_pattern(folder) + "/");
    }
  }
  return rules;
}

/// Git checks text out with CRLF on Windows, and bash cannot run that.
RuleFiles line_end_rules(const WantedPack& pack, const std::string& name) {
  RuleFiles rules;
  for (const auto& [path, wanted] : pack.files) {
    const std::string& bytes = wanted.file.bytes();
    if (is_codex_path(path) && path.name().starts_with(bundle::kRunnerPrefix)) {
      rules[top_folder(path) / ".gitattributes"].insert(ignore_pattern(path) + std::string(bundle::kRunnerAttributes));
      continue;
    }
    if (!is_codex_path(path) || wanted.seed_text == SeedText::user_unlisted || bytes.empty() || !is_text(bytes)) {
      continue;
    }
    const std::string extension(path.name().substr(path.stem().size()));
    const bool has_cr = contains(bytes, "\r");
    // A rule for batch files would reach the user's own, which need CRLF.
    const bool by_kind = !has_cr && extension.size() > 1 && !has_item({".bat", ".cmd"}, path.extension()) &&
                         std::ranges::all_of(extension.substr(1), is_alnum);
    const std::string pattern = by_kind ? "*" + extension : replace_all(ignore_pattern(path), "\\ ", "[[:space:]]");
    rules[top_folder(path) / ".gitattributes"].insert(pattern + (has_cr ? " -text" : " text=auto eol=lf"));
  }
  const RelPath base = bundle::merge_base_path(name);
  rules[top_folder(base) / ".gitattributes"].insert(ignore_pattern(base) + " text eol=lf -diff merge=union");
  return rules;
}

void append_rules(std::map<RelPath, Strings>& files, const RuleFiles& rules) {
  for (const auto& [path, lines] : rules) {
    files[path].insert(files[path].end(), lines.begin(), lines.end());
  }
}

}  // namespace

void add_git_rules(WantedPack& pack, const std::string& name, const std::set<RelPath>& left_ignored) {
  std::map<RelPath, Strings> files;
  append_rules(files, line_end_rules(pack, name));

  std::set<RelPath> tracked = {RelPath(bundle::kManifestFile), bundle::merge_base_path(name)};
  for (const auto& entry : files) {
    tracked.insert({entry.first, ignore_file_of(entry.first)});
  }
  for (const auto& [path, wanted] : pack.files) {
    if (wanted.seed_text != SeedText::user_unlisted) {
      tracked.insert(path);
    }
  }
  std::erase_if(tracked, [&](const RelPath& path) {
    return !is_codex_path(path) || is_covered(path, pack.untracked) || left_ignored.contains(path);
  });
  append_rules(files, tracking_rules(tracked));

  for (const RelPath& path : pack.untracked) {
    Strings& lines = files[ignore_file_of(path)];
    if (const RelPath keep = path / ".gitkeep"; pack.files.contains(keep) && !pack.untracked.contains(keep)) {
      lines.insert(lines.end(), {ignore_pattern(path) + "/*", "!" + ignore_pattern(keep)});
    } else {
      lines.push_back(ignore_pattern(path));
    }
  }
  for (const auto& [path, lines] : files) {
    // A file that the pack brings whole, or as a starter, keeps its own rules.
    pack.files.try_emplace(
        path, WantedFile{bundle::Mode::marker_block, File(edit::marker_block(name, join(lines, "\n"), "# "))});
  }
}

RelPath ignore_file_of(const RelPath& path) { return top_folder(path) / ".gitignore"; }

std::string ignore_pattern(const RelPath& path) {
  const RelPath inner = path.relative_to(top_folder(path)).value_or(path);
  std::string pattern = "/";
  for (const char c : inner.str()) {
    pattern += contains("*?[ ", {&c, 1}) ? std::string{'\\', c} : std::string{c};
  }
  return pattern;
}

bool is_covered(const RelPath& path, const std::set<RelPath>& listed) {
  return !path.is_root() && (listed.contains(path) || is_covered(path.parent(), listed));
}

}  // namespace ccgs::plan
