#pragma once

#include "bpf/abi.h"
#include "schema/interest.h"

namespace picket {

// The kernel's table for `interest`. A clue that gives no usable name lets its whole kind through.
FileFilter BuildFileFilter(const Interest& interest);

}  // namespace picket
