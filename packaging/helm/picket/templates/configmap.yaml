apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "picket.metadata" . | nindent 2 }}
data:
  picket.yaml: |
    scope: host
    rules:
      - builtin
      {{- range $name, $_ := .Values.rules }}
      - rule.{{ $name }}
      {{- end }}
    {{- if .Values.fingerprintKeySecret }}
    fingerprint_key_file: /etc/picket/fingerprint/key
    {{- end }}
    {{- if .Values.metrics.enabled }}
    metrics: {listen: "0.0.0.0:{{ .Values.metrics.port }}"}
    {{- end }}
    {{- merge (pick .Values "outputs" "accept" "protect") .Values.config | toYaml | nindent 4 }}
  {{- range $name, $text := .Values.rules }}
  rule.{{ $name }}: {{ toJson $text }}
  {{- end }}
