#include "lint/sarif.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "util/json.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::lint {
namespace {

std::string uri_of(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    uri += is_word(c) || contains("-.~/", {&c, 1}) ? std::string(1, c)
                                                   : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

/// SARIF reads `{0}` as a placeholder and `[a](b)` as a link.
Json message_of(const Diagnostic& diagnostic) {
  std::string text = printable(diagnostic.message);
  for (const std::string& note : diagnostic.notes) {
    text += "\n" + printable(note);
  }
  text += diagnostic.hint.empty() ? "" : "\nHint: " + printable(diagnostic.hint);
  return {{"text", replace_all(replace_all(replace_all(text, "{", "{{"), "}", "}}"), "](", "\\](")}};
}

Json rule_of(const Diagnostic& diagnostic) {
  const Json meaning = {{"text", codes::find(diagnostic.code.str())->meaning}};
  return {{"id", diagnostic.code.str()},
          {"shortDescription", meaning},
          {"fullDescription", meaning},
          {"help", meaning},
          {"defaultConfiguration", {{"level", name_of(diagnostic.severity)}}}};
}

}  // namespace

std::string sarif_text(const std::vector<SarifResult>& results, const std::string& tool_version) {
  Strings ids;
  Json rules = Json::array();
  Json listed = Json::array();
  for (const auto& [diagnostic, location] : results) {
    if (!has_item(ids, diagnostic.code.str())) {
      ids.push_back(diagnostic.code.str());
      rules.push_back(rule_of(diagnostic));
    }
    const Json physical = {{"artifactLocation", {{"uri", uri_of(location.file)}, {"uriBaseId", "%SRCROOT%"}}},
                           {"region", {{"startLine", std::max(location.line, 1)}}}};
    listed.push_back({{"ruleId", diagnostic.code.str()},
                      {"ruleIndex", std::ranges::find(ids, diagnostic.code.str()) - ids.begin()},
                      {"level", name_of(diagnostic.severity)},
                      {"message", message_of(diagnostic)},
                      {"locations", Json::array({{{"physicalLocation", physical}}})}});
  }
  const Json driver = {{"name", "ccgs-pack"}, {"version", tool_version}, {"rules", rules}};
  const Json run = {{"tool", {{"driver", driver}}}, {"results", listed}};
  return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}});
}

}  // namespace ccgs::lint
