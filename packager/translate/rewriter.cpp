#include "translate/rewriter.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"

namespace ccgs::translate {
namespace {

bool is_prose(std::string_view language) {
  static const Strings kProse = {"", "markdown", "md", "text", "txt", "plaintext", "yaml", "yml", "mermaid"};
  return has_item(kProse, language);
}

/// No block of a programming language that `fence` opens starts before this offset.
std::size_t first_program_fence(std::string_view text, std::string_view fence) {
  std::size_t at = text.find(fence);
  while (at != std::string_view::npos) {
    const std::size_t end = std::min(text.find_first_not_of(fence, at), text.size());
    if (!is_prose(trim(rest_of_line(text, end)))) {
      break;
    }
    at = text.find(fence, end);
  }
  return at;
}

void apply_user_rewrites(RewritePass& pass) {
  for (const model::Rewrite& rule : pass.vocabulary.rewrites) {
    pass.for_each(rule.old_text, [&](std::size_t begin) {
      const std::size_t end = begin + rule.old_text.size();
      const bool splits_word = (is_word(rule.old_text.front()) && is_word(pass.at(begin - 1))) ||
                               (is_word(rule.old_text.back()) && is_word(pass.at(end)));
      if (!splits_word) {
        pass.replace(begin, end, rule.new_text);
      }
    });
  }
}

}  // namespace

std::size_t RewritePass::rarest_byte(std::string_view needle) {
  static constexpr auto kFrequency = [] {
    constexpr std::string_view kCommonFirst = " etaoinsrlcd-hupm\ng*f`y.wbv,/|:k\"SATECRDIPNLO()xMFG";
    std::array<std::size_t, 256> ranks{};
    for (std::size_t rank = kCommonFirst.size(); const char c : kCommonFirst) {
      ranks.at(static_cast<unsigned char>(c)) = rank--;
    }
    return ranks;
  }();
  const auto* const rarest =
      std::ranges::min_element(needle, {}, [](char c) { return kFrequency.at(static_cast<unsigned char>(c)); });
  return static_cast<std::size_t>(rarest - needle.begin());
}

std::size_t RewritePass::find(std::string_view needle, std::size_t anchor, std::size_t from) const {
  for (std::size_t hit = from + anchor; !needle.empty(); ++hit) {
    hit = text.find(needle[anchor], hit);
    if (hit == std::string_view::npos) {
      break;
    }
    if (text[hit - anchor] == needle.front() && text.substr(hit - anchor).starts_with(needle)) {
      return hit - anchor;
    }
  }
  return std::string_view::npos;
}

const Code* RewritePass::code_at(std::size_t offset) {
  if (!code_) {
    code_ = kind == TextKind::markdown ? CodeMap(text) : CodeMap();
  }
  return code_->at(offset);
}

// Parsing is the dearest step of a rewrite, so the next two first rule out what a glance can.

bool RewritePass::in_span(std::size_t offset) {
  constexpr std::size_t kReach = 4096;
  const std::string_view before = text.substr(0, offset).substr(offset - std::min(offset, kReach));
  const std::size_t blank = before.rfind("\n\n");
  const std::string_view paragraph = before.substr(blank == std::string_view::npos ? 0 : blank);
  const bool all_are_closed =
      !code_ && paragraph.size() < kReach && !contains(paragraph, "``") && !contains(paragraph, "\\`") &&
      std::ranges::all_of(
          split(paragraph, '\n'), [](std::string_view line) { return std::ranges::count(line, '`') % 2 == 0; });
  const Code* code = all_are_closed ? nullptr : code_at(offset);
  return code != nullptr && !code->is_block;
}

bool RewritePass::in_program(std::size_t offset) {
  if (!first_program_) {
    first_program_ = std::min(first_program_fence(text, "```"), first_program_fence(text, "~~~"));
  }
  const Code* code = offset < *first_program_ ? nullptr : code_at(offset);
  return code != nullptr && !is_prose(code->language);
}

bool RewritePass::in_url(std::size_t offset) const {
  constexpr std::size_t kLongestUrl = 2048;
  const std::size_t from = offset > kLongestUrl ? offset - kLongestUrl : 0;
  const std::string_view before = text.substr(from, offset - from);
  return contains(before.substr(before.find_last_of(" \t\n(\"'`<") + 1), "://");
}

bool RewritePass::replace(std::size_t begin, std::size_t end, std::string replacement) {
  const auto next = edits_.lower_bound(begin);
  if ((next != edits_.end() && (next->first < end || next->first == begin)) ||
      (next != edits_.begin() && std::prev(next)->second.first > begin)) {
    return false;
  }
  edits_.emplace_hint(next, begin, std::pair(end, std::move(replacement)));
  return true;
}

Rewritten RewritePass::finish() {
  std::size_t copied = 0;
  result.text.reserve(text.size() + 32 * edits_.size());
  for (const auto& [begin, edit] : edits_) {
    result.text.append(text.substr(copied, begin - copied)).append(edit.second);
    copied = edit.first;
  }
  result.text.append(text.substr(copied));
  return std::move(result);
}

Rewritten rewrite(std::string_view text, TextKind kind, const Vocabulary& vocabulary, const model::Skill* skill) {
  RewritePass pass(text, kind, vocabulary, skill);
  if (pass.is_for_model()) {
    apply_user_rewrites(pass);
    rewrite_placeholders(pass);
    rewrite_searches(pass);
    rewrite_phrases(pass);
  }
  rewrite_paths(pass);
  if (kind != TextKind::script) {
    rewrite_calls(pass);
  }
  return pass.finish();
}

std::string notes_text(const std::set<std::string>& keys, const Vocabulary& vocabulary) {
  std::string text;
  for (const auto& [key, note] : rewrite_table().notes) {
    if (keys.contains(key)) {
      text += fmt::format("- {}\n",
                          replace_all(replace_all(note, "{pack}", vocabulary.pack), "{call}", vocabulary.call("")));
    }
  }
  return text;
}

}  // namespace ccgs::translate
