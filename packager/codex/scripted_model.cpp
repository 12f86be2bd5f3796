#include "codex/scripted_model.h"

#include <fmt/core.h>

#include <algorithm>

namespace ccgs::codex {
namespace {

constexpr const char* kSpawn = "spawn_agent";
// On a slow machine a shorter wait would give "still running" in place of the output.
constexpr int kYieldMilliseconds = 30'000;

Json function_call(const char* name, const Json& arguments) {
  return {{"type", "function_call"}, {"name", name}, {"arguments", arguments.dump()}};
}

std::string event_stream(const Json& item) {
  const Json response = {{"id", "scripted"}};
  return fmt::format("data: {}\n\ndata: {}\n\ndata: {}\n\n",
                     Json{{"type", "response.created"}, {"response", response}}.dump(),
                     Json{{"type", "response.output_item.done"}, {"item", item}}.dump(),
                     Json{{"type", "response.completed"}, {"response", response}}.dump());
}

/// Codex answers a spawn with an object, and refuses one in plain text.
bool was_accepted(const Json& request, const std::string& id) {
  return std::ranges::any_of(request.at("input"), [&](const Json& item) {
    const Json output = item.value("output", Json());
    return item.value("call_id", Json()) == id && output.is_string() && output.get<std::string>().starts_with('{');
  });
}

}  // namespace

ModelCall shell_call(const std::string& command) {
  return {fmt::format("`{}`", command),
          function_call("exec_command", {{"cmd", command}, {"login", false}, {"yield_time_ms", kYieldMilliseconds}})};
}

ModelCall patch_call(std::string label, const std::string& hunks) {
  return {std::move(label),
          {{"type", "custom_tool_call"},
           {"name", "apply_patch"},
           {"input", fmt::format("*** Begin Patch\n{}*** End Patch", hunks)}}};
}

ModelCall spawn_call(const std::string& role, std::vector<ModelCall> inner) {
  Json arguments = {
      {"task_name", "example_" + replace_all(role, "-", "_")}, {"message", "Do your part."}, {"fork_turns", "none"}};
  if (!role.empty()) {
    arguments["agent_type"] = role;
  }
  ModelCall call{role.empty() ? "spawning a subagent" : fmt::format("spawning `{}`", role),
                 function_call(kSpawn, arguments), std::move(inner)};
  call.item["namespace"] = "collaboration";
  return call;
}

std::string call_id(std::size_t index, std::optional<std::size_t> inner) {
  return inner ? fmt::format("call_{}_{}", index, *inner) : fmt::format("call_{}", index);
}

ScriptedModel::ScriptedModel(std::vector<ModelCall> calls)
    : calls_(std::move(calls)), server_("text/event-stream", [this](const os::LoopbackServer::Request& request) {
        return event_stream(next_item(request.headers.at("thread-id"), Json::parse(request.body)));
      }) {}

ScriptedModel::~ScriptedModel() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

Json ScriptedModel::settings() const {
  return {{"model_provider", "scripted"},
          {"model_providers.scripted",
           {{"name", "scripted"},
            {"wire_api", "responses"},
            {"request_max_retries", 0},
            {"stream_max_retries", 0},
            {"base_url", url() + "/v1"}}}};
}

void ScriptedModel::turn_ended(const std::string& thread) {
  const std::scoped_lock lock(mutex_);
  if (!main_thread_.empty() && thread != main_thread_) {
    --running_subagents_;
    changed_.notify_all();
  }
}

ScriptedModel::Requests ScriptedModel::requests() {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

Json ScriptedModel::next_item(const std::string& thread, const Json& request) {
  std::unique_lock lock(mutex_);
  if (main_thread_.empty()) {
    main_thread_ = thread;
  }
  const bool is_main = thread == main_thread_;
  (is_main ? requests_.main : requests_.subagents).push_back(request);
  // One agent runs at a time, so that hooks fire in the script's order.
  const bool follows_spawn = is_main && requests_.main.size() == made_ + 1 && made_ > 0 &&
                             calls_[made_ - 1].item.at("name") == kSpawn && was_accepted(request, call_id(made_ - 1));
  if (follows_spawn) {
    ++running_subagents_;
    changed_.wait(lock, [&] { return closing_ || running_subagents_ <= 0; });
  }
  if (!is_main && made_ > 0 && made_by_subagent_ < calls_[made_ - 1].inner.size()) {
    Json item = calls_[made_ - 1].inner[made_by_subagent_].item;
    item["call_id"] = call_id(made_ - 1, made_by_subagent_++);
    return item;
  }
  if (!is_main || made_ == calls_.size()) {
    return {{"type", "message"},
            {"role", "assistant"},
            {"content", Json::array({{{"type", "output_text"}, {"text", "done"}}})}};
  }
  made_by_subagent_ = 0;
  Json item = calls_[made_].item;
  item["call_id"] = call_id(made_++);
  return item;
}

}  // namespace ccgs::codex
