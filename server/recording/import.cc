#include "recording/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "recording/clocks.h"
#include "recording/conditioning.h"
#include "recording/gaps.h"
#include "recording/join.h"
#include "recording/matcher.h"
#include "recording/names.h"
#include "recording/proceed.h"
#include "recording/readers.h"
#include "recording/signal.h"
#include "recording/trials.h"
#include "recording/velocities.h"

namespace understudy::recording {
namespace {

Table AsTable(Recording recording) {
  Table table{.places = RowPlaces(recording.name),
              .format = "recording",
              .rows = recording.times.size(),
              .trials = std::move(recording.trials)};
  table.columns.push_back({Column{"t", "s", std::move(recording.times)}});
  for (Column& column : recording.columns) table.columns.push_back({std::move(column)});
  return table;
}

// The columns that the steps after matching work on.
std::vector<Reference> Wanted(const ImportOptions& options, const Framing& framing) {
  std::vector<Reference> wanted;
  for (const auto& [option, columns] : {std::pair("--keep", &options.keep),
                                        {"--unwrap", &options.unwrap},
                                        {"--emg", &options.emg},
                                        {"--normalize", &options.normalize}}) {
    for (const std::string& column : *columns) wanted.push_back({option, column});
  }
  for (const auto& [column, value] : options.mvc) wanted.push_back({"--mvc", column});
  for (const auto& [column, value] : options.average_by) wanted.push_back({"--average-by", column});
  if (framing.event) wanted.push_back({framing.every_event ? "--cut" : "--align", framing.event->column});
  return wanted;
}

class Importer {
 public:
  Importer(const model::Plant* plant, const ImportOptions& options, Framing framing, const Observer& observer)
      : plant_(plant),
        options_(options),
        framing_(std::move(framing)),
        observer_(observer),
        matcher_(options, plant, Wanted(options, framing_), summary_) {}

  absl::StatusOr<Imported> Run(std::vector<Input> inputs) {
    for (const Input& input : inputs) {
      if (const auto* file = std::get_if<InputFile>(&input)) reading_.total += static_cast<double>(file->size);
    }
    name_ = std::visit([](const auto& input) { return input.name; }, inputs.front());
    if (inputs.size() > 1) name_ += fmt::format(" and {} more", inputs.size() - 1);
    for (Input& input : inputs) {
      if (absl::Status read = Read(std::move(input)); !read.ok()) return read;
    }
    if (absl::Status named = ResolveNames(); !named.ok()) return named;
    absl::StatusOr<Recording> recording = Assemble();
    if (!recording.ok()) return recording.status();
    recording->name = name_;
    if (absl::Status shaped = Shape(*recording); !shaped.ok()) return shaped;
    Summarize(*recording);
    return Imported{*std::move(recording), std::move(summary_)};
  }

 private:
  // Reports progress with each piece that is read.
  InputFile Observed(InputFile file) {
    file.next = [this, next = std::move(file.next)]() -> absl::StatusOr<std::string> {
      if (absl::Status go = Proceed(observer_, reading_); !go.ok()) return go;
      absl::StatusOr<std::string> piece = next();
      if (piece.ok()) reading_.done += static_cast<double>(piece->size());
      return piece;
    };
    return file;
  }

  absl::Status Read(Input input) {
    absl::StatusOr<std::vector<Table>> tables = std::vector<Table>();
    if (auto* recording = std::get_if<Recording>(&input)) {
      tables->push_back(AsTable(std::move(*recording)));
    } else if (tables = ReadTables(Observed(std::get<InputFile>(std::move(input))), options_, summary_); !tables.ok()) {
      return tables.status();
    }
    summary_.files.push_back({tables->front().places.file(), tables->front().format});
    for (Table& table : *tables) {
      if (absl::Status marked = MarkClocks(options_, table); !marked.ok()) return marked;
      if (absl::Status matched = matcher_.Apply(table); !matched.ok()) return matched;
      if (std::ranges::count(table.columns, Role::kSignal, &TableColumn::role) == 0) continue;
      summary_.files.back().rows += table.rows;
      tables_.push_back(std::move(table));
    }
    return absl::OkStatus();
  }

  // From here on, columns go by their new names.
  absl::Status ResolveNames() {
    if (absl::Status finished = matcher_.Finish(); !finished.ok()) return finished;
    std::vector<std::string> files;
    for (const FileSummary& file : summary_.files) {
      if (file.rows == 0)
        return BadInput({.file = file.name}, "none of its columns is used; pair one with --map NAME=COLUMN");
      files.push_back(file.name);
    }
    for (const auto& [file, seconds] : options_.shifts) {
      if (std::ranges::count(files, file) > 0) continue;
      return BadInput({.key = "--shift"}, fmt::format("no file is called '{}'{}", file, Suggestion(file, files)));
    }
    for (const std::string& column : options_.emg) divisors_[*emg_.insert(matcher_.NameOf(column)).first] = 0;
    for (const std::string& column : options_.normalize) divisors_[matcher_.NameOf(column)] = 0;
    for (const auto& [column, value] : options_.mvc) divisors_[matcher_.NameOf(column)] = value;
    for (const std::string& column : options_.unwrap) unwrap_.insert(matcher_.NameOf(column));
    if (plant_) {
      for (const model::Signal& state : plant_->states) {
        if (state.periodic) unwrap_.insert(state.name);
      }
      for (const model::Measurement& measurement : plant_->measurements) {
        if (measurement.periodic) unwrap_.insert(measurement.name);
      }
    }
    for (const auto& [column, tolerance] : options_.average_by) average_by_[matcher_.NameOf(column)] = tolerance;
    if (framing_.event) {
      framing_.event->column = matcher_.NameOf(framing_.event->column);
      if (framing_.event->kind == Event::Kind::kTrigger) rules_.sparse.insert(framing_.event->column);
    }
    for (size_t i = 0; plant_ != nullptr && i < plant_->states.size(); ++i)
      rules_.states.insert(plant_->states[i].name);
    return absl::OkStatus();
  }

