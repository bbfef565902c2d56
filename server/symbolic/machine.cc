#include "symbolic/machine.h"

#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <mutex>

#include "symbolic/emit.h"

namespace understudy::symbolic {
namespace {

absl::Status Failure(llvm::Error error) {
  return absl::InternalError("cannot compile the equations: " + llvm::toString(std::move(error)));
}

std::string FunctionName(size_t index) { return fmt::format("kernel{}", index); }

llvm::orc::JITTargetMachineBuilder Host() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    // The first two passes would merge the emitter's blocks again and move work between them. The third takes time
    // quadratic in a kernel's size, and finds nothing.
    const std::array arguments = {"understudy", "-disable-cgp", "-disable-machine-sink", "-disable-copyprop"};
    llvm::cl::ParseCommandLineOptions(arguments.size(), arguments.data());
  });
  auto host = llvm::cantFail(llvm::orc::JITTargetMachineBuilder::detectHost());
  host.setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
  host.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  host.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Standard;
  return host;
}

VectorTarget WidestTarget(const llvm::orc::JITTargetMachineBuilder& host, int max_lanes) {
  const auto has = [&](const char* feature) { return llvm::is_contained(host.getFeatures().getFeatures(), feature); };
  if (!host.getTargetTriple().isX86()) return {2, "Sleef_finz_", "advsimd", true};
  if (max_lanes >= 8 && has("+avx512f")) return {8, "Sleef_finz_", "avx512f", true, true};
  if (max_lanes >= 4 && has("+avx2") && has("+fma")) return {4, "Sleef_finz_", "avx2", true};
  return {2, "Sleef_cinz_", "sse2", false};
}

}  // namespace

struct Machine::State {
  llvm::orc::JITTargetMachineBuilder host = Host();
  VectorTarget target;
  // Both are made on first use, so that an idle process pays for neither.
  std::unique_ptr<llvm::TargetMachine> generator;
  std::shared_ptr<llvm::orc::LLJIT> jit;
  int64_t libraries = 0;
};

Machine::Machine(int max_lanes) : state_(std::make_unique<State>()) {
  state_->target = WidestTarget(state_->host, max_lanes);
}

Machine::~Machine() = default;

int Machine::lanes() const { return state_->target.lanes; }

std::string Machine::Description() const {
  return fmt::format("{} {} {} {} {}", kEmitterVersion, LLVM_VERSION_STRING, state_->host.getCPU(),
                     state_->host.getFeatures().getString(), lanes());
}

absl::StatusOr<std::string> Machine::MakeObject(std::span<const Tape> tapes) {
  if (state_->generator == nullptr) {
    auto generator = state_->host.createTargetMachine();
    if (!generator) return Failure(generator.takeError());
    state_->generator = std::move(*generator);
  }
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("kernels", context);
  module.setTargetTriple(state_->host.getTargetTriple().str());
  module.setDataLayout(state_->generator->createDataLayout());
  for (size_t i = 0; i < tapes.size(); ++i) EmitFunction(tapes[i], FunctionName(i), state_->target, module);
  auto object = llvm::orc::SimpleCompiler(*state_->generator)(module);
  if (!object) return Failure(object.takeError());
  return (*object)->getBuffer().str();
}

absl::StatusOr<LoadedCode> Machine::Load(const std::string& object, size_t function_count) {
  if (state_->jit == nullptr) {
    auto jit = llvm::orc::LLJITBuilder()
                   .setJITTargetMachineBuilder(state_->host)
                   .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                   .create();
    if (!jit) return Failure(jit.takeError());
    state_->jit = std::move(*jit);
  }
  llvm::orc::LLJIT& jit = *state_->jit;
  auto library = jit.createJITDylib(std::to_string(state_->libraries++));
  if (!library) return Failure(library.takeError());
  LoadedCode code{.owner = {&*library, [jit = state_->jit](llvm::orc::JITDylib* loaded) {
                              llvm::consumeError(jit->getExecutionSession().removeJITDylib(*loaded));
                            }}};
  if (auto error = jit.addObjectFile(*library, llvm::MemoryBuffer::getMemBufferCopy(object))) {
    return Failure(std::move(error));
  }
  for (size_t i = 0; i < function_count; ++i) {
    auto address = jit.lookup(*library, FunctionName(i));
    if (!address) return Failure(address.takeError());
    code.functions.push_back(address->toPtr<void*>());
  }
  return code;
}

}  // namespace understudy::symbolic
