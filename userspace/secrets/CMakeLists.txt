picket_library(secrets picket_schema deps::curl deps::re2)
