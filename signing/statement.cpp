#include "signing/statement.h"

#include <fmt/core.h>

#include <charconv>
#include <set>

#include "util/text.h"

namespace ccgs::signing {
namespace {

std::string escaped(std::string_view value) {
  std::string text;
  for (const char c : value) {
    const auto byte = static_cast<unsigned char>(c);
    text += byte <= ' ' || byte > '~' || c == '%' ? fmt::format("%{:02X}", byte) : std::string(1, c);
  }
  return text;
}

std::string unescaped(std::string_view text) {
  std::string value;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_escape = text.size() >= 3 && text.front() == '%' &&
                           std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    value += is_escape ? static_cast<char>(byte) : text.front();
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return value;
}

std::string_view value_of(std::string_view field) { return field.substr(field.find(':') + 1); }

}  // namespace

std::string comment_text(const Statement& statement) {
  std::string text = "ccgs-pack file:" + escaped(statement.file);
  for (const PackVersion& named : std::set(statement.packs.begin(), statement.packs.end())) {
    text += fmt::format(" pack:{} version:{}", escaped(named.pack), escaped(named.version));
  }
  return text;
}

std::optional<Statement> parse_statement(std::string_view comment) {
  if (comment.starts_with("timestamp:")) {
    const auto fields = split(comment, '\t');
    if (fields.size() > 1 && fields[1].starts_with("file:")) {
      return Statement{.file = std::string(value_of(fields[1]))};
    }
  }
  if (!comment.starts_with("ccgs-pack file:")) {
    return std::nullopt;
  }
  const auto fields = split(comment, ' ');
  Statement statement{.file = unescaped(value_of(fields[1]))};
  for (const std::string_view field : fields) {
    if (field.starts_with("pack:")) {
      statement.packs.push_back({.pack = unescaped(value_of(field))});
    } else if (field.starts_with("version:") && !statement.packs.empty()) {
      statement.packs.back().version = unescaped(value_of(field));
    }
  }
  return statement;
}

}  // namespace ccgs::signing
