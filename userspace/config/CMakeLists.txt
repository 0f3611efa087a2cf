picket_library(config picket_agents picket_base picket_capture picket_output picket_process picket_protect
               picket_secrets picket_signature picket_store)
