picket_library(daemon picket_base picket_capture picket_config picket_findings picket_output
               picket_process picket_protect picket_sensor picket_signature picket_store
               deps::microhttpd deps::systemd)
