#include "os/source_tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "util/glob.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::os {
namespace {

// Half of what an archive allows, which leaves room for the folders that a build puts in front.
constexpr std::size_t kMaxPathBytes = 512;

Diagnostic skipped(DiagnosticCode code, const RelPath& path, std::string cause) {
  return {.code = code,
          .place = {path.str()},
          .message = std::move(cause) + ", so it is left out",
          .hint = "replace it with a plain file, or delete it",
          .severity = Severity::warning};
}

/// Rethrows with the place that the source's reader knows.
template <typename Work>
auto at_place(const RelPath& path, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Failure& failure) {
    throw failure.at({path.is_root() ? "." : path.str()});
  }
}

}  // namespace

SourceTree::SourceTree(const os::Path& folder, SourceLimits limits) : root_(os::real_path(folder)), limits_(limits) {}

SourceTree::SourceTree(const FileTree& files) {
  for (const auto& [path, file] : files) {
    overlay(path, file);
  }
}

void SourceTree::hide_ignored(Hiding hiding) {
  if (root_) {
    SourceTree fresh(*root_, limits_);
    fresh.mark_output(output_, output_marker_);
    fresh.hiding_ = std::move(hiding);
    *this = std::move(fresh);
  }
}

bool SourceTree::is_hidden(const RelPath& real, bool is_folder) const {
  const RelPath path = hiding_.within / real;
  const auto is_named = [&](const std::string& glob) {
    if (glob_matches(glob, path)) {
      return true;
    }
    const RelPath base = glob_base(glob);
    const bool goes_deeper = contains(glob, "**") || split(glob, '/').size() > split(path.str(), '/').size();
    return is_folder && (base == path || base.is_under(path) || (goes_deeper && path.is_under(base)));
  };
  // `.git` is how readers tell another checkout.
  return hiding_.git && path.name() != ".git" && !has_item(hiding_.shown_names, path.name()) &&
         std::ranges::none_of(hiding_.include, is_named) && hiding_.git->ignores(path);
}

os::Kind SourceTree::hidden_kind(const RelPath& path) const {
  for (RelPath step = path; root_ && !step.is_root(); step = step.parent()) {
    if (hidden_.contains(step)) {
      return os::visible_kind(*root_ / path.str());
    }
  }
  return os::Kind::missing;
}

bool SourceTree::hides_files_in(const RelPath& folder) const {
  return root_ && hidden_kind(folder) == os::Kind::directory && !os::visible_entries(*root_ / folder.str()).empty();
}

bool SourceTree::has_read_ignored() {
  return hiding_.git && std::ranges::any_of(read_from_disk_, [&](const RelPath& path) {
           for (RelPath step = path; !step.is_root(); step = step.parent()) {
             if (hiding_.git->ignores(hiding_.within / resolved(step.parent()) / step.name())) {
               return true;
             }
           }
           return hiding_.git->ignores(hiding_.within / resolved(path));
         });
}

void SourceTree::overlay(const RelPath& path, const File& file) {
  files_.insert_or_assign(path, file);
  std::vector<RelPath> missing;
  for (RelPath step = path; !step.is_root() && find(step) == nullptr; step = step.parent()) {
    missing.push_back(step);
  }
  for (const RelPath& step : missing) {
    lower_case_names_.erase(step.parent());
    std::vector<Entry>& entries = listings_[step.parent()];
    entries.insert(std::ranges::upper_bound(entries, step, {}, &Entry::path),
                   {.path = step, .is_folder = step != path});
  }
}

void SourceTree::patch(const RelPath& path, const File& file) {
  unpatched_.emplace(path, read(path));
  overlay(path, file);
}

File SourceTree::unpatched(const RelPath& path, const File& patched) const {
  const File* original = find_file(unpatched_, path);
  return original == nullptr ? patched : *original;
}

void SourceTree::mark_output(std::optional<RelPath> folder, std::string marker) {
  output_ = std::move(folder);
  output_marker_ = std::move(marker);
}

bool SourceTree::is_output(const RelPath& folder) {
  return !folder.is_root() && (folder == output_ || (!output_marker_.empty() && has_file(folder / output_marker_)));
}

