#include "marketplace/registration.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "codex/codex_home.h"
#include "codex/codex_program.h"
#include "marketplace/marketplace_file.h"
#include "util/json.h"

namespace ccgs::marketplace {
namespace {

/// Null if the config has no such table.
Json config_table(const char* name) { return field(codex::read_toml(codex::user_config_file()), {name}); }

/// Codex's error, without the warnings before it and the backtrace after it.
Strings error_lines(const os::ProcessResult& result) {
  std::string_view text = result.err;
  text = text.substr(0, text.find("Stack backtrace:"));
  if (const std::size_t start = text.find("Error: "); start != std::string_view::npos) {
    text.remove_prefix(start);
  }
  Strings lines;
  for (const std::string_view line : split_lines(text)) {
    if (!trim(line).empty()) {
      lines.push_back(fmt::format("codex: {}", trim(line)));
    }
  }
  return lines;
}

Failure refusal(const Strings& words, const os::ProcessResult& result) {
  // A config that cannot be read gives no better cause than Codex's own words.
  const auto known = unless_it_fails(registered_marketplaces).value_or(std::vector<Registered>());
  for (const Registered& marketplace : known) {
    const bool is_blamed = contains(result.err, fmt::format("`{}` at ", marketplace.name)) ||
                           (words.front() == "add" && words.back().ends_with("@" + marketplace.name));
    if (marketplace.is_gone && is_blamed) {
      Diagnostic gone = gone_diagnostic(marketplace);
      gone.notes = error_lines(result);
      return Failure(gone);
    }
  }
  return Failure({.code = "codex-refused",
                  .message = fmt::format("`codex plugin {}` failed with status {}", join(words, " "), result.status),
                  .hint = "mend what Codex names, and run this again",
                  .notes = error_lines(result)});
}

/// Runs `codex plugin WORDS`, whose last word is never read as an option, and returns what it prints.
std::string run_plugin_command(const Strings& words, const os::Path& cwd = {}) {
  // Codex refuses a CODEX_HOME that does not exist yet.
  if (codex::find_codex()) {
    os::make_directories(codex::codex_home());
  }
  Strings args = words;
  args.insert(args.end() - 1, {"--json", "--"});
  args.insert(args.begin(), "plugin");
  const os::ProcessResult result = codex::run_codex(args, cwd);
  if (result.status != 0) {
    throw refusal(words, result);
  }
  return result.out;
}

}  // namespace

std::vector<Registered> registered_marketplaces() {
  const Json tables = config_table("marketplaces");
  std::vector<Registered> found;
  for (const auto& [name, table] : tables.items()) {
    const std::string source = text_field(table, {"source"});
    if (source.empty()) {
      continue;
    }
    const bool is_local = text_field(table, {"source_type"}) != "git";
    const os::Path root = is_local ? os::Path(source) : codex::codex_home() / ".tmp/marketplaces" / name;
    found.push_back({name, root, is_local, !find_marketplace_file(root)});
  }
  return found;
}

std::optional<Registered> find_registered(const std::string& name) {
  const std::vector<Registered> all = registered_marketplaces();
  const auto found = std::ranges::find(all, name, &Registered::name);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

Registered registered_as(const std::string& name_or_folder) {
  if (const auto named = find_registered(name_or_folder)) {
    return *named;
  }
  Strings names;
  for (const Registered& marketplace : registered_marketplaces()) {
    if (os::real_path(marketplace.root) == os::real_path(name_or_folder)) {
      return marketplace;
    }
    names.push_back(marketplace.name);
  }
  throw Failure(
      {.code = "not-registered",
       .message = fmt::format("`{}` is not the name or folder of a registered marketplace", name_or_folder),
       .hint = names.empty() ? "none is registered, so there is nothing to do" : "use " + code_list(names, "or")});
}

Strings installed_from(const std::string& marketplace) {
  const Json plugins = config_table("plugins");
  Strings ids;
  for (const auto& item : plugins.items()) {
    if (item.key().ends_with("@" + marketplace)) {
      ids.push_back(item.key());
    }
  }
  return ids;
}

Diagnostic gone_diagnostic(const Registered& marketplace) {
  const std::string name = shell_quote(marketplace.name);
  const std::string restore = marketplace.is_local
                                  ? "if it moved, run `ccgs-pack marketplace register NEW_FOLDER`"
                                  : fmt::format("to fetch it again, run `codex plugin marketplace upgrade {}`", name);
  return {.code = "marketplace-gone",
          .place = {codex::user_config_file().string()},
          .message = fmt::format("the marketplace `{}` is no longer at {}, which makes `codex plugin list` fail",
                                 marketplace.name, marketplace.root.string()),
          .hint = fmt::format("{}; to forget it, run `ccgs-pack marketplace unregister {}`", restore, name)};
}

void check_name_is_free(const os::Path& root, const std::string& name) {
  const auto holder = find_registered(name);
  if (!holder || (holder->is_local && (holder->is_gone || os::real_path(holder->root) == os::real_path(root)))) {
    return;
  }
  throw Failure({.code = "marketplace-name-taken",
                 .place = {codex::user_config_file().string()},
                 .message = fmt::format("Codex already knows a marketplace `{}`, {} {}", name,
                                        holder->is_local ? "at" : "cloned from git to", holder->root.string()),
                 .hint = fmt::format("run `ccgs-pack marketplace unregister {}` first, or give this one another name",
                                     shell_quote(name))});
}

void register_marketplace(const os::Path& root, const std::string& name) {
  check_name_is_free(root, name);
  const std::string folder = os::real_path(root).string();
  // Codex reads what follows a `#` or an `@` as a git ref, even in a path.
  if (folder.find_first_of("#@") == std::string::npos) {
    run_plugin_command({"marketplace", "add", folder});
  } else {
    run_plugin_command({"marketplace", "add", "./"}, folder);
  }
}

void unregister_marketplace(const std::string& name) { run_plugin_command({"marketplace", "remove", name}); }

void add_plugin(const std::string& id) {
  const std::string answer = run_plugin_command({"add", id});
  if (text_field(parse_json(answer, "the answer of `codex plugin add`"), {"installedPath"}).empty()) {
    throw Failure({.code = "codex-refused",
                   .message = fmt::format("`codex plugin add {}` did not say where it put the plugin", id),
                   .hint = "update Codex and ccgs-pack",
                   .notes = {"codex: " + one_line(answer)}});
  }
}

void remove_plugin(const std::string& id) { run_plugin_command({"remove", id}); }

}  // namespace ccgs::marketplace
