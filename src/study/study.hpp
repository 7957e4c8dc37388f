// Every method on one matrix after another, with a journal from which an interrupted study resumes.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "gabp/matrix.hpp"
#include "study/record.hpp"

namespace gabp::study {

struct Subject {
  Matrix a;
  std::vector<double> b;
  std::string b_origin;
  std::vector<double> true_x;  ///< Empty if it is not known.
};

/// Hears the name of each step as it begins.
using Watcher = std::function<void(const std::string& step)>;

class Study {
 public:
  /// `settings` are settled. An empty `journal` keeps none.
  Study(const Settings& settings, std::string journal);

  /// Reads and examines a subject in a copy of this process, so that a crash is only that matrix's refusal.
  [[nodiscard]] MatrixRecord examine(const std::string& name, const std::string& source,
                                     const std::function<Subject()>& read, const Watcher& begins);

  [[nodiscard]] const Machine& machine() const { return machine_; }
  /// The runs that were taken from the journal.
  [[nodiscard]] int resumed() const { return resumed_; }

 private:
  [[nodiscard]] MatrixRecord findings(const Subject& subject, const Watcher& begins);
  template <class Part>
  Part recall_or(const std::string& key, const std::function<Part()>& find);

  Settings settings_;
  Machine machine_;
  std::string journal_path_;
  std::map<std::string, std::string> journal_;  ///< Each line of the file is a key, a tab and JSON.
  int resumed_ = 0;
};

}  // namespace gabp::study
