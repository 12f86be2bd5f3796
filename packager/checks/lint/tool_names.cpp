#include "lint/tool_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "lint/known_names.h"
#include "translate/hosts.h"
#include "util/markdown.h"
#include "util/text.h"

namespace ccgs::lint {
namespace {

constexpr std::string_view kPluginTool = "mcp__plugin_";

/// The parts of a page that translation leaves as they are.
class KeptText {
 public:
  explicit KeptText(const TranslatedPage& page) {
    if (page.trace == nullptr) {
      ends_.emplace(0, page.text.size());
      return;
    }
    const std::string_view after = page.trace->after;
    std::vector<translate::Change> changes = page.trace->changes;
    std::ranges::sort(changes, {}, &translate::Change::begin);
    changes.push_back({"", after.size(), after.size()});
    // A change has its range in the result, and what lies between two is in the source in the same order.
    std::size_t in_source = page.text.size() - page.trace->before.size();
    std::size_t in_result = 0;
    for (const translate::Change& change : changes) {
      const std::string_view part = after.substr(in_result, change.begin - std::min(change.begin, in_result));
      if (const std::size_t at = page.text.find(part, in_source); at != std::string_view::npos && !part.empty()) {
        in_source = at + part.size();
        ends_.emplace(at, in_source);
      }
      in_result = std::max(in_result, change.end);
    }
  }

  [[nodiscard]] bool holds(std::size_t begin, std::size_t end) const {
    const auto next = ends_.upper_bound(begin);
    return next != ends_.begin() && std::prev(next)->second >= end;
  }

 private:
  std::map<std::size_t, std::size_t> ends_;  // by the start of each part
};

Diagnostic left_over(std::string_view name, Place place) {
  const bool is_mcp = name.starts_with(kPluginTool);
  return {
      .code = "claude-tool",
      .place = std::move(place),
      .message = fmt::format(fmt::runtime(is_mcp ? "Codex has no tool `{}`: it leaves `plugin_PLUGIN_` out of the name"
                                                 : "Codex has no `{}` tool"),
                             name),
      .hint = is_mcp ? "name the server and its tool in words, or use a `[[rewrite]]` to `mcp__SERVER__TOOL`"
                     : "say what to do in words that fit any host, add \"in Claude Code\", or use a `[[rewrite]]`",
      .severity = Severity::warning};
}

class ToolFinder {
 public:
  explicit ToolFinder(const TranslatedPage& page) : page_(page), text_(page.text) {}

  std::vector<Diagnostic> run() {
    std::vector<std::string_view> words = candidates();
    if (words.empty()) {
      return {};
    }
    const CodeMap code(text_);
    std::erase_if(words, [&](std::string_view word) {
      return is_in_sample(code.at(offset_in(text_, word))) || is_identifier(word);
    });
    const bool names_sure_tool =
        std::ranges::any_of(words, [](std::string_view word) { return has_item(known_names().tools, word); });
    const KeptText kept(page_);
    const translate::OtherHostText other_hosts(text_.substr(page_.body), translate::TextKind::markdown);
    std::vector<Diagnostic> found;
    std::set<std::string_view> seen;
    for (const std::string_view word : words) {
      const std::size_t at = offset_in(text_, word);
      if (is_tool(word, names_sure_tool) && !is_forbidden(word) && kept.holds(at, at + word.size()) &&
          !other_hosts.holds(at - page_.body) && seen.insert(word).second) {
        found.push_back(left_over(word, {page_.name, line_of(at)}));
      }
    }
    return found;
  }

 private:
  static constexpr std::size_t kReach = 200;

  /// A program has names of its own, and a block of Markdown or JSON shows some other file.
  static bool is_in_sample(const Code* code) {
    return code != nullptr && code->is_block &&
           !has_item({"", "text", "txt", "plaintext", "yaml", "yml"}, code->language);
  }

  /// The words of the body that are spelt as a tool is.
  std::vector<std::string_view> candidates() {
    std::vector<std::string_view> words;
    for (std::size_t at = page_.body; at < text_.size(); ++at) {
      const std::string_view word = leading_run(text_.substr(at), is_word_or_dash);
      at += word.size();
      if (word.starts_with(kPluginTool) ? contains(word.substr(kPluginTool.size()), "__")
                                        : !word.empty() && is_upper(word.front()) && is_listed_tool(word)) {
        words.push_back(word);
        if (ends_with_any(before(word), {"class ", "interface ", "struct ", "function ", "const ", "def ", "func "})) {
          declared_.insert(word);
        }
      }
    }
    return words;
  }

  static bool is_listed_tool(std::string_view word) {
    const KnownNames& names = known_names();
    return has_item(names.tools, word) || has_item(names.code_like_tools, word) ||
           has_item(names.word_like_tools, word);
  }

  [[nodiscard]] std::string_view before(std::string_view word) const {
    const std::size_t size = std::min(offset_in(text_, word), kReach);
    return start_of_line(text_.substr(offset_in(text_, word) - size), size);
  }

  [[nodiscard]] std::string_view after(std::string_view word) const {
    return rest_of_line(text_.substr(offset_in(text_, word) + word.size(), kReach), 0);
  }

  [[nodiscard]] bool is_identifier(std::string_view word) const {
    const std::string_view rest = after(word);
    const bool has_member = rest.size() > 1 && rest.front() == '.' && is_letter(rest[1]);
    return declared_.contains(word) || has_member || ends_with_any(before(word), {".", "::", "->", "<", "</", "#"});
  }

  /// A model obeys "do not use it" without the tool too.
  [[nodiscard]] bool is_forbidden(std::string_view word) const {
    const std::string lead = replace_all(replace_all(to_lower(before(word)), "`", ""), " the ", " ");
    return ends_with_any(lead, {"not use ", "not call ", "n't use ", "n't call ", "never use ", "never call "});
  }

  [[nodiscard]] bool is_tool(std::string_view word, bool names_sure_tool) const {
    const std::string_view lead = before(word);
    const std::string_view rest = after(word);
    const std::string_view next = rest.substr(rest.starts_with('`') ? 1 : 0);
    const bool is_called_tool = next.starts_with(' ') && leading_run(next.substr(1), is_word_or_dash) == "tool";
    if (has_item(known_names().word_like_tools, word)) {
      return is_called_tool && ends_with_any(lead, {"`", "the ", "The "});
    }
    return !has_item(known_names().code_like_tools, word) || is_called_tool || names_sure_tool ||
           contains_any(to_lower(lead) + to_lower(rest), {"teammate", "subagent"});
  }

  /// Offsets come in order.
  int line_of(std::size_t offset) {
    line_ += line_at(text_.substr(counted_to_), offset - counted_to_) - 1;
    counted_to_ = offset;
    return line_;
  }

  const TranslatedPage& page_;
  std::string_view text_;
  std::set<std::string_view> declared_;  // by the page's own code
  int line_ = 1;
  std::size_t counted_to_ = 0;
};

}  // namespace

std::vector<Diagnostic> left_over_tools(const TranslatedPage& page) { return ToolFinder(page).run(); }

}  // namespace ccgs::lint
