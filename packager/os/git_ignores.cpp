#include "os/git_ignores.h"

#include <chrono>
#include <optional>
#include <set>

#include "os/git.h"
#include "util/diagnostic.h"
#include "util/glob.h"
#include "util/unicode.h"

namespace ccgs::os {
namespace {

// No rule names this file, so a rule that matches it covers its whole folder.
constexpr const char* kAnyNewFile = "ccgs-pack-probe";

Failure cannot_ask_git(const os::Path& folder, std::string_view cause) {
  return Failure({.code = "cannot-ask-git",
                  .place = {folder.string()},
                  .message = "git cannot say which files here are ignored, so private ones could enter the pack",
                  .hint = "install git or mend the repository; to take every file, add `--set 'source.include=**'`",
                  .notes = {one_line(cause)}});
}

/// With no `top`, an empty repository stands in, so that only the folder's own `.gitignore` files count.
os::ProcessResult ask_git(const os::Path& folder, const std::optional<os::Path>& top, Strings arguments) {
  std::optional<os::TempDirectory> empty;
  if (!top) {
    empty.emplace();
    os::create_file(empty->path() / "HEAD", File("ref: refs/heads/main\n"));
    os::create_directory(empty->path() / "objects");
    os::create_directory(empty->path() / "refs");
    arguments.insert(arguments.begin(), {"-c", "core.excludesFile=/dev/null"});
  }
  arguments.insert(arguments.begin(), {"-c", "core.precomposeUnicode=false"});  // names as the disk spells them
  os::ProcessSpec spec = os::git_command(folder, empty ? empty->path() : top.value_or("") / ".git", arguments);
  spec.environment["GIT_WORK_TREE"] = top.value_or(folder).string();
  // A partial clone fetches a missing `.gitignore`, through a program that its config names.
  spec.environment["GIT_ALLOW_PROTOCOL"] = "none";
  for (const char* name :
       {"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}) {
    spec.environment[name] = std::nullopt;
  }
  spec.timeout = std::chrono::minutes(2);
  try {
    return os::run_process(spec);
  } catch (const Failure& failure) {
    throw cannot_ask_git(folder, failure.what());
  }
}

bool rules_match(const os::Path& folder, const std::optional<os::Path>& top, const std::string& path) {
  return ask_git(folder, top, {"check-ignore", "--quiet", "--no-index", path}).status == 0;
}

/// Each entry is `? PATH`, or `TAG MODE HASH STAGE<tab>PATH` for a tracked file. Git does not enter an ignored folder
/// for this, however large it is.
std::string kept_files(const os::Path& folder, const std::optional<os::Path>& top) {
  os::ProcessResult result =
      ask_git(folder, top, {"ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"});
  if (result.status != 0) {
    throw cannot_ask_git(folder, result.err);
  }
  return std::move(result.out);
}

/// The files that match `pattern` and that git stores with LF, whatever they have on the disk.
Strings files_stored_with_lf(const os::Path& folder, const os::Path& top, const std::string& pattern) {
  const std::string autocrlf = to_lower(trim(ask_git(folder, top, {"config", "core.autocrlf"}).out));
  const std::string listed =
      ask_git(folder, top, {"ls-files", "-z", "--eol", "--cached", "--others", "--exclude-standard", "--", pattern})
          .out;
  Strings files;
  for (const std::string_view entry : split(listed, '\0')) {
    // As in `i/lf    w/crlf  attr/text=auto`, where a new file has a bare `i/`.
    const std::string_view facts = entry.substr(0, entry.find('\t'));
    const bool will_be_converted = contains(facts, "attr/text") || has_item({"true", "input"}, autocrlf);
    if ((facts.starts_with("i/lf") ||
         ((facts.starts_with("i/ ") || facts.starts_with("i/none")) && will_be_converted)) &&
        !contains_any(facts, {"eol=crlf", "-text"})) {
      files.emplace_back(entry.substr(facts.size() + 1));
    }
  }
  return files;
}

}  // namespace

struct GitIgnores::Listing {
  RelPath folder;
  std::optional<os::Path> top;
  bool folds_case = false;                     // the index may then spell a name otherwise than the disk
  std::unordered_map<std::string, bool> kept;  // true for a folder that git looked into
  std::set<std::string> links;

