picket_library(output picket_base picket_format picket_schema picket_store deps::curl
               deps::protobuf)
picket_protobuf(output output/network/otlp)
