#include "util/diagnostic.h"

#include <algorithm>
#include <array>
#include "util/lists.h"

namespace ccgs {

static_assert(std::ranges::adjacent_find(codes::kTable, std::greater_equal(), &codes::Row::name) == codes::kTable.end(),
              "the table of codes is sorted, and has no repeats");

std::string Place::str() const { return line > 0 ? file + ":" + std::to_string(line) : file; }

Failure Failure::at(Place place) const {
  Failure moved = *this;
  moved.diagnostic_.place = std::move(place);
  return moved;
}

void Diagnostics::add(Diagnostic diagnostic) {
  if (seen_.insert(diagnostic).second) {
    all_.push_back(std::move(diagnostic));
  }
}

void Diagnostics::error(Diagnostic diagnostic) {
  diagnostic.severity = Severity::error;
  add(std::move(diagnostic));
}

void Diagnostics::warning(Diagnostic diagnostic) {
  diagnostic.severity = Severity::warning;
  add(std::move(diagnostic));
}

void Diagnostics::note(Diagnostic diagnostic) {
  diagnostic.severity = Severity::note;
  add(std::move(diagnostic));
}

void Diagnostics::append(const Diagnostics& other) {
  for (const Diagnostic& diagnostic : other.all_) {
    add(diagnostic);
  }
}

void Diagnostics::append_if(const Diagnostics& other, const std::function<bool(const Diagnostic&)>& fits) {
  for (const Diagnostic& diagnostic : items_where(other.all_, fits)) {
    add(diagnostic);
  }
}

std::size_t Diagnostics::count(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(all_, severity, &Diagnostic::severity));
}

bool Diagnostics::has(DiagnosticCode code) const { return std::ranges::count(all_, code, &Diagnostic::code) > 0; }

const char* name_of(Severity severity) {
  constexpr std::array kNames = {"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(severity));
}

}  // namespace ccgs
