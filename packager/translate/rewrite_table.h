#pragma once

#include <string>
#include <utility>
#include <vector>

#include "util/text.h"

namespace ccgs::translate {

/// Words on one side of a term that a form requires.
struct TermContext {
  std::string replaced;  // next to the term
  std::string kept;      // beyond those; the replacement repeats them, so the text's own bytes stay
  bool at_edge = false;  // nothing but the start or the end of a clause may lie beyond
};

struct Form {
  TermContext before;
  TermContext after;
  std::string replacement;
  bool keeps_term = false;
  bool is_look_alike = false;
};

struct Term {
  std::string word;
  std::string note;
  std::string only_with;  // a note that the text must already need
  Strings kept_notes;     // for where the word is a tool's name and must stay
  Strings unless;         // words on the line that rule the term out
  bool in_code = false;
  bool is_always_tool = false;
  std::vector<Form> forms;
};

struct Variable {
  std::string name;
  std::string replacement;
  std::string note;
};

/// The words that show what a text is about.
struct HostSigns {
  Strings hosts;
  Strings peers;
  Strings host_things;
  Strings settings;
  Strings call_options;
  Strings commands;
  Strings built_in_commands;
  Strings claude_commands;
  Strings site_pages;
  Strings samples;
  Strings titles;
  Strings formats;
  Strings tools;
  Strings hosts_in_scripts;
  Strings english_words;
  Strings foreign_words;
};

/// plugin-template/tables/rewrites.toml, which explains each part.
struct RewriteTable {
  std::vector<std::pair<std::string, std::string>> notes;
  std::vector<Variable> variables;
  std::vector<Term> terms;
  HostSigns signs;
};

[[nodiscard]] const RewriteTable& rewrite_table();

}  // namespace ccgs::translate
