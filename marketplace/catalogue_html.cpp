#include "marketplace/catalogue_html.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <vector>

#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

void append_line(std::string& html, std::string_view line) {
  for (const char c : line) {
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'') {
      html += fmt::format("&#{};", static_cast<int>(c));
    } else {
      html += c;
    }
  }
}

/// Controls are spelt out, since a direction control could make a command read as another.
void append_text(std::string& html, std::string_view text) {
  for (const std::string_view line : split(text, '\n')) {
    append_line(html, printable(line));
    html += '\n';
  }
  html.pop_back();
}

bool is_present(const Json& value) {
  return value.is_string() ? !value.get_ref<const std::string&>().empty()
                           : !value.empty() && value != false && value != 0;
}

class Renderer {
 public:
  std::string html;

  void render(std::string_view page, const Json& scope) {
    scopes_.push_back(&scope);
    for (std::size_t open = page.find("{{"); open != std::string_view::npos; open = page.find("{{")) {
      html += page.substr(0, open);
      page.remove_prefix(open + 2);
      const std::string_view tag = take_until(page, "}}");
      if (tag.starts_with('#') || tag.starts_with('^')) {
        section(tag, take_until(page, fmt::format("{{{{/{}}}}}", tag.substr(1))));
      } else if (tag.starts_with('&')) {
        html += find(tag.substr(1)).get_ref<const std::string&>();
      } else {
        const Json& value = find(tag);
        append_text(html, value.is_string() ? value.get<std::string>() : value.dump());
      }
    }
    html += page;
    scopes_.pop_back();
  }

 private:
  static std::string_view take_until(std::string_view& page, std::string_view end) {
    const std::size_t at = page.find(end);
    if (at == std::string_view::npos) {
      throw std::logic_error(fmt::format("the page's template lacks a `{}`", end));
    }
    const std::string_view taken = page.substr(0, at);
    page.remove_prefix(at + end.size());
    return taken;
  }

  void section(std::string_view tag, std::string_view body) {
    const Json& value = find(tag.substr(1));
    if (is_present(value) == tag.starts_with('^')) {
      return;
    }
    if (tag.starts_with('#') && value.is_array()) {
      for (const Json& item : value) {
        render(body, item);
      }
    } else {
      render(body, value);
    }
  }

  [[nodiscard]] const Json& find(std::string_view key) const {
    if (key == ".") {
      return *scopes_.back();
    }
    const std::string name(key);
    for (std::size_t depth = scopes_.size(); depth > 0; --depth) {
      const Json& scope = *scopes_[depth - 1];
      if (const auto found = scope.find(name); found != scope.end()) {
        return *found;
      }
    }
    throw std::logic_error(fmt::format("the page has no value for `{}`", key));
  }

  std::vector<const Json*> scopes_;
};

}  // namespace

std::string render_html(std::string_view page, const Json& data) {
  Renderer renderer;
  renderer.render(page, data);
  return std::move(renderer.html);
}

}  // namespace ccgs::marketplace
