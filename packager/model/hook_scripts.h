#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/pack.h"

/// Which scripts a hook or a server runs, as far as their texts show.
namespace ccgs::model {

struct Script {
  RelPath source;
  std::string_view text;
  std::string file;  // for messages
};

/// The scripts among a pack's documents and its skills' files. The pack must outlive it.
class PackScripts {
 public:
  explicit PackScripts(const Pack& pack);

  /// Each script that one of `commands` names, or that such a script names or imports; the nearest first.
  [[nodiscard]] std::vector<const Script*> reached_from(const Strings& commands) const;
  /// Whether one of `commands`, or a script that they reach, holds `word` outside its comment lines.
  [[nodiscard]] bool mentions(const Strings& commands, std::string_view word) const;

 private:
  /// `from` is the script that holds `line`, or null for a command.
  [[nodiscard]] std::vector<const Script*> named_in(std::string_view line, const Script* from) const;
  [[nodiscard]] std::vector<const Script*> meant_by(std::string_view path, const Script* from) const;

  std::map<RelPath, Script> scripts_;
  std::multimap<std::string, RelPath, std::less<>> by_name_;
};

/// The words and the values with which a local server starts.
[[nodiscard]] Strings start_of(const McpServer& server);

}  // namespace ccgs::model
