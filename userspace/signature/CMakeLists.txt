picket_library(signature picket_schema deps::re2)
