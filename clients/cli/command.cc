#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <charconv>

#include "cli/failure.h"

namespace understudy::cli {
namespace {

// Stricter than CLI11's own, which reads 010 as eight and -1 as a large unsigned number.
template <class T>
void Read(const std::string& name, const std::string& text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return;
  const std::string kind = std::is_integral_v<T> ? "a whole number" : "a number";
  throw CLI::ValidationError(
      name, "'" + text + "' is " + (error == std::errc::result_out_of_range ? "out of range" : "not " + kind));
}

void Read(const std::string& name, const std::string& text, std::string& value) {
  if (text.empty()) throw CLI::ValidationError(name, "needs a value");
  value = text;
}

template <class T>
void Read(const std::string& name, const std::string& text, std::optional<T>& value) {
  Read(name, text, value.emplace());
}

void Read(const std::string& name, const std::string& text, std::vector<std::string>& values) {
  Read(name, text, values.emplace_back());
}

// "a,max(b, c)" has two items. Empty ones are left out.
std::vector<std::string> Items(const std::string& list) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char next : list) {
    if (next == '(') ++depth;
    if (next == ')') --depth;
    if (next == ',' && depth <= 0) {
      items.emplace_back();
    } else {
      items.back() += next;
    }
  }
  if (items.size() > 1) std::erase(items, "");
  return items;
}

}  // namespace

Command Command::Program(const std::string& description) {
  auto tree = std::make_shared<Tree>();
  tree->program = std::make_shared<CLI::App>(description, "understudy");
  tree->program->set_version_flag("--version", "understudy " UNDERSTUDY_VERSION);
  tree->program->add_flag("--json")->description("Print one JSON object on standard output");
  tree->program->require_subcommand(0, 1);
  tree->program->get_formatter()->label("SUBCOMMAND", "COMMAND");
  return {tree, tree->program.get()};
}

Command Command::Add(const std::string& name, const std::string& description) {
  CLI::App* app = app_->add_subcommand(name, description)->group("Commands");
  app->add_flag("--json")->description("Print one JSON object on standard output");
  return {tree_, app};
}

template <class T>
void Command::Option(const std::string& name, const std::string& placeholder, T& value, const std::string& help) {
  constexpr bool kMany = std::is_same_v<T, std::vector<std::string>>;
  const bool positional = !name.starts_with('-');
  const auto read = [name, is_list = kMany && !positional, &value](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      for (const std::string& item : is_list ? Items(text) : std::vector{text}) Read(name, item, value);
    }
    return true;
  };
  CLI::Option* option = app_->add_option(name, CLI::callback_t(read), help)->type_name(placeholder)->group(heading_);
  option->required(positional);
  if (kMany) option->take_all();
  if (kMany && positional) option->expected(-1);
}

#define UNDERSTUDY_OPTION(T)                                                                            \
  template void Command::Option(const std::string&, const std::string&, std::add_lvalue_reference_t<T>, \
                                const std::string&)
UNDERSTUDY_OPTION(std::string);
UNDERSTUDY_OPTION(int);
UNDERSTUDY_OPTION(int64_t);
UNDERSTUDY_OPTION(uint64_t);
UNDERSTUDY_OPTION(double);
UNDERSTUDY_OPTION(std::optional<int>);
UNDERSTUDY_OPTION(std::optional<double>);
UNDERSTUDY_OPTION(std::vector<std::string>);

void Command::Flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help)->group(heading_);
}

void Command::Refuse(const std::string& name, const std::string& why) {
  const auto refuse = [name, why](const CLI::results_t&) -> bool { throw CLI::ValidationError(name, why); };
  app_->add_option(name, CLI::callback_t(refuse))->group("");
}

Command Command::Under(std::string heading) const {
  Command command = *this;
  command.heading_ = std::move(heading);
  return command;
}

void Command::Does(Action action) {
  app_->callback([tree = tree_.get(), action = std::move(action)] { tree->chosen = action; });
}

Command::Action Command::Parse(int count, char** arguments) {
  std::string problem;
  try {
    app_->parse(count, arguments);
    if (tree_->chosen) return tree_->chosen;
    problem = "which command?";
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    problem = error.what();
  }
  std::string path = app_->get_name();
  const CLI::App* reached = app_;
  while (!reached->get_subcommands().empty()) {
    reached = reached->get_subcommands().front();
    path += " " + reached->get_name();
  }
  std::string commands;
  for (const CLI::App* command : reached->get_subcommands({})) commands += " " + command->get_name();
  if (!commands.empty()) problem += "\nThe commands are:" + commands;
  throw UsageFailure(problem + "\nSee '" + path + " --help'.");
}

}  // namespace understudy::cli
