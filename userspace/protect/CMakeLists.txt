picket_library(protect picket_agents picket_base picket_capture picket_engine picket_inspect
               picket_process picket_secrets picket_signature)
