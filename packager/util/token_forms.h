#pragma once

#include <array>
#include <string_view>

namespace ccgs {

/// How a well-known service's secrets begin.
struct TokenForm {
  std::string_view prefix;
  std::size_t shortest;  // after the prefix
  const char* kind;
};

inline constexpr std::array<TokenForm, 23> kTokenForms = {{{"AKIA", 16, "an AWS access key"},
                                                           {"ASIA", 16, "an AWS access key"},
                                                           {"AIza", 35, "a Google API key"},
                                                           {"ghp_", 30, "a GitHub token"},
                                                           {"gho_", 30, "a GitHub token"},
                                                           {"ghs_", 30, "a GitHub token"},
                                                           {"ghu_", 30, "a GitHub token"},
                                                           {"ghr_", 30, "a GitHub token"},
                                                           {"github_pat_", 30, "a GitHub token"},
                                                           {"glpat-", 20, "a GitLab token"},
                                                           {"hf_", 30, "a Hugging Face token"},
                                                           {"npm_", 36, "an npm token"},
                                                           {"pypi-", 50, "a PyPI token"},
                                                           {"rk_live_", 20, "a Stripe key"},
                                                           {"sk_live_", 20, "a Stripe key"},
                                                           {"sk-ant-", 20, "an Anthropic API key"},
                                                           {"sk-", 20, "an API key"},
                                                           {"sk_", 20, "an API key"},
                                                           {"AGE-SECRET-KEY-1", 50, "a private key"},
                                                           {"xapp-", 20, "a Slack token"},
                                                           {"xoxb-", 20, "a Slack token"},
                                                           {"xoxp-", 20, "a Slack token"},
                                                           {"eyJhbGci", 80, "a signed web token"}}};

}  // namespace ccgs
