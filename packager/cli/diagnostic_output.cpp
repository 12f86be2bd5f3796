#include "cli/diagnostic_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <utility>

#include "os/environment.h"
#include "util/unicode.h"

namespace ccgs::cli {
namespace {

std::string label(const Diagnostic& diagnostic) {
  std::string text = fmt::format("{}[{}]", name_of(diagnostic.severity), diagnostic.code.str());
  if (!os::stderr_is_terminal() || os::environment("NO_COLOR")) {
    return text;
  }
  const int colour = diagnostic.severity == Severity::error ? 31 : diagnostic.severity == Severity::warning ? 33 : 36;
  return fmt::format("\x1b[1;{}m{}\x1b[0m", colour, text);
}

std::string shown_place(const Diagnostic& diagnostic) {
  return diagnostic.place.file.empty() ? "ccgs-pack" : printable(diagnostic.place.str());
}

void print_notes(const Diagnostic& diagnostic, std::string_view indent) {
  for (const std::string& note : diagnostic.notes) {
    fmt::print(stderr, "{}{}\n", indent, printable(note));
  }
}

void print_hint(const std::string& hint) {
  if (!hint.empty()) {
    fmt::print(stderr, "  hint: {}\n", printable(hint));
  }
}

/// Those that share a hint stand together, above it.
void print_places(std::vector<const Diagnostic*> shown) {
  std::map<std::string_view, std::size_t> order;
  for (const Diagnostic* one : shown) {
    order.emplace(one->hint, order.size());
  }
  std::ranges::stable_sort(shown, {},
                           [&](const Diagnostic* one) { return std::pair(one->hint.empty(), order.at(one->hint)); });
  for (std::size_t i = 0; i < shown.size(); ++i) {
    fmt::print(stderr, "  {}: {}\n", shown_place(*shown[i]), printable(shown[i]->message));
    print_notes(*shown[i], "      ");
    if (i + 1 == shown.size() || shown[i + 1]->hint != shown[i]->hint) {
      print_hint(shown[i]->hint);
    }
  }
}

void print_group(std::vector<const Diagnostic*> group) {
  constexpr std::size_t kMostWarnings = 5;
  constexpr std::size_t kMostNotes = 3;
  const Diagnostic& first = *group.front();
  const std::size_t total = group.size();
  if (total == 1) {
    print_diagnostic(first);
    return;
  }
  // A line that says "1 more" would save nothing.
  const std::size_t most = first.severity == Severity::warning ? kMostWarnings : kMostNotes;
  const std::size_t shown = first.severity == Severity::error || total <= most + 1 ? total : most;
  group.resize(shown);
  fmt::print(stderr, "{}: {} places{}\n", label(first), total,
             shown < total ? fmt::format("; here are {}, and `lint --all` shows each", shown) : "");
  print_places(std::move(group));
}

}  // namespace

void print_diagnostic(const Diagnostic& diagnostic) {
  fmt::print(stderr, "{}: {}: {}\n", shown_place(diagnostic), label(diagnostic), printable(diagnostic.message));
  print_notes(diagnostic, "    ");
  print_hint(diagnostic.hint);
}

void print_briefly(const std::vector<Diagnostic>& diagnostics) {
  constexpr std::size_t kMostInFull = 5;
  constexpr std::size_t kSamples = 2;
  std::map<std::string, std::size_t> totals;
  for (const Diagnostic& diagnostic : diagnostics) {
    totals[diagnostic.code.str()] += diagnostic.severity == Severity::warning ? 1 : 0;
  }
  std::map<std::string, std::size_t> seen;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == Severity::note) {
      continue;
    }
    const std::size_t total = totals[diagnostic.code.str()];
    if (diagnostic.severity == Severity::error || total <= kMostInFull || ++seen[diagnostic.code.str()] <= kSamples) {
      print_diagnostic(diagnostic);
    } else if (seen[diagnostic.code.str()] == kSamples + 1) {
      fmt::print(stderr, "{} more `{}` warnings not shown; `--json` lists them.\n", total - kSamples,
                 diagnostic.code.str());
    }
  }
}

void print_by_code(const std::vector<Diagnostic>& diagnostics) {
  std::map<std::pair<Severity, DiagnosticCode>, std::vector<const Diagnostic*>> groups;
  for (const Diagnostic& diagnostic : diagnostics) {
    groups[{diagnostic.severity, diagnostic.code}].push_back(&diagnostic);
  }
  for (auto& group : groups) {
    print_group(std::move(group.second));
  }
}

}  // namespace ccgs::cli
