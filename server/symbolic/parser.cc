#include "symbolic/parser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tao/pegtl.hpp>

#include "base/error.h"

namespace understudy::symbolic {
namespace {

namespace peg = tao::pegtl;
using Token = Syntax::Token;

constexpr std::array<std::pair<std::string_view, Op>, 14> kFunctions = {{
    {"sin", Op::kSin},
    {"cos", Op::kCos},
    {"tan", Op::kTan},
    {"asin", Op::kAsin},
    {"acos", Op::kAcos},
    {"atan", Op::kAtan},
    {"atan2", Op::kAtan2},
    {"tanh", Op::kTanh},
    {"exp", Op::kExp},
    {"log", Op::kLog},
    {"sqrt", Op::kSqrt},
    {"abs", Op::kAbs},
    {"min", Op::kMin},
    {"max", Op::kMax},
}};

bool ContinuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

// "CAUSE at column N ADVICE", counting characters from 1.
absl::Status ErrorAt(std::string_view text, size_t offset, std::string_view cause, std::string_view advice = "") {
  const size_t column = 1 + offset - std::ranges::count_if(text.substr(0, offset), ContinuesCharacter);
  return absl::InvalidArgumentError(fmt::format("{} at column {}{}", cause, column, advice));
}

// What the grammar's actions build. No rule with an action is backtracked over, unless the whole parse fails.
struct Builder {
  bool Fail(const char* at, std::string_view cause, std::string_view advice = "") {
    status.Update(ErrorAt(text, at - text.data(), cause, advice));
    return false;
  }

  void Emit(Op op, std::string_view part, double number = 0) {
    tokens.push_back({op, number, static_cast<size_t>(part.data() - text.data()), part.size()});
  }

  bool Call(std::string_view name, int count) {
    const auto* function = std::ranges::find(kFunctions, name, &decltype(kFunctions)::value_type::first);
    if (function == kFunctions.end()) {
      std::vector<std::string> known;
      for (const auto& entry : kFunctions) known.emplace_back(entry.first);
      std::string advice = name == "ln" ? "; did you mean 'log'?" : Suggestion(name, known);
      if (advice.empty())
        advice = fmt::format("; a product needs its *, and the functions are {}", fmt::join(known, " "));
      return Fail(name.data(), fmt::format("unknown function '{}'", name), advice);
    }
    const Op op = function->second;
    const bool folds = op == Op::kMin || op == Op::kMax;
    if (folds ? count < 2 : count != Arity(op)) {
      return Fail(name.data(), fmt::format("'{}'", name),
                  fmt::format(" takes {}{} argument{}, not {}", Arity(op), folds ? " or more" : "",
                              Arity(op) == 1 ? "" : "s", count));
    }
    for (int i = Arity(op); i <= count; ++i) Emit(op, name);
    return true;
  }

  // Explains why the text at `at` cannot follow a complete operand.
  bool Unexpected(const char* at) {
    const std::string_view rest = text.substr(at - text.data());
    if (rest.empty()) return Fail(at, "missing ')'");
    if (rest[0] == ',' && rest.size() > 1 && absl::ascii_isdigit(rest[1]) && absl::ascii_isdigit(at[-1])) {
      return Fail(at, "comma in a number", "; use a point for decimals, and nothing between thousands");
    }
    if (absl::ascii_isalnum(rest[0]) || rest[0] == '(') {
      return Fail(at, "missing operator", "; write a product with *, and leave units out");
    }
    return Stray(rest);
  }

  bool Stray(std::string_view rest) {
    const std::string_view character(rest.begin(), std::find_if_not(rest.begin() + 1, rest.end(), ContinuesCharacter));
    return Fail(rest.data(), fmt::format("unexpected {:?}", character));
  }

