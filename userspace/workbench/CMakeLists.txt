picket_library(workbench picket_agents picket_base picket_config picket_engine picket_findings
               picket_format picket_protect picket_schema picket_secrets picket_signature deps::simdjson)
