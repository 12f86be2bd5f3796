#include "codex/account.h"

#include <algorithm>

#include "codex/codex_home.h"
#include "os/environment.h"

namespace ccgs::codex {
namespace {

constexpr const char* kLoginFile = "auth.json";
constexpr const char* kVariablesFile = ".env";

bool chooses_model(const std::string& key) {
  return (key.starts_with("model_") && !has_item({"model_providers", "model_instructions_file"}, key)) ||
         has_item({"model", "service_tier", "openai_base_url", "chatgpt_base_url", "windows"}, key);
}

void add_texts_in(const Json& value, Strings& texts) {
  if (value.is_string()) {
    texts.push_back(value.get<std::string>());
  } else if (value.is_structured()) {
    for (const Json& inner : value) {
      add_texts_in(inner, texts);
    }
  }
}

/// The names of the variables from which Codex takes keys for this provider.
Strings key_variables(const std::string& id, const Json& provider) {
  Strings names = {"CODEX_API_KEY", "CODEX_ACCESS_TOKEN"};
  add_texts_in(field(provider, {"env_key"}), names);
  add_texts_in(field(provider, {"env_http_headers"}), names);
  if (id.starts_with("amazon-bedrock")) {
    names.insert(names.end(),
                 {"AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"});
  }
  return names;
}

Strings connection_variables() {
  Strings names = {"CODEX_CA_CERTIFICATE", "SSL_CERT_FILE",     "SSL_CERT_DIR",   "CODEX_REFRESH_TOKEN_URL_OVERRIDE",
                   "CODEX_OSS_BASE_URL",   "CODEX_OSS_PORT",    "OPENAI_PROJECT", "OPENAI_ORGANIZATION",
                   "AWS_REGION",           "AWS_DEFAULT_REGION"};
  for (const char* proxy : {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}) {
    names.emplace_back(proxy);
    if (!os::kIsWindows) {
      names.push_back(to_lower(proxy));
    }
  }
  return names;
}

void add_secrets_in(const os::Path& file, Strings& secrets) {
  const std::string text = clean_text(os::read_if_present(os::real_path(file)).value_or(File()).bytes());
  if (file.filename() == kLoginFile) {
    add_texts_in(Json::parse(text, nullptr, false), secrets);
  } else if (file.filename() == kVariablesFile) {
    for (const std::string_view line : split_lines(text)) {
      if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
        // A comment may follow the value, and the value may have a space or a `#` inside its quotes.
        const std::string_view value = trim(line.substr(equals + 1));
        const bool is_quoted = value.starts_with('"') || value.starts_with('\'');
        secrets.emplace_back(is_quoted ? value.substr(1, value.find(value.front(), 1) - 1)
                                       : value.substr(0, value.find_first_of(" \t")));
      }
    }
  }
}

}  // namespace

Strings Account::secrets() const {
  Strings found;
  for (const Json& provider : field(settings, {"model_providers"})) {
    for (const char* key : {"experimental_bearer_token", "http_headers", "query_params"}) {
      add_texts_in(field(provider, {key}), found);
    }
  }
  for (const os::Path& file : files) {
    add_secrets_in(file, found);
  }
  for (const auto& [name, value] : variables) {
    if (has_item(secret_variables, name) || (to_lower(name).ends_with("_proxy") && contains(value, "@"))) {
      found.push_back(value);
    }
  }
  // A shorter value, such as the kind of login, is an ordinary word too.
  constexpr std::size_t kShortest = 8;
  std::erase_if(found, [](const std::string& value) { return value.size() < kShortest; });
  return found;
}

Account read_account() {
  const os::Path home = os::real_path(codex_home());
  const Json config = read_toml(user_config_file());
  Account account;
  for (const auto& [key, value] : config.items()) {
    if (chooses_model(key)) {
      account.settings[key] = value;
    }
  }
  if (const std::string catalog = text_field(config, {"model_catalog_json"}); !catalog.empty()) {
    account.settings["model_catalog_json"] =
        (catalog.starts_with("~/") ? os::home_directory() / catalog.substr(2) : home / catalog).string();
  }
  const std::string id = text_field(config, {"model_provider"});
  const Json provider = field(config, {"model_providers", id});
  if (provider.is_object()) {
    account.settings["model_providers"][id] = provider;
  }
  account.secret_variables = key_variables(id, provider);
  for (const Strings& names : {account.secret_variables, connection_variables()}) {
    for (const std::string& name : names) {
      if (const auto value = os::environment(name.c_str())) {
        account.variables[name] = *value;
      }
    }
  }
  // The lock keeps two programs from refreshing one token at once.
  for (const char* name : {kLoginFile, "auth.lock", kVariablesFile}) {
    if (os::visible_kind(home / name) == os::Kind::file) {
      account.files.push_back(home / name);
    }
  }
  account.is_in_keyring = has_item({"keyring", "auto"}, text_field(config, {"cli_auth_credentials_store"})) &&
                          os::is_missing(home / kLoginFile);
  return account;
}

}  // namespace ccgs::codex
