#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "claude/assets.h"
#include "claude/named_files.h"
#include "claude/unique_names.h"

namespace ccgs::claude {
namespace {

/// A later server of the same key replaces the earlier one. Two keys that only Codex's rules make one name both stay.
void add_server(Reading& reading, model::McpServer server, const std::string& key) {
  auto& servers = reading.pack.servers;
  const auto earlier = std::ranges::find(servers, server.name, &model::McpServer::name);
  if (earlier != servers.end() && (earlier->item == key || earlier->item == "mcpServers." + key)) {
    reading.pack.report.record({.place = earlier->origin,
                                .item = earlier->item,
                                .fate = model::Fate::dropped,
                                .reason = fmt::format("The one in {} replaces it.", server.origin.file),
                                .risk = "None; Claude Code uses the later one too."});
    servers.erase(earlier);
  } else if (earlier != servers.end()) {
    const std::string renamed = model::plain_name(server.name + "-" + sha256_hex(key).substr(0, 6));
    reading.diagnostics.warning(
        {.code = "duplicate-name",
         .place = server.origin,
         .message = fmt::format("`{}` is taken, so this one is named `{}`", server.name, renamed),
         .hint = "rename one of the two to choose the name yourself",
         .notes = {"the other is at " + earlier->origin.str()}});
    server.name = renamed;
  }
  servers.push_back(std::move(server));
}

/// Claude Code puts a plugin's name before its servers', and `_` for what a tool's name cannot hold.
std::string claude_name_of(const Reading& reading, const std::string& key) {
  std::string name = reading.root.is_plugin ? fmt::format("plugin_{}_{}", reading.source_name, key) : key;
  std::ranges::replace_if(name, [](char c) { return !is_word_or_dash(c); }, '_');
  return name;
}

bool is_switched_off(Reading& reading, const CheckedField& server) {
  if (parse_bool(server["disabled"].text()).value_or(false) || !parse_bool(server["enabled"].text()).value_or(true)) {
    return true;
  }
  const auto path = reading.root.is_plugin ? std::nullopt : reading.find(".claude/settings.json");
  // The reader of the settings reports their faults.
  return path && reading.is_wanted(*path) &&
         unless_it_fails([&] {
           const CheckedField settings = parse_claude_json(reading.source.read(*path).bytes(), path->str());
           return has_item(settings["disabledMcpjsonServers"].texts(), server.key());
         }).value_or(false);
}

/// Puts the keys that only Codex has into Claude Code's terms, which work in both layouts.
void read_codex_terms(const CheckedField& node, model::McpServer& server) {
  for (const std::string& name : node["env_vars"].texts()) {
    server.env.emplace(name, "${" + name + "}");
  }
  server.headers.merge(node["http_headers"].text_map());
  for (const auto& [header, name] : node["env_http_headers"].text_map()) {
    server.headers[header] = "${" + name + "}";
  }
  if (const std::string name = node["bearer_token_env_var"].text(); !name.empty()) {
    server.headers["Authorization"] = "Bearer ${" + name + "}";
  }
}

void read_folder(Reading& reading, const CheckedField& cwd, model::McpServer& server) {
  const std::string root = reading.root.is_plugin ? "${CLAUDE_PLUGIN_ROOT}" : "${CLAUDE_PROJECT_DIR}";
  const std::string inner = replace_all(cwd.text(), root, ".");
  server.folder = contains(inner, "${") || inner.starts_with('~') ? std::nullopt : RelPath().resolve(inner);
  cwd.require(server.folder || !reading.codex_manifest.exists(), "a folder in the plugin");
  // Codex starts a server in the session's folder, which is what a plugin means by this.
  if (!server.folder && cwd.text() != "${CLAUDE_PROJECT_DIR}") {
    reading.drop(cwd, "It is no folder of the source, so it would differ between machines.",
                 "The server starts in the session's folder.");
  }
}

void read_login(Reading& reading, const CheckedField& oauth, Json& keys) {
  constexpr int kLastPort = 65'535;
  for (const CheckedField& key : oauth.members()) {
    if (has_item({"clientId", "client_id"}, key.key()) && !contains(key.text(), "${")) {
      keys["oauth"]["client_id"] = key.text();
    } else if (has_item({"callbackPort", "callback_port"}, key.key())) {
      const int port = parse_int(key.text()).value_or(0);
      key.require(port > 0 && port <= kLastPort, "the number of a port");
      keys["oauth"]["callback_port"] = port;
    } else if (key.key() == "scopes") {
      keys["scopes"] = split_list(join(key.texts(), " "), " ,");
    } else {
      reading.drop(key, "A pack carries only a login's scopes, its port, and a client id with no variable in it.",
                   "Codex logs in without it.");
    }
  }
}

double positive_number(const CheckedField& key, const char* form) {
  const double number = key.json().is_number() ? key.json().get<double>() : parse_int(key.text()).value_or(0);
  key.require(number > 0, form);
  return number;
}

/// The keys beside those that say how to reach the server.
void read_other_keys(Reading& reading, const CheckedField& node, model::McpServer& server) {
  constexpr double kSecond = 1000;
  Json keys = Json::object();
  for (const CheckedField& key : node.members()) {
    const std::string& name = key.key();
    if (has_item({"startup_timeout_sec", "tool_timeout_sec"}, name)) {
      keys[name] = positive_number(key, "a number of seconds above 0");
    } else if (name == "timeout" && positive_number(key, "a number of milliseconds above 0") < kSecond) {
      reading.drop(key, "Claude Code ignores a limit below 1,000 milliseconds too.", std::nullopt);
    } else if (name == "timeout") {
      keys.emplace("tool_timeout_sec", positive_number(key, "") / kSecond);
    } else if (has_item({"enabled_tools", "disabled_tools"}, name) || (name == "scopes" && !server.url.empty())) {
      keys[name] = key.texts();
    } else if (name == "oauth" && key.is_object() && !server.url.empty()) {
      read_login(reading, key, keys);
    } else if (name == "cwd" && server.url.empty()) {
      read_folder(reading, key, server);
    } else if (name == "headersHelper") {
      reading.drop(key, "A pack sets no `http_headers_helper`, as Codex would run it outside the sandbox unreviewed.",
                   "The server gets none of its headers until you set that key yourself.");
    } else if (!has_item({"type", "command", "args", "env", "url", "headers", "enabled", "disabled", "env_vars",
                          "http_headers", "env_http_headers", "bearer_token_env_var"},
                         name)) {
      reading.drop(key, "A pack sets only a server's start, login and limits, and approves no tool in advance.",
                   "Codex's default applies.");
    }
  }
  server.codex_keys = keys.empty() ? "" : json_text(keys);
}

void read_server(Reading& reading, const CheckedField& node) {
  if (is_switched_off(reading, node)) {
    reading.drop(node, "The source switches this server off.", "Its tools are missing, as the source intends.");
    return;
  }
  const std::string type = to_lower(node["type"].text());
  if (type == "sse" || type == "ws") {
    reading.diagnostics.warning(
        {.code = "unsupported-server",
         .place = node.place(),
         .message = fmt::format("`{}` is left out, because Codex does not speak `{}`", node.key(), type),
         .hint = "use the server's streamable HTTP address, with `\"type\": \"http\"`"});
    reading.drop(node, "Codex speaks only stdio and streamable HTTP.", "The server's tools are missing.");
    return;
  }
  // A plugin keeps a place this way for a server that its user sets up.
  if (node["url"].exists() && node["url"].text().empty() && !node["command"].exists()) {
    reading.drop(node, "Its `url` is empty.", "The server's tools are missing until you add it to Codex.");
    return;
  }
  const bool is_accepted =
      !node.key().empty() && std::ranges::all_of(node.key(), [](char c) { return is_word(c) || c == '-'; });
  model::McpServer server{.name = is_accepted ? node.key() : accepted_name(reading, node.key(), node.place()),
                          .command = node["command"].text(),
                          .args = node["args"].texts(),
                          .env = node["env"].text_map(),
                          .url = node["url"].text(),
                          .headers = node["headers"].text_map(),
                          .item = node.path(),
                          .origin = node.place(),
                          .claude_name = claude_name_of(reading, node.key())};
  if (server.command.empty() == server.url.empty()) {
    throw node.must_be("a server with either a `command` or a `url`");
  }
  read_codex_terms(node, server);
  read_other_keys(reading, node, server);
  Strings words = {shell_quote(server.command)};
  std::ranges::transform(server.args, std::back_inserter(words), shell_quote);
  if (const auto missing = take_scripts(reading, join(words, " "))) {
    reading.diagnostics.warning(
        {.code = "missing-script",
         .place = node.place(),
         .message = fmt::format("`{}` cannot start, because `{}` is missing", server.name, *missing),
         .hint = "build or add that file before packing"});
  }
  add_server(reading, std::move(server), node.key());
}

void read_map(Reading& reading, const CheckedField& map) {
  for (const CheckedField& server : (map["mcpServers"].exists() ? map["mcpServers"] : map).members()) {
    if (server.key() != "$schema") {
      reading.diagnostics.attempt([&] { read_server(reading, server); });
    }
  }
}

}  // namespace

void read_servers(Reading& reading) {
  if (!read_codex_parts(reading, ".mcp.json", "mcpServers", read_map)) {
    reading.read_json_parts(".mcp.json", "mcpServers", read_map);
  }
}

}  // namespace ccgs::claude
