#pragma once

#include <memory>
#include <vector>

#include "signature/rule.h"
#include "signature/rule_files.h"

namespace picket {

// Settles all that takes more than one document: unique ids, overrides, filter documents and the
// rules of correlations. A rule's mistakes become its state; the configuration's are returned.
FileFailures LinkRules(const std::vector<std::shared_ptr<Rule>>& rules, const Tuning& tuning);

}  // namespace picket
