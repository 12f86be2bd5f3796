// Hooks run outside the sandbox, so its closed network does not stop them. The report names each that uses one.
#include <fmt/core.h>

#include <algorithm>

#include "emit/emission.h"
#include "model/hook_scripts.h"
#include "translate/script_reach.h"

namespace ccgs::emit {
namespace {

/// A guard also names `curl`, in the pattern by which it refuses that.
bool runs(std::string_view line, std::string_view program) {
  static const Strings kOpenings = {"(",    "|",    ";",  "&",    "{",     "!",      "if",
                                    "then", "else", "do", "exec", "nohup", "command"};
  constexpr std::size_t kLongestLine = 1000;
  line = line.substr(0, kLongestLine);
  for (std::size_t at = line.find(program); at != std::string_view::npos; at = line.find(program, at + 1)) {
    const std::string_view before = trim(line.substr(0, at));
    const bool has_limit = before.substr(0, before.rfind(' ')).ends_with("timeout");
    if ((before.empty() || has_limit || ends_with_any(before, kOpenings)) &&
        translate::quoting_after(before) == translate::Quoting::none) {
      return true;
    }
  }
  return false;
}

bool uses_network(std::string_view line) {
  static const Strings kPrograms = {"curl ", "wget ", "git fetch", "git pull", "git ls-remote", "gh api ", "npm view "};
  static const Strings kCalls = {" fetch(",  "https.get(",    "https.request(", "axios.",
                                 "urlopen(", "requests.get(", "requests.post(", "httpx."};
  return contains_any(line, kCalls) ||
         std::ranges::any_of(kPrograms, [&](const std::string& program) { return runs(line, program); });
}

void report_use(Emission& emission, std::string_view script, const Place& origin, const std::string& item) {
  const std::vector<std::string_view> lines = translate::code_lines(script);
  const auto use = std::ranges::find_if(lines, uses_network);
  if (use == lines.end()) {
    return;
  }
  constexpr std::size_t kMostHosts = 10;
  Strings hosts;
  for (const std::string_view line : lines) {
    const std::size_t scheme = line.find("://");
    const std::string_view rest = scheme == std::string_view::npos ? "" : line.substr(scheme + 3);
    const std::string_view place = rest.substr(0, rest.find_first_of("/ \"'`)?"));
    const std::string_view host = place.substr(place.rfind('@') + 1);
    if (hosts.size() < kMostHosts && contains(host, ".") && !contains(host, "$") && !has_item(hosts, host) &&
        (uses_network(line) || !contains_any(line, {"echo ", "print", "log("}))) {
      hosts.emplace_back(host);
    }
  }
  const Place place{origin.file, origin.line > 0 ? origin.line : line_at(script, offset_in(script, *use))};
  const std::string what = "uses the network" + (hosts.empty() ? "" : ", to reach " + code_list(hosts));
  emission.record(place, item, model::Fate::carried, "", fmt::format("A hook runs this, and it {}.", what),
                  "Hooks run outside the sandbox, so Codex does not ask first.");
  emission.diagnostics.note({.code = "hook-network", .place = place, .message = "a hook runs this, and it " + what});
}

}  // namespace

void report_hook_network(Emission& emission) {
  for (const model::Hook& hook : emission.pack.hooks) {
    report_use(emission, hook.command, hook.origin, hook.item + " network");
  }
  const model::PackScripts scripts(emission.pack);
  for (const model::Script* script : scripts.reached_from(list_of(emission.pack.hooks, &model::Hook::command))) {
    report_use(emission, script->text, {script->file}, "network");
  }
}

}  // namespace ccgs::emit
