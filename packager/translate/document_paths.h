#pragma once

#include <string>

#include "model/pack.h"
#include "translate/vocabulary.h"

namespace ccgs::translate {

/// Where a document goes in a loose install.
[[nodiscard]] RelPath document_target(const model::Document& document, const std::string& pack);

/// The text of `document` with its imports as instructions to read the installed files. `source` is the importer.
[[nodiscard]] std::string with_import_pointers(const model::Pack& pack, const RelPath& source,
                                               std::string_view markdown);

/// The document that `source` means by `@target`, or null.
[[nodiscard]] const model::Document* imported_document(const model::Pack& pack, const RelPath& source,
                                                       const std::string& target);

}  // namespace ccgs::translate
