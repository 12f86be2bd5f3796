#include "translate/hosts.h"

#include <algorithm>
#include <utility>

#include "translate/markers.h"
#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"

namespace ccgs::translate {
namespace {

using Offsets = std::vector<std::size_t>;

/// A paragraph, a list item, a heading, a table's row or a line of code.
struct Block {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t heading_level = 0;
  bool is_row = false;
};

bool opens_list_item(std::string_view line) {
  const std::string_view rest = line.substr(leading_run(line, is_digit).size());
  return rest.size() < line.size() ? rest.starts_with(". ") || rest.starts_with(") ")
                                   : has_item({"- ", "* ", "+ "}, line.substr(0, 2));
}

std::vector<Block> blocks_of(RewritePass& pass) {
  std::vector<Block> blocks;
  bool goes_on = false;
  for (const std::string_view whole : split(pass.text, '\n')) {
    const std::string_view line = whole.substr(std::min(whole.find_first_not_of(" \t>"), whole.size()));
    const std::size_t begin = offset_in(pass.text, line);
    const bool is_code = pass.kind == TextKind::data || pass.in_fence(begin);
    const std::size_t level = is_code ? 0 : leading_run(line, [](char c) { return c == '#'; }).size();
    const bool stands_alone = is_code || level > 0 || line.starts_with('|') || line.starts_with("```");
    if (goes_on && !line.empty() && !stands_alone && !opens_list_item(line)) {
      blocks.back().end = begin + line.size();
    } else if (!line.empty()) {
      blocks.push_back({begin, begin + line.size(), level, !is_code && line.starts_with('|')});
    }
    goes_on = !line.empty() && !stands_alone;
  }
  return blocks;
}

bool has_any_in(const Offsets& offsets, std::size_t begin, std::size_t end) {
  const auto next = std::ranges::lower_bound(offsets, begin);
  return next != offsets.end() && *next < end;
}

/// How firmly the words "Claude Code" at `name` hold their sentence, where no other host is near.
Hold hold_by_name(const RewritePass& pass, std::size_t name) {
  const std::string_view after = pass.rest_from(name + std::string_view("Claude Code").size());
  const std::string_view before = pass.lead_of(name);
  const bool is_in_title = after.size() > 1 && after[0] == ' ' && is_upper(after[1]);
  // The table of terms has the sentences in which the name means the host.
  if (is_in_title || after.starts_with(" session") || after.starts_with(" (claude.ai") ||
      before.ends_with("guidance to ") || before.ends_with("`/` in ")) {
    return Hold::none;
  }
  const bool is_clause =
      ends_with_any(before, {" in ", "In ", " on ", "On ", "(in ", "(on ", " under ", "For ", " inside ", " within ",
                             "Native "}) ||
      after.starts_with(" only") || after.starts_with("-only") || after.starts_with("-specific") ||
      (ends_with_any(before, {"**", "("}) && (after.starts_with("**") || contains(":)", after.substr(0, 1))));
  return is_clause                                                       ? Hold::whole
         : after.starts_with(" subagent") || after.starts_with(" agent") ? Hold::none
                                                                         : Hold::wording;
}

/// Where a text has each kind of sign. The lists are sorted.
struct Signs {
  Offsets hosts;     // another host's name, which may also be a plain word
  Offsets sure;      // another host's file or tool
  Offsets product;   // "Claude Code"
  Offsets claude;    // that word, with or without "Code"
  Offsets settings;  // a word of Claude Code's configuration
  Offsets commands;  // a command of its own program

  /// What is `marked` already says nothing of the text around it.
  Signs(RewritePass& pass, const OtherHostText& marked)
      : hosts(pass.authors_words(rewrite_table().signs.hosts)),
        sure(pass.authors_words(rewrite_table().signs.host_things)),
        product(pass.authors_words({"Claude Code"})),
        claude(pass.authors_words({"Claude"})),
        settings(pass.authors_words(rewrite_table().signs.settings)),
        commands(pass.authors_words(rewrite_table().signs.commands)) {
    const Offsets options = pass.authors_words(rewrite_table().signs.call_options);
    settings.insert(settings.end(), options.begin(), options.end());
    std::ranges::sort(settings);
    for (Offsets* offsets : {&hosts, &sure, &product, &claude, &settings, &commands}) {
      std::erase_if(*offsets, [&](std::size_t offset) { return marked.holds(offset); });
    }
  }

  [[nodiscard]] bool is_empty() const {
    return hosts.empty() && sure.empty() && product.empty() && settings.empty() && commands.empty();
  }

