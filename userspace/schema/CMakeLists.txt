picket_library(schema picket_base)
