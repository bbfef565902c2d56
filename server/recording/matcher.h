// Decides which of a table's columns are kept, under which names and in which units.
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/plant.h"
#include "recording/lookup.h"
#include "recording/options.h"
#include "recording/summary.h"
#include "recording/table.h"

namespace understudy::recording {

// A column that an option names.
struct Reference {
  std::string option;
  std::string column;
};

class ColumnMatcher {
 public:
  // `plant` may be null. The `wanted` columns are kept even if the plant has no use for them.
  ColumnMatcher(const ImportOptions& options, const model::Plant* plant, std::vector<Reference> wanted,
                Summary& summary);

  // The table's clocks have been marked.
  absl::Status Apply(Table& table);

  // After the last table: refuses an option that named no column, and files that gave none.
  absl::Status Finish() const;

  // What the column that an option named is called now.
  std::string NameOf(const std::string& reference) const;
  // Columns that had no unit, and were taken to be in the plant's.
  const std::set<std::string>& assumed() const { return assumed_; }
  // The kept columns: the plant's in its order, then the others as they came.
  const std::vector<std::string>& order() const { return order_; }

 private:
  struct Choice {
    size_t index;  // In the table.
    std::string name;
  };

  absl::StatusOr<std::vector<Choice>> Choose(const Table& table, const ColumnLookup& lookup);
  absl::Status ChooseForPlant(const ColumnLookup& lookup, std::vector<bool>& taken, std::vector<Choice>& choices) const;
  std::string OwnName(const std::string& name, const std::vector<Choice>& choices);
  void Resolve(const ColumnLookup& lookup, std::span<const Choice> choices);
  absl::Status ConvertColumn(const Table& table, const std::string& source, bool clean, TableColumn& column);
  absl::Status CheckForDegrees(const Table& table, const std::string& source, bool clean, const Column& column) const;
  template <class Value>
  const Value* OptionFor(const std::map<std::string, Value>& option, const std::string& column) const;

  const ImportOptions& options_;
  const model::Plant* plant_;
  std::vector<Reference> wanted_;
  std::vector<Reference> references_;  // The wanted ones and all others.
  Summary& summary_;
  std::map<std::string, const model::Signal*> signals_;  // The plant's names; null for an output.
  std::vector<std::string> order_;
  std::map<std::string, std::string> names_;
  std::map<std::string, std::string> spellings_;  // By Key, so that files which spell a name differently agree.
  std::set<std::string> answered_;                // The references that some column answered to.
  std::set<std::string> assumed_;
  std::vector<std::string> headings_;
  std::string first_file_;
  bool any_signal_ = false;
};

}  // namespace understudy::recording
