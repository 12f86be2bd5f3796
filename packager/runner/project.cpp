// Finds the project that a hook is for. The sandbox can write a look-alike into any of its subfolders.
#include <algorithm>

#include "os/environment.h"
#include "os/git.h"
#include "runner/hook_run.h"

namespace ccgs::runner {
namespace {

struct Checkout {
  std::string top;   // empty outside a repository
  std::string main;  // the top of the main checkout, where Codex gets hooks.json
};

bool has_parent(std::string_view folder) { return contains(folder, "/"); }
std::string parent_of(const std::string& folder) { return folder.substr(0, folder.rfind('/')); }
bool is_file(const std::string& path) { return os::visible_kind(path) == os::Kind::file; }

/// The launchers do the same.
Checkout find_checkout(std::string top) {
  while (!is_file(top + "/.git") && os::visible_kind(top + "/.git/HEAD") == os::Kind::missing) {
    if (!has_parent(top)) {
      return {};
    }
    top = parent_of(top);
  }
  constexpr std::string_view kLead = "gitdir: ";
  const std::string link = text_of(top + "/.git").value_or("");
  const std::size_t end = link.rfind("/.git/worktrees/");
  const bool is_linked = link.starts_with(kLead) && end != std::string::npos;
  const std::string main = is_linked ? calls::absolute_path(link.substr(kLead.size(), end - kLead.size()), top) : top;
  return {top, is_linked && os::visible_kind(main + "/") != os::Kind::directory ? top : main};
}

bool has_descriptor(const HookRun& run, const std::string& folder, bundle::Layout layout) {
  return is_file(folder + "/" + bundle::descriptor_path(run.call.pack, layout).str());
}

/// In a repository the outermost set-up counts.
std::optional<Project> plugin_project(const HookRun& run, const Checkout& checkout) {
  std::optional<Project> found;
  bool is_above = false;
  for (std::string folder = run.session_folder;; folder = parent_of(folder)) {
    std::string twin = is_above ? folder : checkout.main + folder.substr(checkout.top.size());
    // Codex loads no loose hooks from above the repository, so a copy up there cannot run twice.
    if (!is_above && !found && has_descriptor(run, twin, bundle::Layout::loose)) {
      return std::nullopt;
    }
    for (const std::string& home : {folder, twin}) {
      found = has_descriptor(run, home, bundle::Layout::plugin) ? Project{folder, home} : found;
    }
    is_above = is_above || folder == checkout.top;
    if (!has_parent(folder) || (found && (checkout.top.empty() || is_above))) {
      break;
    }
  }
  const std::string& usual = checkout.top.empty() ? run.session_folder : checkout.top;
  return found || run.call.needs_setup ? found : Project{usual, usual};
}

Project loose_project(const HookRun& run, const Checkout& checkout) {
  const std::string home = run.folder.substr(0, run.folder.rfind("/" + std::string(bundle::kLooseHooks) + "/"));
  const bool is_elsewhere = !calls::is_at_or_below(home, checkout.top) && calls::is_at_or_below(home, checkout.main);
  return {is_elsewhere ? checkout.top + home.substr(checkout.main.size()) : home, home};
}

/// A hook runs outside the sandbox, so it must find no program where the sandbox writes.
void take_off_path(const Project& project) {
  const auto real = [](const os::Path& folder) {
    // A folder that is closed to us keeps its name.
    return unless_it_fails([&] { return os::real_path(folder); }).value_or(folder).generic_string();
  };
  // A session in the home folder can write the shell's start-up files anyway, and the user's tools are there.
  Strings written = {real(project.root + "/"), real(project.home + "/")};
  std::erase(written, real(os::home_directory()));
  const std::string entries = os::environment("PATH").value_or("");
  Strings kept;
  for (const std::string_view entry : split(entries, os::kPathListSeparator)) {
    const os::Path path(entry);
    const std::string target = path.is_absolute() ? real(path) : "";
    const auto holds_it = [&](const std::string& folder) {
      return calls::is_at_or_below(target, folder) || calls::is_at_or_below(path.generic_string(), folder);
    };
    if (path.is_absolute() && std::ranges::none_of(written, holds_it)) {
      kept.emplace_back(entry);
    }
  }
  os::set_environment("PATH", kept.empty() ? "/usr/bin:/bin" : join(kept, std::string(1, os::kPathListSeparator)));
}

/// A project inside the project is the user's own if git tracks its descriptor: the sandbox cannot write the index.
Project innermost_tracked(const HookRun& run, const Checkout& checkout, const Project& outer) {
  for (std::string folder = run.session_folder; !checkout.top.empty() && folder.starts_with(outer.root + "/");
       folder = parent_of(folder)) {
    if (has_descriptor(run, folder, run.layout) && os::find_program("git")) {
      const std::string descriptor = folder + "/" + bundle::descriptor_path(run.call.pack, run.layout).str();
      const Strings ask = {"--literal-pathspecs", "ls-files", "--error-unmatch", descriptor};
      if (os::run_process(os::git_command(checkout.top, {}, ask)).status == 0) {
        return {folder, folder};
      }
    }
  }
  return outer;
}

}  // namespace

std::optional<Project> find_project(const HookRun& run) {
  const Checkout checkout = find_checkout(run.session_folder);
  const auto project =
      run.layout == bundle::Layout::loose ? loose_project(run, checkout) : plugin_project(run, checkout);
  if (!project) {
    return std::nullopt;
  }
  take_off_path(*project);
  return innermost_tracked(run, checkout, *project);
}

}  // namespace ccgs::runner
