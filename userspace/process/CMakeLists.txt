picket_library(process picket_capture picket_secrets deps::cap)
