#pragma once

/// Deciding how much of a whole text is Codex's to translate.
namespace ccgs::translate {

class RewritePass;

enum class Subject {
  work,      // it tells its host what to do
  claude,    // it is about Claude Code or Claude, so their names in it are not the host's
  portable,  // its author ships it to Codex as it is
  manual,    // people read it, and nothing leads the model to it
};

/// Judges the text of `pass`, and holds what that verdict keeps.
void judge_subject(RewritePass& pass);

/// Holds a script that must keep its meaning, and gives the reason for the report.
void judge_script(RewritePass& pass);

}  // namespace ccgs::translate