  [[nodiscard]] std::string key(const std::string& path) const {
    return as_git_spells(folds_case ? to_lower(path) : path);
  }
};

std::string as_git_spells(const std::string& name) { return kSystem == "darwin" ? composed(name) : name; }

bool GitIgnores::ignores(const RelPath& path) { return !path.is_root() && ignores(path.parent(), path.name()); }

bool GitIgnores::ignores(const RelPath& folder, std::string_view name) {
  const SharedListing listing = listing_for(folder);
  const std::string path = (folder.is_root() ? "" : folder.str() + "/").append(name);
  return listing && !listing->kept.contains(listing->key(path));
}

bool GitIgnores::is_link(const RelPath& path) {
  const SharedListing listing = listing_if_any(path.parent());
  return listing && !listing->links.empty() && listing->links.contains(listing->key(path.str()));
}

bool GitIgnores::stores_with_lf(const RelPath& path) {
  const SharedListing listing = listing_if_any(path.parent());
  if (!listing || !listing->top) {
    return false;
  }
  // Git reads each file that it is asked about, so it is asked about one kind at a time and never a game's assets.
  const std::string pattern =
      ":(icase)*" + glob_for(path.extension().empty() ? std::string(path.name()) : path.extension());
  if (asked_about_line_ends_.emplace(listing->folder, pattern).second) {
    const std::string prefix = listing->folder.is_root() ? "" : listing->folder.str() + "/";
    for (const std::string& file : files_stored_with_lf(folder_ / listing->folder.str(), *listing->top, pattern)) {
      stored_with_lf_.insert(listing->key(prefix + file));
    }
  }
  return stored_with_lf_.contains(listing->key(path.str()));
}

bool GitIgnores::ignores_all_of(const std::string& name) {
  const SharedListing listing = listing_for({});
  return listing &&
         (rules_match(folder_, listing->top, name) || rules_match(folder_, listing->top, name + "/" + kAnyNewFile));
}

// Whoever takes every file may do without git.
GitIgnores::SharedListing GitIgnores::listing_if_any(const RelPath& folder) {
  SharedListing listing;
  has_failed_ = has_failed_ || !succeeds([&] { listing = listing_for(folder); });
  return listing;
}

GitIgnores::SharedListing GitIgnores::listing_for(const RelPath& folder) {
  if (const auto known = listings_.find(folder); known != listings_.end()) {
    return known->second;
  }
  SharedListing listing = folder.is_root() ? nullptr : listing_for(folder.parent());
  // Git lists a submodule or a nested repository like a file.
  const auto is_nested = [&] {
    const auto entry = listing->kept.find(listing->key(folder.str()));
    return entry != listing->kept.end() && !entry->second;
  };
  if (!listing || is_nested()) {
    listing = ask(folder);
  }
  return listings_[folder] = listing;
}

GitIgnores::SharedListing GitIgnores::ask(const RelPath& folder) const {
  const os::Path path = folder.is_root() ? folder_ : folder_ / folder.str();
  Listing listing{.folder = folder,
                  .top = folder.is_root() || is_work_tree_top(path) ? work_tree_around(path) : std::nullopt};
  std::string files = listing.top ? kept_files(path, listing.top) : "";
  if (listing.top && listing.top != path && files.empty() && rules_match(path, listing.top, kAnyNewFile)) {
    listing.top.reset();
  }
  if (listing.top) {
    listing.folds_case = !os::is_missing(*listing.top / ".GIT") && !os::is_missing(*listing.top / ".gIt");
  } else if (os::is_missing(path / ".gitignore")) {
    return nullptr;
  } else {
    files = kept_files(path, std::nullopt);
  }
  const std::string prefix = folder.is_root() ? "" : folder.str() + "/";
  for (std::string_view file : split(files, '\0')) {
    const bool is_link = file.find(" 120000 ") == 1 && !file.starts_with('?');
    file.remove_prefix(file.find(file.starts_with('?') ? ' ' : '\t') + 1);
    file.remove_suffix(file.ends_with('/') ? 1 : 0);
    const std::string name = listing.key(prefix + std::string(file));
    if (is_link) {
      listing.links.insert(name);
    }
    listing.kept.emplace(name, false);
    for (std::size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
      listing.kept[name.substr(0, end)] = true;
    }
  }
  return std::make_shared<const Listing>(std::move(listing));
}

}  // namespace ccgs::os
