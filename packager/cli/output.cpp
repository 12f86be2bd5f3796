#include "cli/output.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "os/environment.h"
#include "util/unicode.h"

namespace ccgs::cli {
namespace {

std::string label(const Diagnostic& diagnostic) {
  std::string text = fmt::format("{}[{}]", name_of(diagnostic.severity), diagnostic.code);
  if (!os::stderr_is_terminal() || os::environment("NO_COLOR")) {
    return text;
  }
  const int colour = diagnostic.severity == Severity::error ? 31 : diagnostic.severity == Severity::warning ? 33 : 36;
  return fmt::format("\x1b[1;{}m{}\x1b[0m", colour, text);
}

void print_diagnostic(const Diagnostic& diagnostic) {
  const std::string place = diagnostic.place.file.empty() ? "ccgs-pack" : diagnostic.place.str();
  fmt::print(stderr, "{}: {}: {}\n", printable(place), label(diagnostic), printable(diagnostic.message));
  for (const std::string& note : diagnostic.notes) {
    fmt::print(stderr, "    {}\n", printable(note));
  }
  if (!diagnostic.hint.empty()) {
    fmt::print(stderr, "  hint: {}\n", printable(diagnostic.hint));
  }
}

/// Every error and no note. Of many warnings with one code, the first few and a count.
void print_briefly(const std::vector<Diagnostic>& diagnostics) {
  constexpr std::size_t kMostInFull = 5;
  constexpr std::size_t kSamples = 2;
  std::map<std::string, std::size_t> totals;
  for (const Diagnostic& diagnostic : diagnostics) {
    totals[diagnostic.code] += diagnostic.severity == Severity::warning ? 1 : 0;
  }
  std::map<std::string, std::size_t> seen;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == Severity::note) {
      continue;
    }
    const std::size_t total = totals[diagnostic.code];
    if (diagnostic.severity == Severity::error || total <= kMostInFull || ++seen[diagnostic.code] <= kSamples) {
      print_diagnostic(diagnostic);
    } else if (seen[diagnostic.code] == kSamples + 1) {
      fmt::print(stderr, "{} more `{}` warnings not shown; `--json` lists them.\n", total - kSamples, diagnostic.code);
    }
  }
}

void print_lines(const Outcome& outcome, bool points_to_hints) {
  const std::size_t errors = outcome.diagnostics.count(Severity::error);
  const std::string next =
      points_to_hints ? fmt::format(" Follow the hint{} above, and run it again.", errors == 1 ? "" : "s") : "";
  for (const std::string& line : outcome.lines) {
    fmt::print("{}{}\n", printable(line), &line == &outcome.lines.back() ? next : "");
  }
  // Not on stdout, which may be on its way to a file.
  if (points_to_hints && outcome.lines.empty()) {
    fmt::print(stderr, "Stopped with {}.{}\n", counted(errors, "error"), next);
  }
}

Json to_json(const Diagnostic& diagnostic) {
  const Place& place = diagnostic.place;
  return {{"severity", name_of(diagnostic.severity)},
          {"code", diagnostic.code},
          {"file", place.file.empty() ? Json() : Json(place.file)},
          {"line", place.line == 0 ? Json() : Json(place.line)},
          {"message", diagnostic.message},
          {"notes", diagnostic.notes},
          {"hint", diagnostic.hint}};
}

/// Leaves text readable, but escapes what would steer a terminal. JSON itself escapes only the controls of C0.
std::string terminal_safe_json(const Json& document) {
  const std::string text = document.dump(2, ' ', false, Json::error_handler_t::replace);
  std::string safe;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at++;
    while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) {
      ++at;
    }
    const std::string character = text.substr(start, at - start);
    if (static_cast<unsigned char>(character.front()) < 0x7FU || printable(character) == character) {
      safe += character;
    } else {
      const std::string quoted = Json(character).dump(-1, ' ', true);
      safe += quoted.substr(1, quoted.size() - 2);
    }
  }
  return safe;
}

}  // namespace

int print_outcome(const std::string& command, const Outcome& outcome) {
  const std::vector<Diagnostic>& diagnostics = outcome.diagnostics.all();
  const bool failed = outcome.diagnostics.has_errors();
  const bool is_misused = std::ranges::count(diagnostics, "usage", &Diagnostic::code) > 0;
  if (outcome.prints_diagnostics && outcome.prints_notes) {
    std::ranges::for_each(diagnostics, print_diagnostic);
  } else if (outcome.prints_diagnostics) {
    print_briefly(diagnostics);
  }
  if (outcome.is_json) {
    Json listed = Json::array();
    for (const Diagnostic& diagnostic : diagnostics) {
      listed.push_back(to_json(diagnostic));
    }
    const Json document = {{"command", command}, {"ok", !failed}, {"result", outcome.result}, {"diagnostics", listed}};
    fmt::print("{}\n", terminal_safe_json(document));
  } else {
    print_lines(outcome, failed && !is_misused && outcome.prints_diagnostics);
  }
  if (is_misused) {
    return 2;
  }
  return std::fflush(stdout) != 0 || failed ? 1 : 0;
}

}  // namespace ccgs::cli
