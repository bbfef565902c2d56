// A sine and a cosine as straight vector code. They are most of what a robot's equations call, and a call to SLEEF
// would spill every register and keep independent angles from overlapping.
#pragma once

#include <utility>

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace understudy::symbolic {

// Needs a fused multiply-add. Up to 1e9, the error is below 5e-16 of the result plus 1e-31 of the angle. Beyond that
// they belong to an angle that differs from the given one by about its own rounding error.
std::pair<llvm::Value*, llvm::Value*> EmitSineAndCosine(llvm::Value* angle, llvm::IRBuilderBase& builder);

}  // namespace understudy::symbolic
