// The MCP server `studio-state`. It runs outside the sandbox, so it writes nothing and reads only the project.
#include <fmt/core.h>

#include "os/environment.h"
#include "studio/script.h"
#include "studio/status.h"

namespace ccgs::studio {
namespace {

constexpr const char* kStatusAddress = "studio://status";
constexpr std::size_t kMostStories = 50;

constexpr std::string_view kTools = R"([
{"name": "status", "description": "The game's stage, settings, current task and story gate.",
 "inputSchema": {"type": "object", "properties": {}}},
{"name": "next_step", "description": "The one step that the game needs next.",
 "inputSchema": {"type": "object", "properties": {}}},
{"name": "stories", "description": "The open stories, with the evidence that each needs and has.",
 "inputSchema": {"type": "object", "properties": {
   "match": {"type": "string", "description": "Only those whose path has this text"},
   "closed": {"type": "boolean", "description": "Closed ones too"}}}},
{"name": "run_card", "description": "The settings, evidence, reviewers and closing command for a run of a skill.",
 "inputSchema": {"type": "object", "required": ["skill"], "properties": {
   "skill": {"type": "string", "enum": ["dev-story", "story-done", "gate-check"]},
   "story": {"type": "string", "description": "Its path"}}}}])";

struct RequestError {
  int code;
  std::string message;
};

std::string stories_text(const Status& status, const Json& arguments) {
  std::vector<const Story*> chosen;
  for (const Story& story : status.stories) {
    if ((story.is_open() || field(arguments, {"closed"}) == true) &&
        contains(to_lower(story.path), to_lower(text_field(arguments, {"match"})))) {
      chosen.push_back(&story);
    }
  }
  std::string text = fmt::format("Stories: {} of {}{}\n", chosen.size(), status.stories.size(),
                                 chosen.size() > kMostStories
                                     ? fmt::format(". These are the first {}; use `match` for others", kMostStories)
                                     : "");
  chosen.resize(std::min(chosen.size(), kMostStories));
  for (const StoryEvidence& found : evidence_of(status, chosen)) {
    text +=
        fmt::format("\n{}\n  {}: {}\n", shown(found.story->path, 400), shown(found.story->status, 60), found.standing);
    for (const Need& need : found.story->is_open() ? found.needs : std::vector<Need>()) {
      text += fmt::format("  Needs for {}\n", need.str());
    }
    for (const Receipt& receipt : found.receipts) {
      text += fmt::format("  {:.4} {}\n", name_of(receipt.path), receipt_line(receipt));
    }
    for (const Reason& reason : found.reasons) {
      text += fmt::format("  {}\n", shown(reason.str(), 600));
    }
  }
  return text;
}

class StateServer {
 public:
  explicit StateServer(const Script& script) : folder_(script.game.started_in() + "/"), skills_(script.skills) {}

  [[nodiscard]] Json answer(const std::string& method, const Json& parameters) const {
    if (method == "initialize") {
      return parse_json(R"({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}, "resources": {}},
                            "serverInfo": {"name": "studio-state", "version": "1"}})",
                        "");
    }
    if (method == "tools/list") {
      Json tools = parse_json(kTools, "");
      for (Json& tool : tools) {
        tool["annotations"] = {{"readOnlyHint", true}, {"openWorldHint", false}};
      }
      return {{"tools", tools}};
    }
    if (method == "tools/call") {
      return call(text_field(parameters, {"name"}), field(parameters, {"arguments"}));
    }
    if (method == "resources/list") {
      return {{"resources",
               Json::array({{{"uri", kStatusAddress}, {"name", "Studio status"}, {"mimeType", "text/plain"}}})}};
    }
    if (method == "resources/templates/list") {
      return {{"resourceTemplates", Json::array()}};
    }
    if (method == "resources/read" && text_field(parameters, {"uri"}) == kStatusAddress) {
      return {{"contents",
               Json::array({{{"uri", kStatusAddress}, {"mimeType", "text/plain"}, {"text", status().text(false)}}})}};
    }
    if (method == "resources/read") {
      throw RequestError{-32002, fmt::format("The only resource is {}", kStatusAddress)};
    }
    if (method != "ping") {
      throw RequestError{-32601, "Method not found"};
    }
    return Json::object();
  }

 private:
  /// The files change while the server lives, so each request reads them again.
  [[nodiscard]] Status status() const { return Status(Game::around(folder_, Game::Reach::own_files)); }

  [[nodiscard]] std::string card(const Json& arguments) const {
    const Status present = status();
    const std::string skill = text_field(arguments, {"skill"});
    const std::string story = text_field(arguments, {"story"});
    if (!has_item(carded_skills(), skill)) {
      throw cannot("`skill` must be " + code_list(carded_skills(), "or"));
    }
    if (!story.empty() && story_named_in(present, story) == nullptr) {
      throw cannot(fmt::format("this project has no story {}", shown(story)), "the tool `stories` lists them");
    }
    return run_card(present, skill, story, skills_);
  }

  [[nodiscard]] Json call(const std::string& tool, const Json& arguments) const {
    if (!has_item({"status", "next_step", "stories", "run_card"}, tool)) {
      throw RequestError{-32602, "Unknown tool: " + shown(tool)};
    }
    const auto result = [](const std::string& text, bool is_error) {
      return Json{{"content", Json::array({{{"type", "text"}, {"text", text}}})}, {"isError", is_error}};
    };
    try {
      return result(tool == "status"      ? status().text(false)
                    : tool == "next_step" ? next_step(status()).str()
                    : tool == "stories"   ? stories_text(status(), arguments)
                                          : card(arguments),
                    false);
    } catch (const Failure& failure) {
      const std::string& hint = failure.diagnostic().hint;
      return result(failure.what() + (hint.empty() ? "" : "; " + hint), true);
    }
  }

  std::string folder_;
  std::string skills_;
};

}  // namespace

Outcome serve(Script& script) {
  const StateServer server(script);
  while (const std::optional<std::string> line = os::read_input_line()) {
    const std::optional<Json> request = unless_it_fails([&] { return parse_json(*line, ""); });
    // A notification gets no answer.
    if (trim(*line).empty() || (request && (!request->contains("id") || !request->contains("method")))) {
      continue;
    }
    Json reply = {{"jsonrpc", "2.0"}, {"id", field(request.value_or(Json()), {"id"})}};
    try {
      if (!request) {
        throw RequestError{-32700, "Parse error"};
      }
      reply["result"] = server.answer(text_field(*request, {"method"}), field(*request, {"params"}));
    } catch (const RequestError& error) {
      reply["error"] = {{"code", error.code}, {"message", error.message}};
    } catch (const Failure& failure) {
      reply["error"] = {{"code", -32603}, {"message", failure.what()}};
    }
    os::write_output(json_line(reply) + "\n");
  }
  return Outcome::done;
}

}  // namespace ccgs::studio
