// Claude Code's permission rules as Codex's prefix rules.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "emit/emission.h"

namespace ccgs::emit {
namespace {

using model::Fate;

struct Prefix {
  Strings words;
  bool is_exact = false;  // no wildcard, so no further arguments
};

/// Empty unless the only wildcard ends the pattern.
std::optional<Prefix> prefix_of(std::string_view pattern) {
  Prefix prefix{.is_exact = !pattern.ends_with('*')};
  if (pattern.ends_with(":*") || pattern.ends_with(" *")) {
    pattern.remove_suffix(2);
  } else if (pattern.ends_with('*')) {
    pattern.remove_suffix(1);
  }
  if (trim(pattern).empty() || pattern.find_first_of("*'\"\\|&;<>()$`{[") != std::string_view::npos) {
    return std::nullopt;
  }
  prefix.words = split_list(pattern, " \t\n");
  return prefix;
}

std::string rule_text(const model::Permission& permission, const Strings& words) {
  constexpr std::array kDecisions = {"forbidden", "prompt", "allow"};
  constexpr std::array kVerbs = {"denies", "asks before", "allows"};
  const auto index = static_cast<std::size_t>(permission.decision);
  Strings matching = words;
  matching.emplace_back("example");
  Strings other = words;
  other.back().insert(0, "other-");
  other.back() = replace_all(other.back(), "/", "-") + "-word";
  // A JSON string or list is also one in Starlark.
  return fmt::format(
      "\nprefix_rule(\n    pattern = {},\n    decision = \"{}\",\n    justification = {},\n    match = [{}],\n    "
      "not_match = [{}],\n)\n",
      Json(words).dump(), kDecisions.at(index),
      Json(fmt::format("This project {} `{}`.", kVerbs.at(index), permission.pattern)).dump(), Json(matching).dump(),
      Json(other).dump());
}

void record_guarded(Emission& emission, const model::Permission& permission, bool has_prefix_rule) {
  const bool is_command = permission.tool == "Bash";
  emission.record(permission.origin, permission.item, Fate::approximated,
                  has_prefix_rule ? bundle::kExecRulesFile : bundle::kHooksFile,
                  has_prefix_rule
                      ? "It becomes a rule on the command's first words, and the deny guard refuses other spellings."
                  : is_command ? "The deny guard refuses it."
                               : "The deny guard refuses a command or a patch that names such a file.",
                  is_command ? "The guard runs only once approved, and does not see into scripts or variables."
                             : "The guard runs only once approved, and misses a file that a program opens by itself.");
}

/// Records a deny rule for another tool than those of commands and files, and says whether the pack carries it.
bool record_denied_tool(Emission& emission, const model::Permission& permission) {
  const auto hides_it = [&](const model::McpServer& server) {
    return !hidden_tool(emission.pack, server, permission).empty();
  };
  if (denies_web_search(permission) || std::ranges::any_of(emission.pack.servers, hides_it)) {
    emission.record(permission.origin, permission.item, Fate::rewritten, bundle::kConfigFile,
                    "A setting takes the tool from the model.");
    return true;
  }
  if (!is_guarded(permission, emission.settings)) {
    return false;
  }
  emission.record(
      permission.origin, permission.item, Fate::approximated, bundle::kHooksFile, "The deny guard refuses it.",
      permission.tool == "WebFetch"
          ? "The guard runs only once approved, and no hook sees a search that the model's provider runs."
      : permission.tool == "Skill" ? "The guard runs only once approved, and the user can still call the skill."
                                   : "The guard runs only once approved.");
  return true;
}

}  // namespace

void emit_exec_rules(Emission& emission) {
  const RelPath target(bundle::kExecRulesFile);
  std::string rules;
  for (const model::Permission& permission : emission.pack.permissions) {
    const auto record = [&](Fate fate, std::string reason, std::string risk) {
      emission.record(permission.origin, permission.item, fate, fate == Fate::dropped ? "" : target.str(),
                      std::move(reason), std::move(risk));
    };
    const bool allows = permission.decision == model::Decision::allow;
    const auto prefix = permission.tool == "Bash" ? prefix_of(permission.pattern) : std::nullopt;
    if (!is_for_shell(permission) && record_denied_tool(emission, permission)) {
      continue;
    }
    if (is_guarded(permission, emission.settings)) {
      // A prefix would also forbid the longer commands that an exact rule lets pass.
      const bool has_rule = prefix && !prefix->is_exact;
      rules += has_rule ? rule_text(permission, prefix->words) : "";
      // A denied read that the permission profile carries is recorded with it.
      if (permission.tool != "Read" || !emission.settings.deny_reads) {
        record_guarded(emission, permission, has_rule);
      }
    } else if (allows && !emission.settings.allow_rules) {
      record(Fate::dropped,
             "Codex runs an allowed command outside the sandbox, so allow rules need `permissions.allow_rules`.",
             "The command runs in the sandbox, or after approval.");
    } else if (permission.tool == "Read" && permission.decision == model::Decision::deny &&
               emission.settings.deny_reads) {
      continue;  // the permission profile carries it
    } else if (!prefix || (allows && prefix->is_exact)) {
      record(Fate::dropped, "A Codex rule is a prefix of a command's words, which cannot say this.",
             allows ? "Codex may ask first." : "Codex's rules do not stop it.");
    } else {
      rules += rule_text(permission, prefix->words);
      record(Fate::approximated, "It becomes a rule on the command's first words.",
             prefix->is_exact
                 ? "It also applies with further arguments."
                 : "The rule alone misses a longer last word, a redirection and a variable set before the command.");
    }
  }
  if (!rules.empty()) {
    emission.add_to_project(target, File(fmt::format("# {}\n{}", emission.notice(), rules)));
  }
}

}  // namespace ccgs::emit
