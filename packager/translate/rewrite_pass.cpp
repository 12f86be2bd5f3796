#include "translate/rewrite_pass.h"

#include <algorithm>
#include <utility>

namespace ccgs::translate {
namespace {

constexpr std::size_t kLongestLine = 2048;

}  // namespace

std::string_view RewritePass::lead_of(std::size_t offset) const {
  const std::size_t size = std::min(offset, kLongestLine);
  return start_of_line(text.substr(offset - size), size);
}

std::string_view RewritePass::rest_from(std::size_t offset) const {
  return rest_of_line(text.substr(offset, kLongestLine), 0);
}

const CodeMap& RewritePass::code() {
  if (!code_) {
    code_ = kind == TextKind::markdown ? CodeMap(text) : CodeMap();
  }
  return *code_;
}

const Code* RewritePass::code_at(std::size_t offset) { return code().at(offset); }

std::vector<std::size_t> RewritePass::authors_words(const Strings& words) {
  std::vector<std::size_t> found;
  for (const std::string& word : words) {
    std::optional<Strings> patched;  // the lines with this word, once the text turns out to have it
    for_each(word, [&](std::size_t begin) {
      if (!patched) {
        patched = items_where(vocabulary.patched_lines, [&](const std::string& line) { return contains(line, word); });
      }
      const std::string_view lead = lead_of(begin);
      if (!splits_word(begin, word) &&
          !contains_any(text.substr(begin - lead.size(), lead.size() + rest_from(begin).size()), *patched)) {
        found.push_back(begin);
      }
    });
  }
  std::ranges::sort(found);
  return found;
}

bool RewritePass::splits_word(std::size_t begin, std::string_view words) const {
  return (is_word(words.front()) && is_word(at(begin - 1))) ||
         (is_word(words.back()) && is_word(at(begin + words.size())));
}

bool RewritePass::may_hold(std::string_view needle) {
  constexpr std::size_t kHashes = 1U << 15U;
  constexpr std::size_t kShortText = 512;
  if (needle.size() < 3 || text.size() < kShortText) {
    return true;
  }
  const auto roll = [](std::size_t hash, char c) { return ((hash << 5U) ^ static_cast<unsigned char>(c)) % kHashes; };
  if (triples_.empty()) {
    triples_.resize(kHashes);
    unsigned char* const seen = triples_.data();
    std::size_t hash = 0;
    for (const char c : text) {
      hash = roll(hash, c);
      seen[hash] = 1;
    }
  }
  std::size_t hash = roll(roll(0, needle[0]), needle[1]);
  return std::ranges::all_of(needle.substr(2), [&](char c) {
    hash = roll(hash, c);
    return triples_[hash] != 0;
  });
}

bool RewritePass::in_span(std::size_t offset) {
  const Code* code = code_at(offset);
  return code != nullptr && !code->is_block;
}

bool RewritePass::in_fence(std::size_t offset) { return code_at(offset) != nullptr && !in_span(offset); }

bool RewritePass::in_program(std::size_t offset) {
  static const Strings kProse = {"", "markdown", "md", "text", "txt", "plaintext", "yaml", "yml", "mermaid"};
  const Code* code = code_at(offset);
  return code != nullptr && !has_item(kProse, code->language);
}

bool RewritePass::in_url(std::size_t offset) const {
  constexpr std::size_t kLongestUrl = 2048;
  const std::size_t from = offset > kLongestUrl ? offset - kLongestUrl : 0;
  const std::string_view before = text.substr(from, offset - from);
  const std::string_view word = before.substr(before.find_last_of(" \t\n(\"'`<") + 1);
  // With no host, as in `res://.claude/x`, a scheme stands for the project's root.
  return contains(word, "://") && !word.ends_with("://") && !contains(word, "file://$");
}

bool RewritePass::is_replaced(std::size_t offset) const {
  const auto next = edits_.upper_bound(offset);
  return next != edits_.begin() && std::prev(next)->second.end > offset;
}

bool RewritePass::replace(std::size_t begin, std::size_t end, std::string replacement) {
  const auto next = edits_.lower_bound(begin);
  if (is_stopped(begin) || (next != edits_.end() && (next->first < end || next->first == begin)) ||
      (next != edits_.begin() && std::prev(next)->second.end > begin)) {
    return false;
  }
  edits_.emplace_hint(next, begin, Edit{end, std::move(replacement), rule});
  return true;
}

void RewritePass::apply_edits() {
  std::string changed;
  std::size_t copied = 0;
  changed.reserve(text.size() + text.size() / 8);
  std::map<std::size_t, std::size_t> new_begins;
  for (const auto& [begin, edit] : edits_) {
    changed.append(text.substr(copied, begin - copied));
    new_begins.emplace_hint(new_begins.end(), begin, changed.size());
    changed.append(edit.text);
    copied = edit.end;
  }
  changed.append(text.substr(copied));
  // An edge inside an edit moves out to that edit's own.
  const auto moved = [&](std::size_t edge, bool is_end) {
    const auto next = edits_.lower_bound(edge);
    if (next == edits_.begin()) {
      return edge;
    }
    const auto& [begin, edit] = *std::prev(next);
    const std::size_t new_end = new_begins.at(begin) + edit.text.size();
    return edge >= edit.end ? new_end + edge - edit.end : is_end ? new_end : new_begins.at(begin);
  };
  for (NamedPath& path : result.paths) {
    path.begin = moved(path.begin, false);
    path.end = moved(path.end, true);
  }
  if (result.trace) {
    for (Change& change : result.trace->changes) {
      change = {change.rule, moved(change.begin, false), moved(change.end, true)};
    }
    for (const auto& [begin, edit] : edits_) {
      if (text.substr(begin, edit.end - begin) != edit.text) {
        result.trace->changes.push_back({edit.rule, new_begins.at(begin), new_begins.at(begin) + edit.text.size()});
      }
    }
  }
  if (!held.is_empty()) {
    held.follow([&](std::size_t edge) { return moved(edge, false); });
    // A later round must finish what this one spelt out.
    for (const auto& [begin, edit] : edits_) {
      held.release(new_begins.at(begin), new_begins.at(begin) + edit.text.size());
    }
  }
  result.text = std::move(changed);
  text = result.text;
  edits_.clear();
  triples_.clear();
  code_.reset();
}

}  // namespace ccgs::translate
