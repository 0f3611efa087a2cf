"""OTLP's official classes as a filter, since they need a Python of their own. One JSON text a line, each way.

    {"request": HEX}      gives that ExportLogsServiceRequest as JSON
    {"response": OBJECT}  gives that ExportLogsServiceResponse as hex
"""
import json
import sys

from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as service

for line in sys.stdin:
    job = json.loads(line)
    if "request" in job:
        request = service.ExportLogsServiceRequest.FromString(bytes.fromhex(job["request"]))
        size = request.ByteSize()
        request.DiscardUnknownFields()
        assert request.ByteSize() == size, "the request has fields that OTLP lacks"
        result = json_format.MessageToDict(request)
    else:
        result = json_format.ParseDict(job["response"], service.ExportLogsServiceResponse()).SerializeToString().hex()
    print(json.dumps(result), flush=True)