  /// "Codex" and "Cursor" alone may be a game's lore and its pointer.
  [[nodiscard]] bool names_other_host(std::string_view text, const Block& block) const {
    return has_any_in(sure, block.begin, block.end) ||
           (has_any_in(hosts, block.begin, block.end) &&
            contains_any(to_lower(text.substr(block.begin, block.end - block.begin)), rewrite_table().signs.peers));
  }
};

/// Whether the block starts with a host's name as its label, as in "- Claude: …".
bool is_labelled(const RewritePass& pass, const Signs& signs, const Block& block) {
  constexpr std::size_t kLongestLabel = 24;
  const std::string_view opening = pass.text.substr(block.begin, std::min(block.end - block.begin, kLongestLabel));
  const std::size_t name = opening.find_first_not_of("-*+| ");
  return contains(opening, ":") && name != std::string_view::npos &&
         (has_any_in(signs.claude, block.begin + name, block.begin + name + 1) ||
          (!signs.claude.empty() && has_any_in(signs.hosts, block.begin + name, block.begin + name + 1)));
}

std::size_t end_of_sentence(const RewritePass& pass, std::size_t from, std::size_t limit) {
  for (std::size_t at = from; at < limit; ++at) {
    if ((contains(".!?", pass.text.substr(at, 1)) && is_space(pass.at(at + 1))) ||
        pass.text.substr(at).starts_with("。")) {
      return at + 1;
    }
  }
  return limit;
}

Hold hold_of_sentence(const RewritePass& pass, const Signs& signs, const Block& sentence, bool is_among_hosts) {
  const std::string_view words = pass.text.substr(sentence.begin, sentence.end - sentence.begin);
  const bool lists_both_folders = contains(words, ".claude/") && contains_any(words, {".codex/", ".agents/"});
  const bool is_for_claude =
      has_any_in(signs.commands, sentence.begin, sentence.end) ||
      (is_among_hosts && (lists_both_folders || has_any_in(signs.product, sentence.begin, sentence.end)));
  Hold hold = is_for_claude ? Hold::whole : Hold::none;
  for (auto name = std::ranges::lower_bound(signs.product, sentence.begin);
       name != signs.product.end() && *name < sentence.end; ++name) {
    hold = std::max(hold, hold_by_name(pass, *name));
  }
  return hold;
}

/// A sample of `settings.json` or of frontmatter is in Claude Code's format, which no change of words makes Codex's.
bool is_claude_sample(std::string_view code) {
  return contains_any(code, rewrite_table().signs.samples) ||
         (contains(code, "\ndescription:") && contains_any(code, {"\ntools:", "\nmodel:"}));
}

/// A line on usage right after a sample calls that sample, whichever skill has its name.
std::size_t end_with_usage(const RewritePass& pass, const Code& sample) {
  const std::size_t next = std::min(pass.text.find_first_not_of("`~*\n ", sample.end), pass.text.size());
  return pass.text.substr(next).starts_with("Usage") ? next + pass.rest_from(next).size() : sample.end;
}

/// A table with a row for each of several tools is about those tools.
void hold_tables_of_tools(const RewritePass& pass, OtherHostText& held) {
  constexpr std::size_t kSeveral = 3;
  if (!contains(pass.text, "| Tool")) {
    return;
  }
  std::vector<std::string_view> names;
  for (const std::string_view line : split(pass.text, '\n')) {
    if (!line.starts_with('|')) {
      names.clear();
      continue;
    }
    const std::string_view cell = trim(line.substr(1, line.find('|', 1) - 1));
    if (has_item(rewrite_table().signs.tools, replace_all(replace_all(cell, "`", ""), "*", ""))) {
      names.push_back(cell);
    }
    for (std::size_t i = names.size() > kSeveral ? names.size() - 1 : 0; names.size() >= kSeveral && i < names.size();
         ++i) {
      held.raise(offset_in(pass.text, names[i]), offset_in(pass.text, names[i]) + names[i].size(), Hold::tools);
    }
  }
}

void hold_samples(RewritePass& pass, OtherHostText& held) {
  if (!contains_any(pass.text, {"```", "~~~"})) {
    return;
  }
  for (const Code& code : pass.code().all()) {
    if (!code.is_block) {
      continue;
    }
    // What opens a fence that way is the end of a sentence.
    const std::string_view before = pass.text.substr(0, pass.text.rfind('\n', code.begin));
    const std::string_view lead = trim_end(before.substr(0, before.size() - pass.lead_of(before.size()).size()));
    if ((lead.ends_with(':') && held.at(lead.size() - 1) == Hold::whole) ||
        is_claude_sample(pass.text.substr(code.begin, code.end - code.begin))) {
      held.raise(code.begin, end_with_usage(pass, code), Hold::whole);
    } else if (contains(pass.text.substr(code.begin, code.end - code.begin), "$ claude")) {
      held.raise(code.begin, code.end, Hold::wording);
    } else if (contains_any(pass.text.substr(code.begin, code.end - code.begin), rewrite_table().signs.call_options)) {
      held.raise(code.begin, code.end, Hold::tools);
    }
  }
}

void hold_comments(const RewritePass& pass, OtherHostText& held) {
  for (const std::string_view line : split(pass.text, '\n')) {
    if (is_comment(line, pass.kind)) {
      held.raise(offset_in(pass.text, line), offset_in(pass.text, line) + line.size(), Hold::whole);
    }
  }
}

}  // namespace

OtherHostText::OtherHostText(std::string_view text, TextKind kind) {
  const Vocabulary vocabulary;
  const TextSource source;
  RewritePass pass(text, kind, vocabulary, source);
  *this = OtherHostText(pass);
}

OtherHostText::OtherHostText(RewritePass& pass) {
  for (const MarkedPassage& passage : find_markers(pass).passages) {
    raise(passage.opening.begin, passage.closing.end, Hold::marked);
  }
  if (pass.is_for_model()) {
    hold_passages(pass);
    hold_samples(pass, *this);
    hold_tables_of_tools(pass, *this);
  } else {
    hold_comments(pass, *this);
  }
}

void OtherHostText::hold_passages(RewritePass& pass) {
  const Signs signs(pass, *this);
  const std::vector<Block> blocks = signs.is_empty() ? std::vector<Block>() : blocks_of(pass);
  names_other_host_ =
      std::ranges::any_of(blocks, [&](const Block& block) { return signs.names_other_host(pass.text, block); });
  std::size_t section_level = 0;  // of the heading that names a host, while its section lasts
  bool in_table_of_hosts = false;
  bool follows_row = false;
  const bool may_compare_hosts = names_other_host_ || !signs.hosts.empty();
  for (const Block& block : blocks) {
    const bool names_product = has_any_in(signs.claude, block.begin, block.end);
    if (block.heading_level > 0 && (section_level == 0 || block.heading_level <= section_level)) {
      section_level = may_compare_hosts && names_product && block.heading_level > 1 ? block.heading_level : 0;
    }
    const bool is_among_hosts = signs.names_other_host(pass.text, block);
    in_table_of_hosts = block.is_row && (follows_row ? in_table_of_hosts : may_compare_hosts && names_product);
    follows_row = block.is_row;
    if (section_level > 0 || in_table_of_hosts || (may_compare_hosts && is_labelled(pass, signs, block))) {
      raise(block.begin, block.end, Hold::whole);
    } else if (is_among_hosts || has_any_in(signs.settings, block.begin, block.end)) {
      raise(block.begin, block.end, is_among_hosts ? Hold::wording : Hold::tools);
    }
    const bool has_sign = is_among_hosts || names_product || has_any_in(signs.commands, block.begin, block.end);
    for (Block sentence{.end = block.begin}; has_sign && sentence.end < block.end;) {
      sentence = {sentence.end, end_of_sentence(pass, sentence.end, block.end)};
      raise(sentence.begin, sentence.end, hold_of_sentence(pass, signs, sentence, is_among_hosts));
    }
  }
}

Hold OtherHostText::at(std::size_t offset) const {
  const auto next = edges_.upper_bound(offset);
  return next == edges_.begin() ? Hold::none : std::prev(next)->second;
}

void OtherHostText::raise(std::size_t begin, std::size_t end, Hold hold) {
  edges_.emplace(end, at(end));
  for (auto edge = edges_.emplace(begin, at(begin)).first; edge->first < end; ++edge) {
    edge->second = std::max(edge->second, hold);
  }
}

void OtherHostText::release(std::size_t begin, std::size_t end) {
  if (begin < end) {
    edges_.emplace(end, at(end));
    edges_.erase(edges_.lower_bound(begin), edges_.find(end));
    edges_.emplace(begin, Hold::none);
  }
}

void OtherHostText::follow(const std::function<std::size_t(std::size_t)>& moved) {
  for (const auto& [offset, hold] : std::exchange(edges_, {})) {
    edges_.insert_or_assign(edges_.end(), moved(offset), hold);
  }
}

}  // namespace ccgs::translate
