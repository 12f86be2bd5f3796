#include "claude/reading.h"

#include <fmt/core.h>

#include <algorithm>

#include <cstddef>
#include <string_view>
#include "claude/personal_files.h"
#include "util/diagnostic.h"
#include "util/glob.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::claude {
namespace {

constexpr std::size_t kMaxLevels = 256;

/// The length of the `>`, or of the bullet or number and its space, that opens `text`; 0 if none does.
std::size_t marker_size(std::string_view text) {
  if (text.starts_with('>')) {
    return text.starts_with("> ") ? 2 : 1;
  }
  const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  const bool is_item = digits + 1 < text.size() && contains(digits > 0 ? ".)" : "-+*", text.substr(digits, 1)) &&
                       is_space(text[digits + 1]);
  return is_item ? digits + 2 : 0;
}

/// An upper bound: each marker is a level, and so are two columns of indentation before one.
std::size_t levels_opened(std::string_view line) {
  constexpr std::size_t kTabColumns = 4;
  std::size_t levels = 0;
  std::size_t columns = 0;
  while (!line.empty()) {
    if (line.front() == ' ' || line.front() == '\t') {
      columns += line.front() == ' ' ? 1 : kTabColumns;
      line.remove_prefix(1);
    } else if (const std::size_t size = marker_size(line); size > 0) {
      levels += 1 + columns / 2;
      columns = 0;
      line.remove_prefix(size);
    } else {
      break;
    }
  }
  return levels;
}

/// Throws a `Failure` (too-deep) if lists and quotes nest past the limit. md4c visits every open level on each line.
void check_markdown_depth(std::string_view text, const std::string& file) {
  const std::string lines = clean_page(text);
  int number = 0;
  for (const std::string_view line : split(lines, '\n')) {
    ++number;
    if (levels_opened(line) > kMaxLevels) {
      throw Failure({.code = "too-deep",
                     .place = {file, number},
                     .message = fmt::format("lists and quotes are nested more than {} levels deep here", kMaxLevels),
                     .hint = "flatten them"});
    }
  }
}

bool has_lone_cr(std::string_view bytes) {
  return contains(bytes, "\r") && is_text(bytes) && contains(clean_text(bytes), "\r");
}

// A command of one file can become four files and folders, and an archive holds 65,000.
constexpr std::size_t kMaxFilesAndFolders = 15'000;
// Links can lead to one folder by a number of ways that doubles at each level.
constexpr std::size_t kMaxLinkedFolders = 500;

}  // namespace

std::optional<RelPath> Reading::find(std::string_view name) {
  const os::SourceTree::Entry* entry = nullptr;
  diagnostics.attempt([&] { entry = source.find_any_case(root.folder / name); });
  return entry == nullptr ? std::nullopt : std::optional(entry->path);
}

std::optional<RelPath> Reading::listed_path(const CheckedField& node) {
  auto path = root.folder.resolve(replace_all(node.text(), "${CLAUDE_PLUGIN_ROOT}", "."));
  if (!path) {
    diagnostics.error({.code = "path-leaves-source",
                       .place = node.place(),
                       .message = fmt::format("`{}` is outside the source", node.text()),
                       .hint = "name a path inside the plugin, starting with `./`"});
  } else if (!path->is_root() && source.find(*path) == nullptr) {
    diagnostics.warning({.code = "missing-path",
                         .place = node.place(),
                         .message = fmt::format("`{}` does not exist", node.text()),
                         .hint = "correct the path, or remove it from the list"});
    return std::nullopt;
  }
  return path;
}

std::vector<RelPath> Reading::listed_paths(const std::string& key) {
  std::vector<RelPath> paths;
  for (const CheckedField& list : {root.manifest[key], root.entry[key]}) {
    for (const CheckedField& item : list.items()) {
      diagnostics.attempt([&] {
        if (const auto path = listed_path(item); path && std::ranges::find(paths, *path) == paths.end()) {
          paths.push_back(*path);
        }
      });
    }
  }
  return paths;
}

bool Reading::is_excluded(const RelPath& path) const {
  return !path.is_root() && any_glob_matches(settings.exclude, RelPath(label_ + path.str()));
}

