picket_library(store picket_base picket_format picket_schema picket_signature deps::protobuf
               deps::sqlite)
picket_protobuf(store store/stored)
