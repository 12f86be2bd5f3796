#include "source/source.h"

#include <fmt/core.h>

#include <string_view>
#include "embedded/embedded.h"
#include "model/names.h"
#include "os/disk.h"
#include "os/git.h"
#include "os/process.h"
#include "source/git_source.h"
#include "util/text.h"

namespace ccgs::source {
namespace {

/// Empty if git fails.
std::string output_of(const os::Path& repository, const Strings& arguments) {
  const os::ProcessResult result = os::run_git_offline(repository.parent_path(), repository, arguments);
  return result.status == 0 ? std::string(trim(result.out)) : "";
}

/// After `git tag v1.0 v1.0-rc1` the tag object keeps its first name, and git describes it as `v1.0-rc1-0-gHASH`.
std::string outer_name(const os::Path& repository, const std::string& described) {
  const std::string tags = output_of(
      repository, {"for-each-ref", "--format=%(refname:lstrip=2) %(tag)", "refs/tags/v[0-9]*", "refs/tags/[0-9]*"});
  const std::string inner = described.substr(0, described.rfind('-', described.rfind("-g") - 1));
  std::string found;
  for (const std::string_view line : split_lines(tags)) {
    const auto names = split(line, ' ');
    if (names.front() == described) {
      return described;
    }
    if (found.empty() && names.back() == inner && names.front() != inner) {
      found = names.front();
    }
  }
  return found.empty() ? described : found;
}

constexpr std::string_view kBuiltin = "builtin:";
constexpr std::string_view kStudioKit = "studio-kit";

/// A folder of that name wins.
std::optional<GitUrl> as_git_url(const std::string& argument) {
  return argument.starts_with(kBuiltin) || is_folder_argument(argument) ? std::nullopt : parse_git_url(argument);
}

}  // namespace

bool is_folder_argument(const std::string& argument) {
  // A long URL is no valid path, and the failure would quote its credentials.
  return os::visible_kind(argument) == os::Kind::directory;
}

Source open_local_source(const std::string& argument) {
  if (argument.starts_with(kBuiltin)) {
    if (argument.substr(kBuiltin.size()) != kStudioKit) {
      throw Failure({.code = "no-source",
                     .message = fmt::format("there is no built-in pack `{}`", argument),
                     .hint = fmt::format("use `{}{}`", kBuiltin, kStudioKit)});
    }
    return {os::SourceTree(embedded::tree(kStudioKit)), std::string(kStudioKit), argument + "/"};
  }
  if (const auto url = as_git_url(argument)) {
    throw Failure({.code = "no-source",
                   .place = {url->label()},
                   .message = "this must be a folder, not a git URL",
                   .hint = "clone the repository, and name its folder"});
  }
  const os::Kind kind = os::target_status(argument).kind;
  if (kind != os::Kind::directory) {
    throw Failure({.code = "no-source",
                   .place = {argument},
                   .message = kind == os::Kind::missing ? "there is no such folder" : "this is a file, not a folder",
                   .hint = "name the folder that holds .claude/, .claude-plugin/ or skills/"});
  }
  const os::Path folder = os::real_path(argument);
  const std::string typed = (os::Path(argument) / "").lexically_normal().generic_string();
  return {os::SourceTree(folder), folder.filename().string(), typed == "." || typed == "./" ? "" : typed, folder};
}

Source open_source(const std::string& argument) {
  const auto url = as_git_url(argument);
  if (!url) {
    return open_local_source(argument);
  }
  const auto checkout = std::make_shared<const GitCheckout>(*url);
  return {.tree = os::SourceTree(checkout->folder),
          .name = url->name,
          .prefix = url->label() + "/",
          .folder = checkout->folder,
          .origin = {{"url", url->shown}, {"ref", url->ref}, {"commit", checkout->commit}},
          .checkout = checkout,
          .address = url->for_git};
}

std::optional<std::string> tagged_version(const Source& source) {
  if (!source.folder) {
    return std::nullopt;
  }
  const os::Path repository = source.checkout ? source.checkout->repository : *source.folder / ".git";
  if (os::is_missing(repository) || !os::find_program("git")) {
    return std::nullopt;
  }
  const std::string described =
      output_of(repository, {"describe", "--tags", "--abbrev=0", "--match=v[0-9]*", "--match=[0-9]*"});
  const std::string tag = contains(described, "-g") ? outer_name(repository, described) : described;
  const std::string version = tag.substr(tag.starts_with('v') ? 1 : 0);
  return model::is_version(version) ? std::optional(version) : std::nullopt;
}

Place with_prefix(Place place, const std::string& prefix) {
  std::string& file = place.file;
  if (file == ".") {
    file = prefix.empty() ? "." : prefix.substr(0, prefix.size() - 1);
  } else if (!file.empty() && !is_absolute_path(file) && !file.starts_with("--") && !file.starts_with(kBuiltin) &&
             !file.starts_with("layer:") && !contains(file, "://")) {
    file.insert(0, prefix);
  }
  return place;
}

void add_with_prefix(Diagnostics& diagnostics, const Diagnostics& found, const std::string& prefix) {
  for (Diagnostic diagnostic : found.all()) {
    diagnostic.place = with_prefix(std::move(diagnostic.place), prefix);
    diagnostics.add(std::move(diagnostic));
  }
}

}  // namespace ccgs::source
