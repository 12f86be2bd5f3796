#pragma once

#include <vector>

#include "util/diagnostic.h"

/// The ways to print diagnostics, all to stderr.
namespace ccgs::cli {

void print_diagnostic(const Diagnostic& diagnostic);

/// Every error and no note. Of many warnings with one code, the first few and a count.
void print_briefly(const std::vector<Diagnostic>& diagnostics);

/// One heading for each code and severity, with the errors last. Every error is listed, and the first few of the rest.
void print_by_code(const std::vector<Diagnostic>& diagnostics);

}  // namespace ccgs::cli
