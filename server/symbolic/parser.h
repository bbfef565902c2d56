// Expressions as people type them: numbers, names, pi, + - * / ^ (or **), parentheses and functions.
// ^ binds tightest and to the right, so -x^2 is -(x^2) and 2^3^2 is 2^9.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "symbolic/expr.h"

namespace understudy::symbolic {

inline constexpr size_t kMaxExpressionBytes = 500'000;
inline constexpr int kMaxExpressionDepth = 200;  // Of parentheses, signs and powers. A long sum has depth 1.

using Names = absl::flat_hash_map<std::string, Expr>;

// An expression that is well formed, but whose names have no meaning yet. Errors are INVALID_ARGUMENT, and give the
// column but no file.
class Syntax {
 public:
  static absl::StatusOr<Syntax> Parse(std::string_view text);

  // Every use of a name other than pi, from left to right. The views last until this object is moved or destroyed.
  std::vector<std::string_view> UsedNames() const;

  // The text, with each of those names replaced.
  std::string Renamed(const std::function<std::string(std::string_view)>& rename) const;

  // Refuses unknown names, and arithmetic on numbers alone whose result is not finite.
  absl::StatusOr<Expr> Build(const Names& names) const;

  // One step of the expression in postfix order, and the bytes of the text that stand for it.
  struct Token {
    Op op;  // kConstant for a number, kVariable for a name, kReciprocal for a division.
    double number = 0;
    size_t offset = 0;
    size_t length = 0;
  };

 private:
  std::string_view TextOf(const Token& token) const { return {text_.data() + token.offset, token.length}; }

  std::string text_;
  std::vector<Token> tokens_;
};

absl::StatusOr<Expr> ParseExpression(std::string_view text, const Names& names);

// Whether an expression would read all of `text` as one name.
bool IsName(std::string_view text);

}  // namespace understudy::symbolic
