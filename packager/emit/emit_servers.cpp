// Codex expands no `${VAR}` in a server's settings, so a shell or one of Codex's own keys must.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bundle/launchers.h"
#include "bundle/programs.h"
#include "emit/emission.h"
#include "model/hook_scripts.h"
#include "model/plugin_values.h"

namespace ccgs::emit {
namespace {

using model::Fate;

struct ValuePiece {
  std::string text;      // literal, or the default of a variable
  std::string variable;  // empty for a literal
  bool has_default = false;
};

bool is_variable_name(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_word);
}

/// The default of the option that the variable `name` holds, or null.
const std::string* option_default(const model::Pack& pack, const std::string& name) {
  const auto found = pack.environment.find(name);
  return name.starts_with(model::kOptionPrefix) && found != pack.environment.end() ? &found->second : nullptr;
}

std::vector<ValuePiece> pieces_of(std::string_view text, const model::Pack& pack) {
  std::vector<ValuePiece> pieces;
  while (!text.empty()) {
    const std::size_t close = text.starts_with("${") ? text.find('}') : std::string_view::npos;
    const std::string_view inner = close == std::string_view::npos ? "" : text.substr(2, close - 2);
    const std::string_view name = inner.substr(0, inner.find(":-"));
    if (is_variable_name(name)) {
      const std::string* fallback = option_default(pack, std::string(name));
      pieces.push_back(
          {fallback != nullptr ? *fallback : std::string(inner.substr(std::min(inner.size(), name.size() + 2))),
           std::string(name), fallback != nullptr || name != inner});
      text.remove_prefix(close + 1);
    } else {
      pieces.push_back({std::string(text.substr(0, text.find("${", 1)))});
      text.remove_prefix(pieces.back().text.size());
    }
  }
  return pieces;
}

class LocalServer {
 public:
  LocalServer(Emission& emission, const model::McpServer& server) : emission_(emission), server_(server) {}

  Json table(const model::PackScripts& scripts) {
    Json literal_env = Json::object();
    std::string assignments;
    for (const auto& [name, value] : environment(scripts)) {
      if (value == fmt::format("${{{}}}", name) && option_default(emission_.pack, name) == nullptr) {
        note_variable(name);
      } else if ((contains(value, "${") || installed(value) != value) && is_variable_name(name)) {
        assignments += fmt::format("{}={} ", name, word(value));
      } else {
        literal_env[name] = value;
      }
    }
    Strings words = {word(server_.command)};
    std::ranges::transform(server_.args, std::back_inserter(words),
                           [&](const std::string& text) { return word(text); });
    const std::string root =
        emission_.pack.scope == model::Scope::project ? "${CLAUDE_PROJECT_DIR}/" : "${CLAUDE_PLUGIN_ROOT}/";
    const std::string enter = server_.folder ? fmt::format("cd {} && ", word(root + server_.folder->str())) : "";
    const bool needs_bash = has_item({"bash", "sh"}, server_.command) || server_.command.ends_with(".sh");
    Json table = expands_ || needs_project_ || needs_data_ || needs_bash
                     ? through_shell(fmt::format("{}{}exec {}", enter, assignments, join(words, " ")))
                     : Json{{"command", server_.command}, {"args", server_.args}};
    if (!literal_env.empty()) {
      table["env"] = literal_env;
    }
    if (!passed_.empty()) {
      table["env_vars"] = passed_;
    }
    return table;
  }

 private:
  /// The server's `env`, and the plugin's values that its scripts read without being handed them.
  [[nodiscard]] std::map<std::string, std::string> environment(const model::PackScripts& scripts) const {
    Strings names = list_of(keys_of(emission_.pack.options), model::option_variable);
    names.emplace_back("CLAUDE_PLUGIN_DATA");
    std::map<std::string, std::string> variables = server_.env;
    for (const model::Script* script : scripts.reached_from(model::start_of(server_))) {
      for (const std::string& name : names) {
        if (contains(script->text, name)) {
          variables.emplace(name, fmt::format("${{{}}}", name));
        }
      }
    }
    return variables;
  }

  void note_variable(const std::string& name) {
    needs_plugin_ |= name == "CLAUDE_PLUGIN_ROOT";
    needs_project_ |= name == "CLAUDE_PROJECT_DIR";
    needs_data_ |= name == "CLAUDE_PLUGIN_DATA";
    if (!has_item({"CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_DATA"}, name) &&
        !has_item(passed_, name)) {
      passed_.push_back(name);
    }
  }

  [[nodiscard]] std::string installed(const std::string& typed) const {
    return emission_.translate_command(typed, translate::Speaker::server, server_.origin);
  }

  std::string word(const std::string& typed) {
    const std::string text = installed(typed);
    // Claude Code starts a project's servers at its root.
    const auto path = RelPath().resolve(text);
    needs_project_ |= text != typed;
    needs_project_ |= emission_.pack.scope == model::Scope::project && path && emission_.out.project.contains(*path);
    std::string word;
    for (const ValuePiece& piece : pieces_of(text, emission_.pack)) {
      if (piece.variable.empty()) {
        word += shell_quote(piece.text);
        continue;
      }
      expands_ = true;
      note_variable(piece.variable);
      std::string fallback = piece.text;
      for (const char* special : {"\\", "\"", "$", "`"}) {
        fallback = replace_all(fallback, special, fmt::format("\\{}", special));
      }
      word +=
          fmt::format(R"("${{{}{}}}")", piece.variable, piece.has_default ? fmt::format(R"(:-"{}")", fallback) : "");
    }
    return word.empty() ? "''" : word;
  }

