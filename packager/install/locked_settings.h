#pragma once

#include "source/load.h"

/// The settings of a run, as a manifest keeps them. It is committed, so it gets no comment, secret or local path.
namespace ccgs::install {

/// Puts `--set` and `--config` into `lock`, with each layer by its whole path.
void lock_settings(bundle::Lock& lock, const source::SourceOptions& options, const model::Settings& settings,
                   Diagnostics& diagnostics);

/// Adds the settings of `options.installed` that the run does not replace, and returns their names.
Strings recall_settings(source::SourceOptions& options, const std::string& pack);

}  // namespace ccgs::install
