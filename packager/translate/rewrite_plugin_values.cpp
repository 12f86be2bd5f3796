// A plugin's options, and the names of servers' tools.
#include <fmt/core.h>

#include "model/plugin_values.h"
#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

/// There a shell would print quotes.
bool in_here_document(std::string_view before) {
  const std::size_t opening = before.rfind("<<");
  return opening != std::string_view::npos && !before.substr(0, opening).ends_with('<') &&
         contains(before.substr(opening), "\n");
}

}  // namespace

void rewrite_options_in_text(RewritePass& pass) {
  // Claude Code fills them in nowhere else.
  if (pass.source.speaker != Speaker::skill && pass.source.speaker != Speaker::agent) {
    return;
  }
  const model::Pack& pack = *pass.source.pack;
  pass.for_each(model::kOptionOpening, [&](std::size_t begin) {
    const auto use = model::option_at(pass.text, begin);
    if (!use || !pack.options.contains(use->key)) {
      return;
    }
    const std::string variable = model::option_variable(use->key);
    if (pack.options.at(use->key).is_secret) {
      pass.replace(begin, use->end, fmt::format("<secret option {}, which only hooks and servers get>", use->key));
    } else if (pack.environment.contains(variable)) {
      pass.replace(begin, use->end, pack.environment.at(variable));
    } else if (pass.replace(begin, use->end, fmt::format("${{{}}}", variable))) {
      pass.result.notes.insert("options");
    }
  });
}

/// The command holds the variable and never the value, so no shell reads the value as syntax.
void rewrite_options_in_command(RewritePass& pass) {
  pass.for_each(model::kOptionOpening, [&](std::size_t begin) {
    const auto use = model::option_at(pass.text, begin);
    if (!use) {
      return;
    }
    const std::string_view before = pass.text.substr(0, begin);
    const Quoting quoting = quoting_after(before);
    std::string word = fmt::format("${{{}-}}", model::option_variable(use->key));
    if (quoting == Quoting::single_quotes) {
      word = fmt::format(R"('"{}"')", word);
    } else if (quoting == Quoting::none && !in_here_document(before)) {
      word = fmt::format(R"("{}")", word);
    }
    pass.replace(begin, use->end, word);
  });
}

void rewrite_server_tools(RewritePass& pass) {
  static const std::vector<model::McpServer> kNoServers;
  const auto& servers = pass.source.pack == nullptr ? kNoServers : pass.source.pack->servers;
  pass.for_each("mcp__", [&](std::size_t begin) {
    if (is_word_or_dash(pass.at(begin - 1)) || pass.in_url(begin)) {
      return;
    }
    // Two dashes are a sentence's, and end the name.
    std::string_view name = leading_run(pass.rest_from(begin), is_word_or_dash);
    name = name.substr(0, name.find("--"));
    if (const std::string renamed = model::codex_tool_name(name, servers); renamed != name) {
      pass.replace(begin, begin + name.size(), renamed);
    }
  });
}

}  // namespace ccgs::translate