  Json through_shell(const std::string& command) {
    const bool starts_in_plugin = emission_.is_plugin() && needs_plugin_;
    std::string script = starts_in_plugin ? std::string(bundle::kPluginServerLauncher)
                                          : bundle::project_server_launcher(emission_.name());
    if (needs_data_) {
      script += fmt::format(R"(export CLAUDE_PLUGIN_DATA="{}"; (umask 077 && mkdir -p "$CLAUDE_PLUGIN_DATA"); )",
                            model::shared_data_folder(emission_.name()));
      note_variable("XDG_DATA_HOME");
    }
    const Strings words = bundle::server_words(
        script + command, bundle::descriptor_path(emission_.name(), emission_.vocabulary.layout).str());
    Json table = {{"command", words.front()}, {"args", Strings(words.begin() + 1, words.end())}};
    if (starts_in_plugin) {
      table["cwd"] = ".";
      emission_.record(server_.origin, server_.item, Fate::approximated, "",
                       "As a plugin it starts in the plugin's folder, the only way to reach its files.",
                       "It cannot tell the project from its working folder.");
    }
    return table;
  }

  Emission& emission_;
  const model::McpServer& server_;
  Strings passed_;
  bool expands_ = false;
  bool needs_plugin_ = false;
  bool needs_project_ = false;
  bool needs_data_ = false;
};

/// `text` with each variable as its default, or empty if one has none.
std::optional<std::string> with_defaults(Emission& emission, const model::McpServer& server, const std::string& text,
                                         const std::string& what) {
  std::string filled;
  for (const ValuePiece& piece : pieces_of(text, emission.pack)) {
    if (!piece.variable.empty()) {
      const std::string cause = fmt::format("Codex cannot put `{}` into {}", piece.variable, what);
      emission.record(server.origin, server.item, Fate::approximated, "", cause + ".",
                      piece.has_default ? "Its default is always used." : "It is left out.");
      if (!piece.has_default) {
        emission.diagnostics.warning(
            {.code = "unsupported-server",
             .place = server.origin,
             .message = fmt::format("{} of `{}`, so that is left out", cause, server.name),
             .hint = "give the variable a default, or let one variable hold a header's whole value"});
        return std::nullopt;
      }
    }
    filled += piece.text;
  }
  return filled;
}

Json remote_table(Emission& emission, const model::McpServer& server) {
  const auto url = with_defaults(emission, server, server.url, "the address");
  if (!url) {
    emission.record(server.origin, server.item, Fate::dropped, "");
    return {};
  }
  Json table = {{"url", *url}};
  for (const auto& [name, value] : server.headers) {
    const std::vector<ValuePiece> pieces = pieces_of(value, emission.pack);
    const bool ends_in_variable = !pieces.empty() && !pieces.back().variable.empty() && pieces.back().text.empty();
    if (ends_in_variable && pieces.size() == 1) {
      table["env_http_headers"][name] = pieces.back().variable;
    } else if (ends_in_variable && pieces.size() == 2 && to_lower(name) == "authorization" &&
               to_lower(pieces.front().text) == "bearer ") {
      table["bearer_token_env_var"] = pieces.back().variable;
    } else if (const auto filled = with_defaults(emission, server, value, fmt::format("the header `{}`", name))) {
      table["http_headers"][name] = *filled;
    }
  }
  return table;
}

Json studio_table(const Emission& emission) {
  const bundle::Layout layout = emission.vocabulary.layout;
  const Strings words = bundle::server_words(bundle::studio_server_script(emission.name(), layout),
                                             bundle::descriptor_path(emission.name(), layout).str());
  return {{"command", words.front()},
          {"args", Strings(words.begin() + 1, words.end())},
          {"env_vars", Strings{"CODEX_HOME"}}};
}

void hide_denied_tools(const model::Pack& pack, const model::McpServer& server, Json& table) {
  for (const model::Permission& rule : pack.permissions) {
    if (const std::string tool = hidden_tool(pack, server, rule); !tool.empty()) {
      table["disabled_tools"].push_back(tool);
    }
  }
}

}  // namespace

std::string hidden_tool(const model::Pack& pack, const model::McpServer& server, const model::Permission& rule) {
  const std::string lead = fmt::format("mcp__{}__", server.claude_name);
  const bool is_denied = rule.decision == model::Decision::deny && rule.tool.starts_with(lead) && rule.pattern.empty();
  std::string tool = is_denied && !contains(rule.tool, "*") ? rule.tool.substr(lead.size()) : "";
  const auto calls_it = [&](const model::Hook& hook) { return hook.server_call && hook.server_call->tool == tool; };
  return std::ranges::any_of(pack.hooks, calls_it) ? "" : tool;
}

bool is_studio_server(const model::McpServer& server) {
  return server.command + " " + join(server.args, " ") == fmt::format("{} serve", model::kStudioCommand);
}

Json server_table(Emission& emission) {
  Json servers = Json::object();
  const model::PackScripts scripts(emission.pack);
  for (const model::McpServer& server : emission.pack.servers) {
    Json table = is_studio_server(server) ? studio_table(emission)
                 : server.url.empty()     ? LocalServer(emission, server).table(scripts)
                                          : remote_table(emission, server);
    if (!table.is_null()) {
      table.update(server.codex_keys.empty() ? Json::object() : Json::parse(server.codex_keys));
      hide_denied_tools(emission.pack, server, table);
      servers[server.name] = std::move(table);
      emission.record(server.origin, server.item, Fate::rewritten, bundle::kConfigFile,
                      "It is written in Codex's keys.");
    }
  }
  return servers;
}

}  // namespace ccgs::emit
