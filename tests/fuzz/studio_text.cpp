// A game's own files, and what its test runners print.
#include "fuzz.h"
#include "studio/project_file.h"
#include "studio/story.h"
#include "studio/test_counts.h"

void ccgs::fuzz(std::string_view input) {
  if (const auto status = studio::find_status(input)) {
    const std::string closed = studio::with_status(std::string(input), *status, "Complete");
    require(closed.starts_with(input.substr(0, status->offset)) &&
                closed.ends_with(input.substr(status->offset + status->length)),
            "the bytes around the status stay");
  }
  for (const studio::SprintEntry& entry : studio::sprint_entries(input)) {
    require(input.substr(entry.status.offset, entry.status.length) == entry.status.value, "a status is where it says");
  }
  const auto counts = studio::counts_in_output(input);
  require(!counts || (counts->passed >= 0 && counts->failed >= 0), "no count is negative");
  static_cast<void>(studio::counts_in_report(input));
  static_cast<void>(studio::is_closed(input));
  static_cast<void>(studio::read_project_file(studio::saved_text(input)));
}