const std::vector<SourceTree::Entry>& SourceTree::list(const RelPath& folder) {
  if (const auto known = listings_.find(folder); known != listings_.end()) {
    return known->second;
  }
  const Entry* entry = folder.is_root() ? nullptr : find(folder);
  const bool on_disk = root_ && (folder.is_root() || (entry != nullptr && entry->is_folder));
  return listings_[folder] = on_disk ? at_place(folder, [&] { return list_disk(folder); }) : std::vector<Entry>();
}

std::vector<SourceTree::Entry> SourceTree::list_disk(const RelPath& folder) {
  const bool too_deep = !folder.is_root() && split(folder.str(), '/').size() >= limits_.depth;
  const RelPath real = resolved(folder);
  std::vector<Entry> entries;
  for (const auto& [name, kind] : os::list_directory(*root_ / real.str())) {
    const auto segment = RelPath::parse(as_git_spells(name));
    Entry entry{.path = folder / segment.value_or(RelPath("\uFFFD")), .is_folder = kind == os::Kind::directory};
    if (segment ? is_hidden(real / *segment, kind != os::Kind::file)
                : hiding_.git && hiding_.git->ignores(hiding_.within / real, name)) {
      hidden_.insert(entry.path);
      continue;
    }
    if (!segment) {
      entry.problem = {.code = "bad-path",
                       .place = {folder.is_root() ? printable(name) : folder.str() + "/" + printable(name)},
                       .message =
                           "this name has a backslash, a drive letter, a control character or bytes that are "
                           "not UTF-8, so it could mean another place on another system",
                       .hint = "rename it"};
    } else if (too_deep) {
      entry.problem = {.code = "too-deep",
                       .place = {folder.str()},
                       .message = fmt::format("paths here have more than {} parts, which is the limit", limits_.depth),
                       .hint = "flatten the folders, or list them in `source.exclude`"};
    } else if (entry.path.str().size() > kMaxPathBytes) {
      entry.problem = {.code = "too-deep",
                       .place = {entry.path.str()},
                       .message = fmt::format("this path has more than {} bytes, which is the limit", kMaxPathBytes),
                       .hint = "shorten the names, or list it in `source.exclude`"};
    } else if (kind == os::Kind::link || link_text(real / *segment)) {
      follow_link(entry, past_text_links(real / *segment));
    } else if (kind == os::Kind::other) {
      entry.problem = skipped("special-file", entry.path, "this is a pipe, socket or device");
    }
    entry.is_folder = entry.is_folder && !entry.problem;
    entries.push_back(std::move(entry));
  }
  std::ranges::stable_sort(entries, {}, &Entry::path);
  return entries;
}

std::optional<std::string> SourceTree::link_text(const RelPath& real) const {
  constexpr std::uint64_t kLongestTarget = 1024;
  if (!hiding_.links.contains(hiding_.within / real) && !(hiding_.git && hiding_.git->is_link(hiding_.within / real))) {
    return std::nullopt;
  }
  const os::Path place = root_.value_or("") / real.str();
  const os::Status found = os::status(place);
  const std::string text =
      found.kind == os::Kind::file && found.size <= kLongestTarget ? os::read_file(place).bytes() : "";
  // The user may have put a real file in the link's place.
  return text.empty() || std::ranges::any_of(text, is_control) ? std::nullopt : std::optional(text);
}

std::optional<os::Path> SourceTree::past_text_links(const RelPath& real) const {
  constexpr int kMostLinks = 40;
  const os::Path root = root_.value_or("");
  RelPath path = real;
  for (int count = 0; count < kMostLinks; ++count) {
    RelPath link;
    std::optional<std::string> text;
    for (const std::string_view name : path.is_root() ? std::vector<std::string_view>() : split(path.str(), '/')) {
      if (text = link_text(link = link / name); text) {
        break;
      }
    }
    const auto target = text ? link.parent().resolve(*text) : std::nullopt;
    if (!target) {
      // Even a look at such a place can harm: on Windows, `//host/share` would log in there.
      return text ? std::nullopt : std::optional(root / path.str());
    }
    path = *target / path.relative_to(link).value_or(RelPath());
  }
  return os::Path();
}

