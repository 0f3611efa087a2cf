picket_library(service picket_capture picket_engine picket_output deps::cap deps::microhttpd deps::systemd)
