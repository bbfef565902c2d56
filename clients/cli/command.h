// Declares commands and their options. This keeps CLI11, which is slow to compile, in one source file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace understudy::cli {

class Session;

class Command {
 public:
  // Returns whether the work succeeded, or throws a Failure or a client::Error.
  using Action = std::function<bool(Session&)>;

  static Command Program(const std::string& description);
  Command Add(const std::string& name, const std::string& description);

  // A value that lives as long as the program, for options to be read into.
  template <class T>
  T& Make() {
    auto value = std::make_shared<T>();
    tree_->values.push_back(value);
    return *value;
  }

  // `name` is "--tolerance", or "TASK" for an argument, which is required. `placeholder` stands for an option's value
  // in the help. T may be a string, int, int64_t, uint64_t or double, an optional int or double, or a vector of
  // strings. An option for a vector is split at each comma outside parentheses.
  template <class T>
  void Option(const std::string& name, const std::string& placeholder, T& value, const std::string& help);
  template <class T>
  void Argument(const std::string& name, T& value, const std::string& help) {
    Option(name, "", value, help);
  }
  void Flag(const std::string& name, bool& value, const std::string& help);
  // An option that other commands have. The help leaves it out, and giving it fails with `why`.
  void Refuse(const std::string& name, const std::string& why);
  // The same command, whose help lists the options that are added through the result under this heading.
  Command Under(std::string heading) const;
  void Does(Action action);

  // Of the program. The chosen command's action; empty if help or the version was asked for, and has been printed.
  Action Parse(int count, char** arguments);

 private:
  struct Tree {
    std::shared_ptr<CLI::App> program;
    std::vector<std::shared_ptr<void>> values;
    Action chosen;
  };

  Command(std::shared_ptr<Tree> tree, CLI::App* app) : tree_(std::move(tree)), app_(app) {}

  std::shared_ptr<Tree> tree_;
  CLI::App* app_;
  std::string heading_ = "Options";
};

// Each adds its commands to the program, or to one of its commands.
void AddPlanCommand(Command& program);
void AddSimulateCommand(Command& program);
void AddIdentifyCommand(Command& program);
void AddKoopmanCommand(Command& program);
void AddLearnCommand(Command& program);
void AddTransferCommand(Command& program);
void AddEvaluateCommand(Command& program);
void AddTrialsCommand(Command& program);
void AddReplayCommand(Command& program);
void AddCloneCommand(Command& program);
void AddPoliciesCommands(Command& program);
void AddPlantsCommands(Command& program);
void AddScenesCommands(Command& program);
void AddRecordingsCommands(Command& program);
void AddStudiesCommands(Command& program);
void AddDryRunCommand(Command& studies);
void AddJobsCommands(Command& program);
void AddPingCommand(Command& program);
void AddConsoleCommand(Command& program);
void AddAccessCommands(Command& program);

}  // namespace understudy::cli