void SourceTree::follow_link(Entry& entry, const std::optional<os::Path>& link) {
  const os::Kind kind = link ? os::visible_kind(*link) : os::Kind::file;
  if (kind == os::Kind::missing || kind == os::Kind::other) {
    entry.problem = skipped("broken-link", entry.path, "this link leads to no file or folder");
    return;
  }
  const auto target =
      link ? RelPath().resolve(os::real_path(*link).lexically_relative(*root_).generic_string()) : std::nullopt;
  if (!target) {
    entry.problem = {.code = "link-leaves-source",
                     .place = {entry.path.str()},
                     .message = "this link leads outside the source",
                     .hint = "replace it with a copy of its target, or list it in `source.exclude`"};
    return;
  }
  if (is_hidden(*target, kind == os::Kind::directory)) {
    entry.problem = skipped("broken-link", entry.path, "this link leads to something that git ignores");
    entry.problem->hint = "to take it, list the link's target in `source.include`";
    return;
  }
  for (RelPath above = entry.path.parent(); kind == os::Kind::directory; above = above.parent()) {
    if (const RelPath real = resolved(above); real == *target || real.is_under(*target)) {
      entry.problem = skipped("link-loop", entry.path, "this link leads to a folder that holds it");
      return;
    }
    if (above.is_root()) {
      break;
    }
  }
  entry.target = target;
  has_links_ = true;
  entry.is_folder = kind == os::Kind::directory;
}

const SourceTree::Entry* SourceTree::find(const RelPath& path) {
  if (path.is_root()) {
    return nullptr;
  }
  const std::vector<Entry>& entries = list(path.parent());
  const auto found = std::ranges::lower_bound(entries, path, {}, &Entry::path);
  return found != entries.end() && found->path == path ? &*found : nullptr;
}

const SourceTree::Entry* SourceTree::find_any_case(const RelPath& path) {
  if (const Entry* exact = find(path); exact != nullptr || path.is_root()) {
    return exact;
  }
  const Entry* parent = find_any_case(path.parent());
  const RelPath folder = parent != nullptr ? parent->path : path.parent();
  const std::vector<Entry>& entries = list(folder);
  const auto [names, is_new] = lower_case_names_.try_emplace(folder);
  for (std::size_t index = 0; is_new && index < entries.size(); ++index) {
    names->second.emplace(to_lower(entries[index].path.name()), index);
  }
  const auto found = names->second.find(to_lower(path.name()));
  return found != names->second.end() ? &entries[found->second] : nullptr;
}

bool SourceTree::has_file(const RelPath& path) {
  const Entry* entry = find(path);
  return entry != nullptr && !entry->is_folder;
}

bool SourceTree::has_folder(const RelPath& path) {
  const Entry* entry = find(path);
  return path.is_root() || (entry != nullptr && entry->is_folder);
}

RelPath SourceTree::resolved(const RelPath& path) {
  const Entry* entry = find(path);
  if (entry == nullptr || !has_links_) {
    return path;
  }
  return entry->target ? *entry->target : resolved(path.parent()) / path.name();
}

File SourceTree::read(const RelPath& path) {
  if (const auto known = files_.find(path); known != files_.end()) {
    return known->second;
  }
  const Entry* entry = find(path);
  if (entry == nullptr || !root_) {
    throw Failure({.code = "cannot-read", .place = {path.str()}, .message = "no such file", .hint = "check the path"});
  }
  if (entry->problem) {
    throw Failure(*entry->problem);
  }
  const auto too_large = [](std::string limit) {
    return Failure({.code = "source-too-large",
                    .place = {"."},
                    .message = fmt::format("the assets pass the limit of {}", limit),
                    .hint = "list what the pack does not need in `source.exclude`"});
  };
  if (files_.size() >= limits_.files) {
    throw too_large(counted(limits_.files, "file"));
  }
  if (bytes_read_ <= limits_.total_bytes) {
    const RelPath real = resolved(path);
    File file = at_place(path, [&] { return os::read_file(*root_ / real.str(), limits_.file_bytes); });
    if (hiding_.git && contains(file.bytes(), "\r\n") && !contains(file.bytes(), std::string_view("\0", 1)) &&
        hiding_.git->stores_with_lf(hiding_.within / real)) {
      file = File(replace_all(file.bytes(), "\r\n", "\n"));
    }
    file = file.with_execute_bit(is_program(path.str(), file.bytes()));
    bytes_read_ += file.bytes().size();
    if (bytes_read_ <= limits_.total_bytes) {
      read_from_disk_.push_back(path);
      return files_.emplace(path, file).first->second;
    }
  }
  throw too_large(fmt::format("{} bytes in all", limits_.total_bytes));
}

}  // namespace ccgs::os