bool Reading::is_wanted(const RelPath& path) {
  // Personal files get no line in the report: it is published too, and must not vary with who builds.
  const auto leads_to_personal = [&] {
    const RelPath real = source.resolved(path);
    return real != path && is_personal_path(real);
  };
  const bool is_log =
      from_root(source.resolved(path)).is_under(RelPath(".claude/logs")) && !any_glob_matches(settings.include, path);
  if (is_personal_path(path) || leads_to_personal() || is_log) {
    diagnostics.note({.code = "personal-file", .place = place(path), .message = "this is personal, so it is left out"});
    return false;
  }
  if (is_left_to_project(path, settings) || is_left_to_project(source.resolved(path), settings)) {
    diagnostics.add(filled_file(place(path), "it is left out"));
    return false;
  }
  if (is_excluded(path)) {
    drop(path, "It is listed in `source.exclude`.", "Whatever names it does not find it.");
    return false;
  }
  return true;
}

/// Our own output, or Codex's, must not be read back as a source.
bool Reading::is_foreign(const RelPath& folder) { return folder == root.folder / ".codex" || source.is_output(folder); }

void Reading::report(Diagnostic diagnostic) {
  diagnostic.place.file.insert(0, diagnostic.place.file.starts_with(label_) ? "" : label_);
  diagnostics.add(std::move(diagnostic));
}

void Reading::count(const RelPath& path) {
  for (RelPath step = path; !counted_.contains(step) && step.is_under(root.folder); step = step.parent()) {
    counted_.insert(step);
    const os::SourceTree::Entry* entry = source.find(step);
    linked_folders_ += entry != nullptr && entry->is_folder && entry->target ? 1 : 0;
  }
  if (counted_.size() > kMaxFilesAndFolders || linked_folders_ > kMaxLinkedFolders) {
    const std::string limit = counted_.size() > kMaxFilesAndFolders
                                  ? fmt::format("{} files and folders", kMaxFilesAndFolders)
                                  : fmt::format("{} links to folders", kMaxLinkedFolders);
    throw Failure({.code = "source-too-large",
                   .place = {root.folder.is_root() ? "." : root.folder.str()},
                   .message = "the pack passes the limit of " + limit,
                   .hint = "list what the pack does not need in `source.exclude`"});
  }
}

void Reading::walk(const RelPath& path, std::vector<RelPath>& files) {
  if (is_litter(path.name()) || is_taken(path)) {
    return;
  }
  if (!source.has_folder(path)) {
    if (source.find(path) != nullptr && is_wanted(path)) {
      count(path);
      files.push_back(path);
    }
    return;
  }
  try {
    if (is_foreign(path) || source.list(path).empty() || (is_excluded(path) && path.name() == "node_modules")) {
      return;
    }
  } catch (const Failure& failure) {
    if (!is_excluded(path)) {
      report(failure.diagnostic());
    }
    return;
  }
  if (!is_excluded(path)) {
    count(path);
  } else if ((excluded_entries_ += source.list(path).size()) > kMaxFilesAndFolders) {
    is_wanted(path);  // one line in the report stands for all its files
    return;
  }
  for (const os::SourceTree::Entry& entry : source.list(path)) {
    if (entry.problem && !is_litter(entry.path.name()) && is_wanted(entry.path)) {
      report(*entry.problem);
      drop(entry.path, "It is not a file that can be read.", "Whatever names it does not find it.");
    } else if (!entry.problem) {
      walk(entry.path, files);
    }
  }
}

std::vector<RelPath> Reading::files_under(const RelPath& path) {
  std::vector<RelPath> files;
  walk(path, files);
  return files;
}

const std::vector<RelPath>& Reading::all_files() {
  if (all_files_) {
    return *all_files_;
  }
  std::vector<RelPath> files;
  std::vector<RelPath> folders = {root.folder};
  while (!folders.empty()) {
    const RelPath folder = folders.back();
    folders.pop_back();
    // This list only finds files that texts name. An asset folder that is closed to us fails where it is read.
    succeeds([&] {
      if (folder != root.folder && (source.find(folder / ".git") != nullptr || is_foreign(folder))) {
        return;
      }
      for (const os::SourceTree::Entry& entry : source.list(folder)) {
        const std::string_view name = entry.path.name();
        if (!is_litter(name) && name != "node_modules" && name != ".agents" && !(entry.is_folder && entry.target)) {
          (entry.is_folder ? folders : files).push_back(entry.path);
        }
      }
    });
  }
  std::ranges::sort(files);
  return all_files_.emplace(std::move(files));
}

