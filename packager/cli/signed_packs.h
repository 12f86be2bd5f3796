#pragma once

#include <vector>

#include "cli/command.h"
#include "signing/statement.h"

namespace ccgs::cli {

[[nodiscard]] inline Json packs_json(const std::vector<signing::PackVersion>& packs) {
  Json list = Json::array();
  for (const signing::PackVersion& named : packs) {
    list.push_back({{"pack", named.pack}, {"version", named.version}});
  }
  return list;
}

/// The packs as " (ccgs 1.0.0, tools 2.1.0)", or nothing.
[[nodiscard]] inline std::string packs_suffix(const std::vector<signing::PackVersion>& packs) {
  Strings names;
  for (const signing::PackVersion& named : packs) {
    names.push_back(named.pack + " " + named.version);
  }
  return names.empty() ? "" : " (" + join(names, ", ") + ")";
}

}  // namespace ccgs::cli
