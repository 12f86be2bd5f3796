// The input is one rule of settings.json, such as `Bash(git push *)`. It is denied, asked for and allowed.
#include <nlohmann/json.hpp>

#include "claude/reader.h"
#include "emit/emit.h"
#include "fuzz.h"
#include "os/source_tree.h"
#include "util/json.h"
#include "util/text.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs {
namespace {

/// Codex refuses a whole file of rules over one that is malformed.
void check_exec_rules(std::string_view rules) {
  for (const std::string_view line : split_lines(rules)) {
    if (line.empty() || line.starts_with("# ") || line == "prefix_rule(" || line == ")") {
      continue;
    }
    require(line.starts_with("    ") && contains(line, " = ") && line.ends_with(','), "a rule's text stays text");
    const std::string_view literal = line.substr(line.find(" = ") + 3);
    const Json value = parse_json(literal.substr(0, literal.size() - 1), "rules");
    require(!value.empty(), "a rule has a word");
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const Json rules = Json::array({decode_text(input, "rule")});
  const Json permissions = {{"permissions", {{"deny", rules}, {"ask", rules}, {"allow", rules}}}};
  os::SourceTree source(FileTree{{RelPath(".claude/settings.json"), File(json_text(permissions))}});
  model::Settings settings;
  settings.identity.name = "kit";
  settings.allow_rules = true;
  settings.deny_reads = input.size() % 2 == 0;
  Diagnostics diagnostics;
  const claude::PackRoot root = claude::find_roots(source, "kit", "auto", diagnostics).all.at(0);
  const model::Pack pack = claude::read_pack(source, root, settings, "", diagnostics);
  require(pack.permissions.size() == 3 || !diagnostics.all().empty(), "a rule is kept or reported");

  const FileTree project = emit::emit(pack, settings, bundle::Layout::loose, diagnostics).project;
  unrefused("the emitted files parse", [&] {
    if (const File* config = find_file(project, RelPath(bundle::kConfigFile))) {
      static_cast<void>(parse_toml(config->bytes(), "config.toml"));
    }
    if (const File* exec_rules = find_file(project, RelPath(bundle::kExecRulesFile))) {
      check_exec_rules(exec_rules->bytes());
    }
  });
}

}  // namespace ccgs