  std::string_view text;
  std::vector<Token> tokens;
  std::vector<int> argument_counts;  // Of the calls that are open.
  int depth = 0;
  absl::Status status;
};

// The grammar. Word processors and PDF files supply the typographic signs.
struct Blank : peg::star<peg::space> {};
struct Minus : peg::utf8::one<U'-', U'\u2212', U'\u2013'> {};
struct Times : peg::utf8::one<U'*', U'\u00d7', U'\u00b7', U'\u22c5'> {};
struct Digits : peg::plus<peg::digit> {};
struct Number
    : peg::seq<
          peg::sor<peg::seq<Digits, peg::opt<peg::one<'.'>, peg::star<peg::digit>>>, peg::seq<peg::one<'.'>, Digits>>,
          peg::opt<peg::one<'e', 'E'>, peg::opt<peg::sor<peg::one<'+'>, Minus>>, Digits>> {};
struct Name : peg::identifier {};
struct NoOperand : peg::success {};
struct NoOperator : peg::success {};
struct Sum;
struct Signed;
struct Close : peg::sor<peg::one<')'>, NoOperator> {};
struct Callee : peg::seq<peg::identifier, Blank, peg::one<'('>> {};
struct Argument : peg::seq<Sum> {};
struct Call : peg::seq<Callee, peg::list<Argument, peg::one<','>>, Close> {};
struct Operand : peg::sor<Number, peg::seq<peg::one<'('>, Sum, Close>, Call, Name, NoOperand> {};
struct Exponent : peg::seq<peg::sor<peg::one<'^'>, peg::two<'*'>>, Signed> {};
struct Negation : peg::seq<Minus, Signed> {};
struct Signed
    : peg::seq<Blank,
               peg::sor<Negation, peg::seq<peg::one<'+'>, Signed>, peg::seq<Operand, Blank, peg::opt<Exponent>>>> {};
struct Factor : peg::seq<Times, Signed> {};
struct Divisor : peg::seq<peg::one<'/'>, Signed> {};
struct Product : peg::seq<Signed, peg::star<peg::sor<Factor, Divisor>>> {};
struct Addend : peg::seq<peg::one<'+'>, Product> {};
struct Subtrahend : peg::seq<Minus, Product> {};
struct Sum : peg::seq<Product, peg::star<peg::sor<Addend, Subtrahend>>> {};
struct Whole : peg::seq<Sum, peg::sor<peg::eof, NoOperator>> {};

template <class Rule>
struct Action : peg::nothing<Rule> {};

template <Op kOp>
struct Emits {
  static void apply(const auto& in, Builder& builder) { builder.Emit(kOp, in.string_view()); }
};

// clang-format off
template <> struct Action<Exponent> : Emits<Op::kPow> {};
template <> struct Action<Negation> : Emits<Op::kNegate> {};
template <> struct Action<Factor> : Emits<Op::kMultiply> {};
template <> struct Action<Divisor> : Emits<Op::kReciprocal> {};
template <> struct Action<Addend> : Emits<Op::kAdd> {};
template <> struct Action<Subtrahend> : Emits<Op::kSubtract> {};
// clang-format on

template <>
struct Action<Number> {
  static bool apply(const auto& in, Builder& builder) {
    std::string digits = in.string();
    if (const size_t sign = digits.find('\xe2'); sign != std::string::npos) digits.replace(sign, 3, "-");
    double number = 0;
    if (!absl::SimpleAtod(digits, &number)) return false;
    builder.Emit(Op::kConstant, in.string_view(), number);
    return true;
  }
};

template <>
struct Action<Name> {
  static void apply(const auto& in, Builder& builder) {
    builder.Emit(in.string_view() == "pi" ? Op::kConstant : Op::kVariable, in.string_view(), std::numbers::pi);
  }
};

template <>
struct Action<Callee> {
  static void apply0(Builder& builder) { builder.argument_counts.push_back(0); }
};

template <>
struct Action<Argument> {
  static void apply0(Builder& builder) { ++builder.argument_counts.back(); }
};

template <>
struct Action<Call> {
  static bool apply(const auto& in, Builder& builder) {
    const int count = builder.argument_counts.back();
    builder.argument_counts.pop_back();
    const std::string_view call = in.string_view();
    return builder.Call(call.substr(0, call.find_first_of("( \t\n\v\f\r")), count);
  }
};

template <>
struct Action<NoOperand> {
  static bool apply(const auto& in, Builder& builder) {
    const std::string_view rest = builder.text.substr(in.begin() - builder.text.data());
    return rest.empty() ? builder.Fail(in.begin(), "missing number or name") : builder.Stray(rest);
  }
};

template <>
struct Action<NoOperator> {
  static bool apply(const auto& in, Builder& builder) { return builder.status.ok() && builder.Unexpected(in.begin()); }
};

// Every cycle of the grammar passes through Signed, so this bounds the recursion. It also ends a parse that has failed.
template <>
struct Action<Signed> : peg::maybe_nothing {
  template <class Rule, peg::apply_mode kApply, peg::rewind_mode kRewind, template <class...> class Actions,
            template <class...> class Control>
  static bool match(auto& in, Builder& builder) {  // NOLINT(misc-no-recursion)
    if (!builder.status.ok()) return false;
    if (builder.depth > kMaxExpressionDepth) {
      return builder.Fail(in.current(), fmt::format("nested deeper than the limit of {}", kMaxExpressionDepth));
    }
    ++builder.depth;
    const bool matched = peg::match<Rule, kApply, kRewind, Actions, Control>(in, builder);
    --builder.depth;
    return matched;
  }
};

using Input = peg::memory_input<peg::tracking_mode::lazy, peg::eol::lf, const char*>;

std::string NearestName(std::string_view misspelt, const Names& names) {
  std::vector<std::string> known = {"pi"};
  for (const auto& entry : names) known.push_back(entry.first);
  std::ranges::sort(known);
  return Suggestion(misspelt, known);
}

Expr Pop(Exprs& stack) {
  const Expr top = stack.back();
  stack.pop_back();
  return top;
}

}  // namespace

absl::StatusOr<Syntax> Syntax::Parse(std::string_view text) {
  if (text.size() > kMaxExpressionBytes) {
    return absl::InvalidArgumentError(
        fmt::format("the expression is longer than the limit of {} bytes; split it into outputs", kMaxExpressionBytes));
  }
  Syntax syntax;
  syntax.text_ = text;
  Builder builder{.text = syntax.text_};
  peg::parse<Whole, Action>(Input(syntax.text_, ""), builder);
  if (!builder.status.ok()) return builder.status;
  syntax.tokens_ = std::move(builder.tokens);
  return syntax;
}

std::vector<std::string_view> Syntax::UsedNames() const {
  std::vector<std::string_view> names;
  for (const Token& token : tokens_) {
    if (token.op == Op::kVariable) names.push_back(TextOf(token));
  }
  return names;
}

std::string Syntax::Renamed(const std::function<std::string(std::string_view)>& rename) const {
  std::string text;
  size_t copied = 0;
  for (const Token& token : tokens_) {
    if (token.op != Op::kVariable) continue;
    text += text_.substr(copied, token.offset - copied) + rename(TextOf(token));
    copied = token.offset + token.length;
  }
  return text + text_.substr(copied);
}

absl::StatusOr<Expr> Syntax::Build(const Names& names) const {
  Exprs stack;
  for (const Token& token : tokens_) {
    if (token.op == Op::kConstant) {
      stack.emplace_back(token.number);
    } else if (token.op == Op::kVariable) {
      const std::string_view name = TextOf(token);
      const auto entry = names.find(absl::string_view(name.data(), name.size()));
      if (entry == names.end()) {
        return ErrorAt(text_, token.offset, fmt::format("unknown name '{}'", name), NearestName(name, names));
      }
      stack.push_back(entry->second);
    } else if (token.op == Op::kReciprocal) {
      const Expr divisor = Pop(stack);
      if (divisor.Is(0)) return ErrorAt(text_, token.offset, "division by zero");
      stack.back() = stack.back() / divisor;
    } else {
      const Expr second = Arity(token.op) == 2 ? Pop(stack) : Expr();
      stack.back() = Apply(token.op, stack.back(), second);
    }
    if (stack.back().is_constant() && !std::isfinite(stack.back().value())) {
      return ErrorAt(text_, token.offset, "the value", " is not a finite number");
    }
  }
  return stack.back();
}

absl::StatusOr<Expr> ParseExpression(std::string_view text, const Names& names) {
  const absl::StatusOr<Syntax> syntax = Syntax::Parse(text);
  if (!syntax.ok()) return syntax.status();
  return syntax->Build(names);
}

bool IsName(std::string_view text) {
  return peg::parse<peg::seq<peg::identifier, peg::eof>>(Input(text.data(), text.size(), ""));
}

}  // namespace understudy::symbolic
