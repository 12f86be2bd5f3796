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
void read_codex_keys(Reading& reading, const CheckedField& node, model::McpServer& server) {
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
  if (node["cwd"].exists()) {
    server.folder = RelPath().resolve(replace_all(node["cwd"].text(), "${CLAUDE_PLUGIN_ROOT}", "."));
    node["cwd"].require(server.folder.has_value(), "a folder in the plugin");
  }
  Json limits = Json::object();
  for (const CheckedField& key : node.members()) {
    if (has_item({"startup_timeout_sec", "tool_timeout_sec"}, key.key())) {
      key.require(key.json().is_number() && key.json().get<double>() > 0, "a number of seconds above 0");
      limits[key.key()] = key.json();
    } else if (has_item({"enabled_tools", "disabled_tools"}, key.key())) {
      limits[key.key()] = key.texts();
    } else if (!has_item({"type", "command", "args", "env", "url", "headers", "enabled", "disabled", "env_vars", "cwd",
                          "http_headers", "env_http_headers", "bearer_token_env_var"},
                         key.key())) {
      reading.drop(key, "A pack sets only a server's start and limits, and approves no tool in advance.",
                   "Codex's default applies.");
    }
  }
  server.codex_limits = limits.empty() ? "" : json_text(limits);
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
  if (reading.codex_manifest.exists()) {
    read_codex_keys(reading, node, server);
  }
  Strings words = {shell_quote(server.command)};
  std::ranges::transform(server.args, std::back_inserter(words), shell_quote);
  if (const auto missing = take_scripts(reading, join(words, " "))) {
    reading.diagnostics.warning(
        {.code = "missing-script",
         .place = node.place(),
         .message = fmt::format("`{}` cannot start, because `{}` is missing", server.name, *missing),
         .hint = "build or add that file before packing"});
  }
  reading.drop_other_keys(node, {"type", "command", "args", "env", "url", "headers", "disabled", "enabled"},
                          "Codex has no such key for a server.", "The server starts without it.");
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
