picket_library(audit picket_output picket_process deps::cap)