std::optional<File> Reading::take(const RelPath& path) {
  taken_.insert(path);
  try {
    if (!is_wanted(path)) {
      return std::nullopt;
    }
    count(path);
    File file = source.read(path);
    const bool is_verbatim = any_glob_matches(settings.verbatim, RelPath(label_ + path.str()));
    if (is_verbatim) {
      pack.verbatim.insert(from_root(path));
    }
    if (has_item({".md", ".markdown"}, path.extension())) {
      check_markdown_depth(file.bytes(), path.str());
      file = !is_verbatim && has_lone_cr(file.bytes()) ? File(clean_page(file.bytes()), file.executable()) : file;
    }
    if (!is_secret_key(file.bytes())) {
      return file;
    }
    diagnostics.note(
        {.code = "personal-file", .place = place(path), .message = "this is a secret key, so it is left out"});
  } catch (const Failure& failure) {
    report(failure.diagnostic());
  }
  return std::nullopt;
}

std::optional<std::string> Reading::take_text(const RelPath& path) {
  std::optional<std::string> text;
  if (const auto file = take(path)) {
    diagnostics.attempt([&] { text = decode_text(file->bytes(), place(path).file); });
  }
  return text;
}

std::optional<Page> Reading::take_page(const RelPath& path) {
  std::optional<Page> page;
  const auto file = take(path);
  if (file &&
      diagnostics.attempt([&] { page.emplace(decode_text(file->bytes(), place(path).file), place(path).file); })) {
    if (pack.verbatim.contains(from_root(path)) || codex_manifest.exists()) {
      page->keep_saved_body(file->bytes());
    }
    for (const Diagnostic& warning : page->warnings()) {
      diagnostics.add(warning);
    }
  }
  return page;
}

CheckedField Reading::take_json(const RelPath& path) {
  CheckedField node;
  if (const auto file = take(path)) {
    diagnostics.attempt([&] { node = parse_claude_json(file->bytes(), place(path).file); });
    pack.report.record(
        {.place = place(path), .fate = model::Fate::rewritten, .reason = "Each setting has its own line."});
  }
  return node;
}

void Reading::read_json_parts(std::string_view name, const std::string& key,
                              void (*read)(Reading&, const CheckedField&)) {
  const auto read_file = [&](const std::optional<RelPath>& path) {
    if (!path || is_taken(*path)) {
      return;
    }
    if (trim(without_bom(source.read(*path).bytes())) == "[]") {
      drop(*path, "It is an empty list.", std::nullopt);
    } else {
      read(*this, take_json(*path));
    }
  };
  diagnostics.attempt([&] { read_file(find(name)); });
  for (const CheckedField& listed : root.listed(key)) {
    diagnostics.attempt([&] { listed.is_text() ? read_file(listed_path(listed)) : read(*this, listed); });
  }
}

void Reading::drop(const RelPath& path, std::string reason, const std::optional<std::string>& risk) {
  taken_.insert(path);
  pack.left_out.insert(from_root(path));
  pack.report.record({.place = place(path),
                      .fate = model::Fate::dropped,
                      .reason = std::move(reason),
                      .risk = risk.value_or(""),
                      .is_harmless = !risk});
}

void Reading::drop(const CheckedField& setting, std::string reason, const std::optional<std::string>& risk) {
  pack.report.record({.place = setting.place(),
                      .item = setting.path(),
                      .fate = model::Fate::dropped,
                      .reason = std::move(reason),
                      .risk = risk.value_or(""),
                      .is_harmless = !risk});
}

void Reading::drop_other_keys(const CheckedField& object, const Strings& known, const std::string& reason,
                              const std::string& risk) {
  for (const CheckedField& key : object.members()) {
    if (!has_item(known, key.key())) {
      drop(key, reason, risk);
    }
  }
}

void Reading::approximate(const std::string& file, std::string reason, std::string risk) {
  pack.report.record(
      {.place = {file}, .fate = model::Fate::approximated, .reason = std::move(reason), .risk = std::move(risk)});
}

}  // namespace ccgs::claude
