#pragma once

#include "cli/command.h"

namespace ccgs::cli {

Command build_command();
Command install_command();
Command export_command();
Command uninstall_command();
Command status_command();
Command sessions_command();
Command doctor_command();
Command marketplace_command();
Command marketplace_add_command();
Command marketplace_remove_command();
Command marketplace_list_command();
Command marketplace_register_command();
Command marketplace_unregister_command();
Command lint_command();
Command test_command();
Command equiv_command();
Command diff_command();
Command init_command();
Command config_command();
Command keygen_command();
Command sign_command();
Command verify_command();
Command trust_command();
Command trust_add_command();
Command trust_list_command();
Command trust_remove_command();
Command generate_command();

}  // namespace ccgs::cli
