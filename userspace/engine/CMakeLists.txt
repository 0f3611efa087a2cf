picket_library(engine picket_signature deps::vectorscan)
