#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "studio/game.h"

namespace ccgs::studio {

inline constexpr std::string_view kTestCommandFile = "production/qa/test-command.txt";
inline constexpr std::string_view kGatesFile = "production/gates.json";
inline constexpr std::array<std::string_view, 7> kStages = {
    "Concept", "Systems Design", "Technical Setup", "Pre-Production", "Production", "Polish", "Release"};

struct Setting {
  std::string value;   // empty if it is not set
  std::string origin;  // such as "from project.yaml" or "default"

  [[nodiscard]] std::string str(std::size_t limit = 200) const;
};

struct Settings {
  /// CCGS 1.1 and later keep their settings in project.yaml. An earlier project has no rigor, workflow or QA level.
  bool has_rigor = false;
  Setting stage;
  Setting rigor;
  Setting review_mode;
  Setting workflow;
  Setting qa_level;
  Setting engine;  // Godot, Unity, Unreal or Web, or what the technical preferences call another
  std::string engine_program;
  Setting code_root;
  Setting test_command;
  std::map<std::string, Setting> levels;  // `blocking` or `advisory`, for each type of story
  Strings problems;                       // each a sentence, without its full stop
};

[[nodiscard]] Settings read_settings(const Game& game);

/// The story gate: `off`, `warn` or `enforce`, or else `error` with the cause as its origin.
[[nodiscard]] Setting read_gate(const Game& game);

/// The folder that holds `project.godot`, if any: `.` or `src`.
[[nodiscard]] std::string godot_folder(const Game& game);

}  // namespace ccgs::studio
