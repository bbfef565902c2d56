#include "symbolic/compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <stdexcept>

#include "base/error.h"
#include "base/stopwatch.h"
#include "symbolic/machine.h"
#include "symbolic/object_cache.h"
#include "symbolic/traverse.h"

namespace understudy::symbolic {
namespace {

constexpr size_t kProgramsInMemory = 64;

// Gives every kernel the program's constants as its first buffer.
std::vector<Tape> Record(std::vector<KernelSource> kernels, const Exprs& constants) {
  std::vector<Tape> tapes;
  for (KernelSource& buffers : kernels) {
    buffers.insert(buffers.begin(), {.reads = constants});
    tapes.emplace_back(buffers);
  }
  return tapes;
}

Exprs AllWrites(const std::vector<KernelSource>& kernels) {
  Exprs writes;
  for (const KernelSource& buffers : kernels) {
    for (const Buffer& buffer : buffers) writes.insert(writes.end(), buffer.writes.begin(), buffer.writes.end());
  }
  return writes;
}

}  // namespace

struct Compiler::State {
  explicit State(const CompilerOptions& options)
      : machine(options.max_lanes), disk(options.cache_folder, options.cache_bytes) {}

  absl::StatusOr<std::string> ObjectFor(std::span<const Tape> tapes) {
    std::string key = machine.Description();
    for (const Tape& tape : tapes) key += tape.Bytes();
    if (std::optional<std::string> cached = disk.Find(key)) {
      ++statistics.disk_hits;
      return *std::move(cached);
    }
    absl::StatusOr<std::string> object = machine.MakeObject(tapes);
    if (!object.ok()) return object;
    ++statistics.compilations;
    disk.Keep(key, *object);
    return object;
  }

  absl::StatusOr<std::shared_ptr<const Program>> Build(const ProgramSource& source) {
    const Exprs constants = Invariants(AllWrites(source.kernels));
    const std::vector<Tape> tapes = Record(source.kernels, constants);
    const absl::StatusOr<std::string> object = ObjectFor(tapes);
    if (!object.ok()) return object.status();
    const absl::StatusOr<LoadedCode> code = machine.Load(*object, tapes.size());
    if (!code.ok()) return code.status();
    std::vector<Kernel> kernels;
    for (size_t i = 0; i < tapes.size(); ++i) kernels.emplace_back(code->functions[i], tapes[i].buffer_sizes());
    return std::make_shared<Program>(machine.lanes(), Tape(source.parameters, constants), std::move(kernels),
                                     code->owner);
  }

  Machine machine;
  ObjectCache disk;
  std::list<std::pair<std::string, std::shared_ptr<const Program>>> recent;  // The latest first.
  CompilerStatistics statistics;
};

Compiler::Compiler(CompilerOptions options) : state_(std::make_unique<State>(options)) {}

Compiler::~Compiler() = default;

absl::StatusOr<std::shared_ptr<const Program>> Compiler::Compile(const std::string& identity,
                                                                 const std::function<ProgramSource(Graph&)>& trace) {
  auto& recent = state_->recent;
  const auto found = std::ranges::find_if(recent, [&](const auto& entry) { return entry.first == identity; });
  if (found != recent.end()) {
    ++state_->statistics.memory_hits;
    recent.splice(recent.begin(), recent, found);
    return found->second;
  }
  const Stopwatch stopwatch;
  absl::StatusOr<std::shared_ptr<const Program>> program;
  try {
    Graph graph;
    program = state_->Build(trace(graph));
  } catch (const std::length_error&) {
    return BadInput({}, fmt::format("the equations and their derivatives take more than {} operations a step; use "
                                    "fewer states, simpler equations or the euler integrator",
                                    Graph::kMaxNodes));
  }
  state_->statistics.seconds += stopwatch.Seconds();
  if (!program.ok()) return program;
  recent.emplace_front(identity, *program);
  if (recent.size() > kProgramsInMemory) recent.pop_back();
  return program;
}

int Compiler::lanes() const { return state_->machine.lanes(); }

const CompilerStatistics& Compiler::statistics() const { return state_->statistics; }

}  // namespace understudy::symbolic
