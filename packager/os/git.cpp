#include "os/git.h"

#include <optional>

namespace ccgs::os {

bool is_work_tree_top(const Path& folder) {
  const Kind kind = target_status(folder / ".git").kind;
  return kind == Kind::file || (kind == Kind::directory && !os::is_missing(folder / ".git/HEAD"));
}

std::optional<Path> work_tree_around(const Path& folder) { return nearest_folder(folder, is_work_tree_top); }

std::set<RelPath> paths_with_mode(std::string_view listing, std::string_view mode) {
  std::set<RelPath> paths;
  for (const std::string_view entry : split(listing, '\0')) {
    if (const auto path = entry.starts_with(mode) ? RelPath::parse(entry.substr(entry.find('\t') + 1)) : std::nullopt) {
      paths.insert(*path);
    }
  }
  return paths;
}

ProcessSpec git_command(const Path& folder, const Path& repository, const Strings& arguments) {
  ProcessSpec spec{.argv = {"git"}, .cwd = folder};
  for (const char* setting : {"core.hooksPath=/dev/null", "core.fsmonitor=false", "protocol.ext.allow=never",
                              "core.longpaths=true", "gc.auto=0", "maintenance.auto=false"}) {
    spec.argv.insert(spec.argv.end(), {"-c", setting});
  }
  spec.argv.insert(spec.argv.end(), arguments.begin(), arguments.end());
  for (const char* name :
       {"GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_GRAFT_FILE",
        "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_ATTR_SOURCE", "GIT_DEFAULT_HASH", "GIT_CONFIG"}) {
    spec.environment[name] = std::nullopt;
  }
  spec.environment["GIT_DIR"] = repository.empty() ? std::nullopt : std::optional(repository.string());
  return spec;
}

ProcessResult run_git_offline(const Path& folder, const Path& repository, const Strings& arguments) {
  ProcessSpec spec = git_command(folder, repository, arguments);
  // Under `text=auto`, Windows would get CRLF.
  spec.argv.insert(spec.argv.begin() + 1, {"-c", "core.eol=lf"});
  spec.environment.insert({{"HOME", "/dev/null"},
                           {"XDG_CONFIG_HOME", std::nullopt},
                           {"GIT_CONFIG_GLOBAL", std::nullopt},
                           {"GIT_CONFIG_COUNT", std::nullopt},
                           {"GIT_CONFIG_PARAMETERS", std::nullopt},
                           {"GIT_EXTERNAL_DIFF", std::nullopt},
                           {"GIT_DIFF_OPTS", std::nullopt},
                           {"GIT_CONFIG_NOSYSTEM", "1"},
                           {"GIT_ATTR_NOSYSTEM", "1"}});
  return run_process(spec);
}

}  // namespace ccgs::os
