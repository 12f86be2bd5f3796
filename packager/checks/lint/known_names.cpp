#include "lint/known_names.h"

#include <nlohmann/json.hpp>

#include "embedded/embedded.h"
#include "util/toml.h"

namespace ccgs::lint {

const KnownNames& known_names() {
  static const KnownNames kNames = [] {
    const Json table = parse_toml(embedded::text("tables/lint.toml"), "builtin:tables/lint.toml");
    const auto words = [&](const char* key) { return split_list(table.at(key).get<std::string>(), " \n"); };
    return KnownNames{words("commands"), words("agents"),          words("folders"),        words("web_words"),
                      words("tools"),    words("code_like_tools"), words("word_like_tools")};
  }();
  return kNames;
}

}  // namespace ccgs::lint
