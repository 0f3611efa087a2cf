picket_library(sensor picket_base picket_capture picket_config picket_findings picket_output
               picket_process picket_protect picket_schema picket_secrets picket_store deps::cap)