  // Everything that names a row is done here, while rows are still the file's.
  absl::Status Check(Series& series) {
    Recording& recording = series.recording;
    const double rate = RateOf(recording);
    for (Column& column : recording.columns) {
      summary_.Of(column.name).rate = rate;
      if (unwrap_.contains(column.name) && column.words.empty()) {
        Unwrap(recording, column, summary_);
      } else if (rules_.states.contains(column.name)) {
        if (absl::Status smooth = CheckUnwrapped(series, column); !smooth.ok()) return smooth;
      }
    }
    if (absl::Status whole = HandleGaps(options_, rules_, observer_, series, summary_); !whole.ok()) return whole;
    return plant_ ? CheckVelocities(*plant_, recording, matcher_.assumed()) : absl::OkStatus();
  }

  // Each signal is filtered on its own clock, before any interpolation.
  absl::Status Condition(const Recording& recording, Column& column) {
    if (!column.words.empty() || IsEpisodeColumn(column.name) || rules_.sparse.contains(column.name))
      return absl::OkStatus();
    absl::Status status = Proceed(observer_, {.stage = "filtering"});
    if (status.ok() && emg_.contains(column.name)) {
      status = TakeEnvelope(options_, recording, column, summary_);
    } else if (status.ok() && options_.lowpass > 0) {
      status = LowPass(options_, recording, column, summary_);
    }
    if (!status.ok() || !divisors_.contains(column.name)) return status;
    return Normalize(divisors_[column.name], recording, column, summary_);
  }

  absl::StatusOr<Recording> Assemble() {
    std::vector<Recording> parts;
    for (Table& table : tables_) {
      absl::StatusOr<std::vector<Series>> split = SplitByClock(std::move(table), options_, plant_ != nullptr, summary_);
      if (!split.ok()) return split.status();
      for (Series& series : *split) {
        if (series.recording.trials.empty()) continue;
        if (absl::Status checked = Check(series); !checked.ok()) return checked;
        parts.push_back(std::move(series.recording));
      }
    }
    if (parts.empty()) return BadInput({.file = name_}, "no row has a time");
    absl::StatusOr<std::vector<Recording>> wholes = AppendAlike(std::move(parts));
    if (!wholes.ok()) return wholes.status();
    for (Recording& whole : *wholes) {
      for (Column& column : whole.columns) {
        if (absl::Status conditioned = Condition(whole, column); !conditioned.ok()) return conditioned;
      }
    }
    if (plant_ != nullptr) DeriveVelocities(*plant_, *wholes, summary_);
    return JoinByTime(*std::move(wholes), observer_, summary_);
  }

  absl::Status Shape(Recording& recording) {
    for (const auto& [option, column] : Wanted(options_, framing_)) {
      if (recording.Find(matcher_.NameOf(column)) != nullptr) continue;
      return BadInput({.file = name_, .key = option}, fmt::format("'{}' has no recorded values", column));
    }
    if (framing_.rate > 0 && 2 * framing_.rate < RateOf(recording) && options_.lowpass == 0) {
      summary_.Note("without --lowpass, what lies above half the new rate folds into the slower signal");
    }
    if (absl::Status framed = Frame(framing_, observer_, recording, summary_); !framed.ok()) return framed;
    return average_by_.empty() ? absl::OkStatus() : AverageByStart(average_by_, recording, summary_);
  }

  void Summarize(Recording& recording) {
    std::map<std::string, size_t> positions;
    for (const std::string& name : matcher_.order()) positions.emplace(name, positions.size());
    std::ranges::sort(recording.columns, {}, [&](const Column& column) { return positions.at(column.name); });
    for (size_t i = 0; plant_ != nullptr && i < plant_->states.size() + plant_->controls.size(); ++i) {
      if (recording.Find(matcher_.order()[i]) == nullptr) summary_.absent.push_back(matcher_.order()[i]);
    }
    summary_.Measure(recording);
  }

  const model::Plant* plant_;
  const ImportOptions& options_;
  Framing framing_;
  const Observer& observer_;
  Summary summary_;
  ColumnMatcher matcher_;
  std::string name_;
  Progress reading_{.stage = "reading"};
  std::vector<Table> tables_;
  GapRules rules_;
  std::set<std::string> emg_;
  std::set<std::string> unwrap_;
  std::map<std::string, double> divisors_;  // Zero for the peak.
  std::map<std::string, double> average_by_;
};

}  // namespace

absl::StatusOr<Imported> Import(std::vector<Input> inputs, const model::Plant* plant, const ImportOptions& options,
                                const Observer& observer) {
  if (inputs.empty()) return BadInput({}, "no file or recording was given");
  if (absl::Status valid = Validate(options); !valid.ok()) return valid;
  Framing framing{.trials = options.trials,
                  .every_event = !options.cut.empty(),
                  .window = options.window,
                  .rate = options.resample};
  if (framing.every_event || !options.align.empty()) {
    absl::StatusOr<Event> event =
        framing.every_event ? ParseEvent("--cut", options.cut) : ParseEvent("--align", options.align);
    if (!event.ok()) return event.status();
    framing.event = *std::move(event);
  }
  return Importer(plant, options, std::move(framing), observer).Run(std::move(inputs));
}

InputFile FromSource(Source source) {
  const size_t size = source.text.size();
  return {std::move(source.name), size, [text = std::move(source.text)]() mutable { return std::exchange(text, ""); }};
}

}  // namespace understudy::recording
